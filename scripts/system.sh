#!/bin/sh
# Install what the system lacks of: python compiler icu postgres browser llama npm.
# Uses apt, Homebrew or conda-forge. Where none can, prints the one line to run.
set -eu
cd "$(dirname "$0")/.."
. scripts/environment.sh
PYTHON=${PYTHON:-python3}

found() { command -v "$1" >/dev/null; }

has() {
    case $1 in
    python) "$PYTHON" -c 'import ensurepip' 2>/dev/null ;;
    compiler) found "${CXX:-c++}" && [ -f "$("$PYTHON" -c 'import sysconfig as s; print(s.get_path("include"))')/Python.h" ] ;;
    icu) pkg-config --exists icu-i18n 2>/dev/null ;;
    postgres)
        for initdb in "${LEXICODE_POSTGRES_BIN:-}/initdb" /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
            /opt/homebrew/opt/postgresql*/bin/initdb /usr/local/opt/postgresql*/bin/initdb; do
            [ -x "$initdb" ] && return
        done
        found initdb
        ;;
    llama) found llama-tokenize ;;
    npm) found npm ;;
    browser) found chromium || found chromium-browser || found google-chrome ;;
    esac
}

packages() {
    manager=$1
    shift
    for need; do
        case $manager:$need in
        apt:python) printf ' python3-venv' ;;
        apt:compiler) printf ' g++ python3-dev' ;;
        apt:icu) printf ' libicu-dev pkg-config' ;;
        apt:postgres) printf ' postgresql' ;;
        apt:browser) printf ' chromium' ;;
        apt:npm) printf ' npm' ;;
        brew:npm) printf ' node' ;;
        conda:npm) printf ' nodejs' ;;
        brew:icu) printf ' icu4c pkgconf' ;;
        brew:postgres) printf ' postgresql@17' ;;
        brew:browser) printf ' chromium' ;;
        conda:compiler) printf ' cxx-compiler' ;;
        conda:icu) printf ' icu pkg-config' ;;
        conda:postgres) printf ' postgresql' ;;
        esac
    done
}

lacking() { for need; do has "$need" || printf ' %s' "$need"; done; }

if ! "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "error: $PYTHON is not Python 3.11 or later; install one, then run: make PYTHON=python3.11" >&2
    exit 1
fi

missing=$(lacking "$@")
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
# llama.cpp has a folder of its own, since in build/system its libraries would displace the system's.
case $missing in *llama*)
    missing=$(echo "$missing" | sed 's/ llama//')
    if [ -n "$conda" ]; then
        "$conda" create -q -y -p "$PWD/build/llama" --override-channels -c conda-forge 'llama.cpp=*=cpu*' || true
        # Its bin also holds an icu-config, by which PyICU would be built against the wrong ICU.
        mkdir -p build/llama/tools && ln -sf "$PWD"/build/llama/bin/llama-* build/llama/tools/
    elif found brew; then
        brew install llama.cpp || true
    fi
    . scripts/environment.sh
    has llama || echo "note: llama.cpp is not installed, so its tests are skipped, or fail where CI is set" >&2
    ;;
esac
[ -n "$missing" ] || exit 0
if [ "$(id -u)" = 0 ]; then
    root=env
elif sudo -n true 2>/dev/null || { [ -t 0 ] && [ -z "$conda" ] && found sudo; }; then
    root="sudo env"
else
    root=
fi

# A manager that fails leaves the rest to the next one.
if found apt-get && [ -n "$root" ]; then
    $root apt-get update -qq || true
    $root DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $(packages apt $missing) || true
elif found brew && [ -n "$(packages brew $missing)" ]; then
    brew install $(packages brew $missing) || true
fi
missing=$(lacking $missing)
if [ -n "$conda" ] && [ -n "$(packages conda $missing)" ]; then
    [ -d build/system/conda-meta ] && verb=install || verb=create
    "$conda" $verb -q -y -p "$PWD/build/system" --override-channels -c conda-forge $(packages conda $missing) || true
    . scripts/environment.sh
    missing=$(lacking $missing)
fi
[ -n "$missing" ] || exit 0

if found apt-get; then
    line="sudo apt-get install$(packages apt $missing)"
elif [ "$(uname)" = Darwin ]; then
    has compiler && line="brew install$(packages brew $missing)" || line="xcode-select --install"
elif [ -n "$(packages conda $missing)" ]; then
    line="conda create -p build/system -c conda-forge$(packages conda $missing)"
else
    line="your package manager's install of$(packages apt $missing)"
fi
echo "error: this machine lacks$missing; run: $line" >&2
exit 1
