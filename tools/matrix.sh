#!/usr/bin/env bash
# Checks what the usual build, with g++ and the system's RocksDB, cannot. `tools/dev.sh matrix` runs
# the steps that it is given, or all of them:
#
#   configure  build-asan/: clang 19, ASan, UBSan and libFuzzer's coverage
#              build-tsan/: clang 19, TSan and current RocksDB
#              build-gcc/: g++ and current RocksDB
#   build      all three
#   asan tsan gcc  the tests of one
#   cross      kill rounds in which the first two take turns on one directory
#   fuzz       each target, for $SCORIA_FUZZ_SECONDS
set -euo pipefail
cd "$(dirname "$0")/.."

readonly rocksdb=$SCORIA_PEERS/rocksdb
export CCACHE_BASEDIR=$PWD
# Without function names no suppression matches.
symbols=external_symbolizer_path=$(command -v llvm-symbolizer)
# Some tests bound the memory in use, which includes what ASan holds back after it is freed.
export ASAN_OPTIONS="$symbols quarantine_size_mb=16"
export UBSAN_OPTIONS="$symbols print_stacktrace=1"
readonly reports=$PWD/build-tsan/reports
export TSAN_OPTIONS="$symbols exitcode=0 log_path=$reports/log suppressions=$PWD/tests/support/tsan.supp"

# Takes a folder, compiler flags, linker flags and then options for CMake.
configure() {
  cmake -S . -B "$1" -G Ninja -DCMAKE_BUILD_TYPE=Matrix -DCMAKE_C_COMPILER=clang-19 \
    -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_CXX_FLAGS="-O0 -g1 -DNDEBUG $2" -DCMAKE_EXE_LINKER_FLAGS="-fuse-ld=mold $3" \
    -DSCORIA_JEMALLOC=OFF -DSCORIA_BUILD_BENCHMARKS=OFF \
    -DCMAKE_PROJECT_scoria_INCLUDE="$PWD/cmake/Precompile.cmake" "${@:4}" >/dev/null
}

step_configure() {
  [[ -d $rocksdb/lib ]] ||
    micromamba create --yes --quiet --prefix "$rocksdb" --override-channels --channel conda-forge \
      'rocksdb=11.8.*'
  configure build-asan \
    '-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS' \
    '' -DSCORIA_BUILD_FUZZER=ON
  # That RocksDB needs the newer libstdc++ that comes with it.
  local -r link_current="-L$rocksdb/lib -Wl,-rpath,$rocksdb/lib"
  configure build-tsan -fsanitize=thread "$link_current" -DCMAKE_PREFIX_PATH="$rocksdb"
  configure build-gcc '' "$link_current" -DCMAKE_PREFIX_PATH="$rocksdb" \
    -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ -DCMAKE_SHARED_LINKER_FLAGS="$link_current"
}

step_build() {
  local folder
  for folder in build-{asan,tsan,gcc}; do cmake --build "$folder" --parallel "$(nproc)"; done
}

# The limit tests cap the address space, most of which a sanitizer reserves.
run_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --timeout 3600 \
    --exclude-regex test_limits
}

step_asan() { run_tests build-asan; }

# Runs a command, and fails if TSan has reported on scoria's code meanwhile.
watched_by_tsan() {
  rm -rf "$reports"
  mkdir "$reports"
  "$@"
  python3 tools/tsan_reports.py "$reports"
}

step_tsan() { watched_by_tsan run_tests build-tsan; }

step_gcc() { run_tests build-gcc; }

step_cross() {
  SCORIA_OTHER=$PWD/build-tsan/scoria \
    watched_by_tsan ctest --test-dir build-asan --verbose --tests-regex test_kill
}

# What it finds is left in build-asan/, and the inputs that it has learned in build-asan/corpus/.
# Leaks are looked for at exit only, since the database keeps memory from one input to the next.
step_fuzz() {
  local target
  for target in $(build-asan/tests/fuzzer); do
    SCORIA_FUZZ_TARGET=$target SCORIA_FUZZ_CORPUS=build-asan/corpus/$target build-asan/tests/fuzzer \
      -max_total_time="${SCORIA_FUZZ_SECONDS:-60}" -timeout=60 -max_len=16384 -detect_leaks=0 \
      -artifact_prefix="build-asan/$target-" "build-asan/corpus/$target"
  done
}

(($#)) || set -- configure build asan tsan gcc cross fuzz
for step in "$@"; do "step_$step"; done
