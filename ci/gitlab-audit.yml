# Copy this job into .gitlab-ci.yml. Its image must be able to run your tests.
# GIT_FORGE_SOURCE is this project's git URL.
git-forge-audit:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  allow_failure:
    exit_codes: 3 # a review, which GitLab shows as a warning
  artifacts:
    when: always
    expose_as: audit
    paths: [audit.html]
    reports:
      codequality: audit-annotations.json
  script:
    - pip install "git+$GIT_FORGE_SOURCE"
    - |
      git fetch --quiet origin '+refs/heads/*:refs/remotes/origin/*'
      range="origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
      git forge audit "$range" --allow-review --html audit.html --gitlab audit-annotations.json || exit 1
      # This one runs no test again.
      git forge audit "$range" >/dev/null || exit 3
