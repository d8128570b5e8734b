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

# expect_completions SHELL SET-UP: on a terminal, with a tab after each line.
expect_completions() {
    mkdir -p examples
    touch examples/only.cs
    PATH=$PWD/moved/bin:$PATH capture zsh -f "$top/tests/install/complete.zsh" "$1" "$2" \
        'vitro pr' 'vitro profile --max-by' 'vitro --ti' 'vitro show examples/on' 'vitro il --output=examples/on'
    expect_output "vitro profile
vitro profile --max-bytes
vitro --tier
vitro show examples/only.cs
vitro il --output=examples/only.cs"
}

test_completion_in_bash() {
    unpack_tarball
    expect_completions 'bash --norc' 'source moved/share/bash-completion/completions/vitro'
}

test_completion_in_zsh() {
    unpack_tarball
    expect_completions 'zsh -f' 'bindkey -e; fpath+=(moved/share/zsh/site-functions); autoload compinit; compinit -uD'
}
