# shellcheck shell=bash disable=SC2154 # support.sh sets the variables.
# What the README, the documents and --help tell a user to type.

# The example lines that start with vitro. Those with a placeholder in capitals or brackets are synopses, and
# those on programs that other tests build are left to them.
commands_in() {
    sed -En 's/^( +(\$ )?|\$ )((build\/)?vitro .*)/\3/p' "$@" | grep -Ev '\[|PROGRAM|build/tests'
}

# The files that the examples speak of.
furnish() {
    mkdir -p build bin src/Shop
    ln -s "$vitro" build/vitro
    ln -s "$vitro" bin/vitro
    PATH=$PWD/bin:$PATH
    cp -r "$top/examples" .
    cp examples/orders.cs .
    cp examples/orders.cs src/Shop
    echo '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
        <TargetFramework>net11.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
        </PropertyGroup></Project>' >src/Shop/Shop.csproj
    compile app 'class Program { static int Sum() => 1; static void Main() => Console.WriteLine(Sum()); }'
}

# A budget may be exceeded, since some examples show that.
run_each() {
    local command
    [[ -s $1 ]]
    while read -r command; do
        capture bash -c "$command" </dev/null
        ((status == 0 || status == 3)) || fail "status $status from: $command"
    done <"$1"
}

test_commands_run() {
    furnish
    commands_in "$top"/{README.md,CONTRIBUTING.md,docs/*.md} >commands
    run_each commands
}

test_every_help_has_an_example() {
    local command
    for command in run $("$vitro" --help | sed -n 's/^  \([a-z][a-z]*\)   *.*/\1/p'); do
        run "$command" --help
        sed -n '/^Examples\?:/,$p' stdout | grep -q "^  vitro $command " || fail "$command has no example"
    done
}

test_links_lead_somewhere() {
    local page link target
    for page in "$top"/{README.md,CONTRIBUTING.md,docs/*.md}; do
        while read -r link; do
            target=$(dirname "$page")/${link%%#*}
            [[ $link != '#'* ]] || target=$page
            [[ -e $target ]] || fail "$page links to $link"
            [[ $link != *'#'* ]] ||
                sed -n 's/^##* //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -qx -- "${link#*#}" ||
                fail "$page links to $link"
        done < <(grep -oP '\]\(\K(?!https?:)[^) ]+' "$page")
    done
}
