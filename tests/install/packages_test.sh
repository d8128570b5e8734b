# shellcheck shell=bash disable=SC2154 # support.sh sets the variables.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# This changes the machine, so it leaves alone a vitro that is installed already.
test_debian_package() {
    ! dpkg-query --show --showformat '${db:Status-Status}' vitro 2>/dev/null | grep -qx installed ||
        fail 'remove the package vitro first'
    trap 'as_root dpkg --purge vitro >/dev/null' EXIT
    # Containers are often set to leave documents out.
    as_root dpkg --path-include '/usr/share/*' --install "$top"/build/packages/vitro_*.deb
    use_commands /usr
    use_library /usr
}

test_tarball_anywhere() {
    unpack_tarball
    use_commands "$PWD/moved"
    use_library "$PWD/moved"
}

test_clone_that_is_then_removed() {
    git clone --quiet "file://$top" clone
    make -C clone install PREFIX="$PWD/prefix" >make.log 2>&1 || fail "$(tail make.log)"
    rm -rf clone
    use_commands "$PWD/prefix"
    use_library "$PWD/prefix"
}

test_man_pages() {
    unpack_tarball
    capture man --local-file moved/share/man/man1/vitro.1
    expect_text stdout 'a .NET runtime' --tier DOTNET_ROOT
    capture man --local-file moved/share/man/man1/vitro-profile.1
    expect_text stdout VITRO-PROFILE --max-bytes
}

# complete_in_bash WORD...
complete_in_bash() {
    COMP_WORDS=(moved/bin/vitro "$@") COMP_CWORD=$#
    _vitro moved/bin/vitro
    echo "${COMPREPLY[*]}"
}

# zsh completes only on a terminal, so compadd is replaced by a function that prints.
complete_in_zsh() {
    zsh -fc 'words=("$@") CURRENT=$# PREFIX=$words[-1]
        compadd() { print -l -- $@ }
        _describe() { print -l -- ${(P)2} }
        _files() { }
        _vitro() { source moved/share/zsh/site-functions/_vitro }
        _vitro' zsh moved/bin/vitro "$@"
}

test_completion() {
    unpack_tarball
    # shellcheck source=/dev/null
    source moved/share/bash-completion/completions/vitro
    capture complete_in_bash pr
    expect_output profile
    capture complete_in_bash profile --max-by
    expect_output --max-bytes
    capture complete_in_bash --ti
    expect_output --tier
    capture complete_in_zsh ''
    expect_text stdout 'layout:'
    capture complete_in_zsh profile --
    expect_text stdout --max-bytes
}
