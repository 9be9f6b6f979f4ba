"""Shell scripts."""

from gitforge.languages.language import Commands, Files, Grammar, Language, Tests

_SYMBOLS = """
(function_definition name: (_) @name) @function
(program (variable_assignment name: (variable_name) @name) @definition
  (#match? @name "^[A-Z][A-Z0-9_]{2,}$"))
"""

LANGUAGE = Language(
    name="shell",
    extensions="sh bash zsh fish ps1",
    grammars=(Grammar("sh bash", "tree_sitter_bash.language", _SYMBOLS),),
    files=Files(tests=r"^test[_-].+\.sh$|\.bats$"),
    tests=Tests(any_name=True),
    commands=Commands(checks=r"(?:\./)?(?:\w+/)+(?:test|check|lint)s?(?:\.sh)?"),
)
