#!/usr/bin/env bash
# Given a build folder, uses scoria from outside the checkout in each way that the manual shows.
# Further arguments choose among the ways.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO failed: $BASH_COMMAND" >&2' ERR
set -o errtrace
readonly prefix=$scratch/prefix consumer=$scratch/consumer
readonly leaders=$'ann 310\ncyd 280\nbob 250'

step() { echo "[${SECONDS}s] $*"; }

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$scratch/log" 2>&1 || {
    cat "$scratch/log" >&2
    return 1
  }
}

# Runs a program in an empty folder, and compares what it prints with the first argument.
expect() {
  local output
  output=$(env -C "$(mktemp -d -p "$scratch")" timeout 60 "${@:2}")
  diff <(echo "$1") <(echo "$output")
}

expect_word_count() {
  env -C "$(mktemp -d -p "$scratch")" timeout 60 "$1" <<<'a b a' | grep -x '2 different words' >/dev/null
}

# With the main build's compiler and flags, its objects come from ccache.
mapfile -t like_main_build < <(sed -nE \
  's/^(CMAKE_(BUILD_TYPE|CXX_COMPILER|CXX_COMPILER_LAUNCHER|CXX_FLAGS|EXE_LINKER_FLAGS)|SCORIA_WARNINGS_AS_ERRORS):/-D&/p' \
  "$build/CMakeCache.txt")
configure() { quietly cmake -G Ninja -S "$consumer" "${like_main_build[@]}" "$@"; }

check_find_package() {
  configure -B "$scratch/found" -DCMAKE_PREFIX_PATH="$prefix"
  quietly cmake --build "$scratch/found" --parallel "$(nproc)"
  expect "$leaders" "$scratch/found/leaderboard"
  expect_word_count "$scratch/found/word_count"
  expect 42 "$scratch/found/from_c"
}

check_pkg_config() {
  local flags
  PKG_CONFIG_PATH=$(find "$prefix" -name pkgconfig)
  export PKG_CONFIG_PATH
  read -ra flags < <(pkg-config --cflags --libs scoria)
  c++ -std=c++20 "$consumer/leaderboard.cc" "${flags[@]}" -o "$scratch/leaderboard"
  expect "$leaders" "$scratch/leaderboard"
  read -ra flags < <(pkg-config --cflags --libs scoria-server)
  c++ -std=c++20 "$consumer/word_count.cc" "${flags[@]}" -o "$scratch/word_count"
  expect_word_count "$scratch/word_count"
  read -ra flags < <(pkg-config --cflags --libs scoria-c)
  cc -std=c99 -pedantic -Wall -Werror "$consumer/consumer.c" "${flags[@]}" -o "$scratch/from_c"
  LD_LIBRARY_PATH=$(pkg-config --variable libdir scoria-c) expect 42 "$scratch/from_c"
}

check_fetch_content() {
  local origin=$scratch/origin fetched=$scratch/fetch/_deps/scoria-src
  # A repository of the files as they are, committed or not.
  git init -q -b main "$origin"
  git --git-dir "$origin/.git" --work-tree . add --all
  git -C "$origin" -c user.name=test -c user.email=test@localhost commit -qm checkout
  configure -B "$scratch/fetch" -DURL="file://$origin" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,CLI11,spdlog,Python3}=ON
  # ccache knows a source by its path from the build folder, so that goes where the main one is.
  configure -B "$fetched/build" -DURL=unused -DFETCHCONTENT_SOURCE_DIR_SCORIA="$fetched"
  CCACHE_BASEDIR=$fetched quietly cmake --build "$fetched/build" --parallel "$(nproc)"
  expect "$leaders" "$fetched/build/leaderboard"
  expect src find "$fetched/build/_deps/scoria-build" -mindepth 1 -maxdepth 1 -type d \
    ! -name CMakeFiles -printf '%f\n'
}

check_deb() {
  local deb root=$scratch/deb name
  quietly cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages"
  deb=$(echo "$scratch"/packages/scoria_*.deb)
  dpkg-deb --raw-extract "$deb" "$root"
  expect /etc/scoria/scoria.conf cat "$root/DEBIAN/conffiles"
  expect "$(dpkg-deb --field "$deb" Version)" "$root/usr/bin/scoria" --version
  cmp tools/scoria.service "$root/lib/systemd/system/scoria.service"
  cmp tools/scoria.conf "$root/etc/scoria/scoria.conf"
  [[ ! -e $root/usr/include ]]
  MANWIDTH=200 man --local-file "$root/usr/share/man/man1/scoria.1.gz" >"$scratch/man"
  grep -q 'Usage: scoria serve' "$scratch/man"

  # Each library that the program names comes from a package that the .deb depends on.
  dpkg-deb --field "$deb" Depends | tr , '\n' | awk '{print $1}' >"$scratch/depends"
  readelf --dynamic "$root/usr/bin/scoria" | sed -nE 's/.*NEEDED.*\[(.*)\]/\1/p' >"$scratch/needed"
  # A dependency may be a virtual name, which a real package provides.
  dpkg-query --show --showformat '${binary:Package} ${Package} ${Provides}\n' | tr -d , |
    awk 'NR == FNR { wanted[$1]; next } { for (i = 2; i <= NF; i++) if ($i in wanted) print $1 }' \
      "$scratch/depends" - | xargs dpkg-query --listfiles | sed 's|.*/||' >"$scratch/provided"
  while read -r name; do grep -qxF "$name" "$scratch/provided"; done <"$scratch/needed"
  cp "$deb" "$build"
}

mkdir "$consumer"
cp tests/package/{CMakeLists.txt,consumer.c} examples/*.{cc,h} "$consumer"
quietly cmake --install "$build" --prefix "$prefix"
ways=("${@:2}")
((${#ways[@]})) || ways=(find_package pkg_config fetch_content deb)
for way in "${ways[@]}"; do
  step "$way"
  "check_$way"
done
step passed
