# Copy to .github/workflows/. Replace OWNER with where you keep this project.
name: audit
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # Install what your tests need here.
      - uses: OWNER/gitforge@main
        with:
          audit: true
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: audit
          path: ${{ runner.temp }}/audit.html
