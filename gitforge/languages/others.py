"""The languages of which we know little more than that their files are source."""

from gitforge.languages.language import Commands, Files, Language

LANGUAGE = Language(
    name="other",
    extensions="php pl pm lua ex exs erl hs ml clj r jl sql proto tf css scss less",
    files=Files(tests=r"_(test|spec)\.exs$|[a-z0-9](Tests?|IT)\.php$", generated=r"\.min\.css$"),
    commands=Commands(build_tools="mix"),
)
