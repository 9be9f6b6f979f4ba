# Git's completion calls _git_forge for `git forge`.
_git_forge() {
    local IFS=$'\n'
    COMPREPLY=($(compgen -W "$(git forge complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)" -- "${COMP_WORDS[COMP_CWORD]}"))
    [ ${#COMPREPLY[@]} -ne 1 ] || COMPREPLY[0]+=' '
}
complete -o default -o nospace -F _git_forge git-forge
