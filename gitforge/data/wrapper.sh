#!/bin/sh
# Hands a runner's command line to the module that makes it report.
[ -n "${GIT_FORGE_REPORTS-}" ] || exec THE_REAL "$@"
exec THE_PYTHON -I -S -c THE_START THE_REAL "$@"
