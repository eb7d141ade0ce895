#!/bin/bash
# cached.sh CACHE RVTTI PLUGIN: compiles through a cache, in the current directory, while the
# profile and the plugin change in place. Prints whether clang really compiled.
set -euo pipefail
cache=$1 rvtti=$2
cp "$3" plugin.so
echo 'int f(int *p) { return *p; }' >a.c
export CCACHE_DIR=$PWD/cache SCCACHE_DIR=$PWD/cache SCCACHE_SERVER_UDS=\\x00rvtti-test-$$
if [[ $cache == sccache ]]; then
  trap 'sccache --stop-server >/dev/null' EXIT
fi

compile() {
  rm -f trace
  eval "RVTTI_TRACE=trace $cache clang -O2 $2 -c a.c -o a.o"
  if [[ -e trace ]]; then echo "$1: compiled"; else echo "$1: cached"; fi
}
flags() { "$rvtti" flags --plugin=plugin.so --profile=profile.toml; }

echo 'getMaxInterleaveFactor = 1' >profile.toml
compile first "$(flags)"
compile again "$(flags)"
echo 'getMaxInterleaveFactor = 2' >profile.toml
pasted=$(flags)
compile profile "$pasted"
echo >>plugin.so
compile plugin "$pasted"
