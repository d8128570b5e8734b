#compdef vitro
# Completion for zsh. Commands and options come from --help, so they are always those of the installed vitro.
local -a subcommands choices
subcommands=('run:run a program' ${(f)"$($words[1] --help | sed -n 's/^  \([a-z][a-z]*\)   *\(.*\)/\1:\2/p')"})
local subcommand=run
[[ $CURRENT -gt 2 && -n ${(M)${subcommands%%:*}:#$words[2]} ]] && subcommand=$words[2]

if compset -P 1 '--*='; then
    _files
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$($words[1] $subcommand --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')"})
    compadd -- $choices
else
    ((CURRENT == 2)) && _describe command subcommands
    _files
fi
