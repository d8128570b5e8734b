# complete.zsh SHELL SET-UP LINE...: types each line and a tab into an interactive shell, and prints what it became.
zmodload zsh/zpty
export TERM=dumb HISTFILE=/dev/null
zpty shell $1
zpty -w shell "$2"
for line in $@[3,-1]; do
    # Control-A goes to the start of the line. The quotes keep the terminal's echo from looking like the answer.
    zpty -w shell "$line"$'\t\x01'"echo BE''GIN "$'\x05'" E''ND"
    zpty -r shell answer '*BEGIN * END*'
    print -r -- ${${answer##*BEGIN }% END*}
done
zpty -d shell
