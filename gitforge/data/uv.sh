#!/bin/sh
# Runs uv without `pip ... --system`, so that it installs into the active environment, which is the throwaway's.
in_pip=
for word; do
    shift
    [ "$word" != pip ] || in_pip=yes
    [ -n "$in_pip" ] && [ "$word" = --system ] || set -- "$@" "$word"
done
exec THE_REAL_UV "$@"
