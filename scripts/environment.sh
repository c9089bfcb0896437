# Sourced from the repository's root: puts what system.sh installs outside the usual places within reach.
if [ -d build/system/bin ]; then
    export PATH="$PWD/build/system/bin:$PATH"
    export PKG_CONFIG_PATH="$PWD/build/system/lib/pkgconfig:${PKG_CONFIG_PATH:-}"
    export LDFLAGS="-Wl,-rpath,$PWD/build/system/lib ${LDFLAGS:-}"
    if [ -x build/system/bin/c++ ]; then export CC=cc CXX=c++; fi
fi
if [ -d build/llama/tools ]; then export PATH="$PATH:$PWD/build/llama/tools"; fi
if command -v brew >/dev/null; then
    export PKG_CONFIG_PATH="$(brew --prefix icu4c)/lib/pkgconfig:${PKG_CONFIG_PATH:-}"
fi
