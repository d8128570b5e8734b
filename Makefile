# Every target first installs what it needs. docs/testing.md describes the variables of test and bench.
#
#     make                                  build build/vitro
#     make run [PROGRAM=x.cs] [ARGS=...]    run a program; or the example, and write build/boxing.html
#     make test [FILTER=text]
#     make test-ecosystem [FILTER=text]     real libraries and applications; needs NuGet
#     make bench [FILTER=text] [SCALE=1] [RUNS=3] [COLD=1]
#     make install [PREFIX=/usr/local] [DESTDIR=...]
#     make package                          a .deb and a tarball, in build/packages
#     make test-install                     both, used as a user would; needs root for the .deb
#     make lint
#     make format
#     make clean

export PROGRAM = examples/boxing.cs
export FILTER
PREFIX = /usr/local
# Not every shell expands the tilde of PREFIX=~/x.
export INSTALL_PREFIX = $(if $(filter ~%,$(firstword $(PREFIX))),$(subst ~,$(HOME),$(PREFIX)),$(PREFIX))

.PHONY: all configure run test test-ecosystem bench installable install package test-install lint format clean
.NOTPARALLEL:

# The build writes to stderr, which leaves the stdout of `make run` to the program.
all: configure
	@ninja -C build vitro >&2

configure:
	@scripts/set-up >&2
	@test -f build/build.ninja || cmake -S . -B build -G Ninja >&2

run: all
	@build/vitro run $(OPTIONS) -- "$$PROGRAM" $(ARGS)
ifeq ($(origin PROGRAM),file)
	@build/vitro show -o build/boxing.html examples/04-boxing.cs >/dev/null
endif

test: all
	@scripts/install-packages jq
	@ninja -C build library unit_tests
	@ctest --test-dir build --output-on-failure --parallel "$$(nproc)" --tests-regex "$${FILTER:-.}"
	@scripts/install-packages jq golang-go patch time bsdutils
	@scripts/run-page-tests "$$FILTER"
	@scripts/run-tests "$$FILTER"

test-ecosystem: all
	@scripts/install-packages curl jq
	@scripts/build-ecosystem
	@scripts/run-tests --ecosystem "$$FILTER"

bench: all
	@scripts/install-packages time
	@case "$$FILTER" in reading* | profile* | show | embedding) ;; *) scripts/run-benchmarks "$$FILTER" ;; esac
	@scripts/run-reading-benchmarks "$$FILTER"
	@scripts/run-profile-benchmarks "$$FILTER"
	@if echo embedding | grep -Eq -- "$$FILTER"; then scripts/run-embedding-benchmarks; fi
	@if echo show | grep -Eq -- "$$FILTER"; then scripts/install-node-tools chromium && node benchmarks/show/run.js; fi

installable: configure
	@scripts/install-packages help2man
	@ninja -C build vitro library man_pages

# An SDK that make had to fetch goes along, since vitro could find no other.
install: installable
	@cmake --install build --prefix "$$INSTALL_PREFIX" >/dev/null
	@test ! -e build/dotnet || { mkdir -p "$$DESTDIR$$INSTALL_PREFIX/lib/vitro" && cp -RLT build/dotnet "$$DESTDIR$$INSTALL_PREFIX/lib/vitro/dotnet"; }
	@echo "Installed $$DESTDIR$$INSTALL_PREFIX/bin/vitro"

package: installable
	@scripts/install-packages dpkg-dev file
	@cpack --config build/CPackConfig.cmake

test-install: package
	@scripts/install-packages git pkgconf zsh man-db
	@TIMEOUT=$${TIMEOUT:-400} scripts/run-tests --install "$$FILTER"

lint: configure
	@scripts/lint

format:
	@scripts/lint --format

clean:
	rm -rf build
