#!/bin/sh
# Runs Node with the preload even where a script has set NODE_OPTIONS anew, and `node --test` with our reporter.
[ -n "${GIT_FORGE_REPORTS-}" ] || exec THE_REAL "$@"
case "${NODE_OPTIONS-}" in
    *THE_PRELOAD*) ;;
    *) export NODE_OPTIONS=THE_PRELOAD" ${NODE_OPTIONS-}" ;;
esac
for word; do
    [ "$word" != --test ] || exec THE_REAL THE_LAUNCHER "$@"
done
exec THE_REAL "$@"
