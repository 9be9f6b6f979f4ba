$event:
  scripts:
    "git-forge/$event":
      runner: sh
      use_stdin: $stdin
