# shellcheck shell=bash
# Completion for bash. Commands and options come from --help, so they are always those of the installed vitro.
_vitro() {
    local word=${COMP_WORDS[COMP_CWORD]} commands command=run choices=
    commands="run $("$1" --help | sed -n 's/^  \([a-z][a-z]*\)   *.*/\1/p' | tr '\n' ' ')"
    [[ $COMP_CWORD == 1 || " $commands" != *" ${COMP_WORDS[1]} "* ]] || command=${COMP_WORDS[1]}
    if [[ $word == -* ]]; then
        choices=$("$1" "$command" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif ((COMP_CWORD == 1)); then
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _vitro vitro
