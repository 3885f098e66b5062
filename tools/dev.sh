#!/usr/bin/env bash
# Builds, runs and checks scoria. Each verb first installs the Debian packages that it lacks.
set -euo pipefail
cd "$(dirname "$0")/.."

usage() {
  cat <<'TEXT'
usage: tools/dev.sh VERB [ARGUMENTS]

  build     build build/scoria and the libraries, in release mode, ready for cmake --install
  run       build, then serve ./data on 127.0.0.1:6379; arguments go to `scoria serve`
  test      build and run the tests; arguments go to ctest
  soak      run the long forms of the crash, fault, race, fuzz and limit tests
  matrix    run the tests with sanitizers, clang and current RocksDB, and fuzz (needs micromamba)
  clients   run real client libraries, queues and tools against the server (needs Node.js 20)
  package   make the .deb, and try each way of linking; SCORIA_BUILD names another build folder
  lint      check formatting, lint and types
  format    format the C++, Python and shell sources
  peers     install Redis 8.8 and Kvrocks for the tests and benchmarks (needs micromamba)
  bench     compare with Kvrocks and Redis; arguments go to bench/compare.py
TEXT
}

readonly build_packages=(
  ca-certificates ccache cmake g++ ninja-build pkg-config protobuf-compiler python3
  libabsl-dev libasio-dev libbenchmark-dev libbz2-dev libcli11-dev libedit-dev libgflags-dev
  libgmock-dev libgtest-dev libisal-dev libjemalloc-dev liblua5.1-0-dev liblz4-dev liblzf-dev
  libmsgpack-dev libprotobuf-dev librocksdb-dev libsnappy-dev libspdlog-dev libssl-dev
  libxxhash-dev libzstd-dev lua-bitop-dev lua-cjson-dev nlohmann-json3-dev zlib1g-dev
)
readonly test_packages=(jq openssl redis-tools)
readonly matrix_packages=(clang-19 libclang-rt-19-dev llvm mold)
readonly client_packages=(
  nutcracker prometheus-redis-exporter python3-celery python3-redis python3-rq redis-tools
  ruby-sidekiq
)
readonly packaging_packages=(dpkg-dev file git man-db)
readonly lint_packages=(black clang-format-19 clang-tidy-19 flake8 git mypy shellcheck shfmt)
export SCORIA_PEERS=${SCORIA_PEERS:-$HOME/.cache/scoria/peers}

need() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt here. This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds the given targets in build/.
compile() {
  need "${build_packages[@]}"
  if [[ ! -f build/build.ninja ]]; then
    cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
      -DSCORIA_WARNINGS_AS_ERRORS="${CI:-OFF}" >/dev/null
  fi
  CCACHE_BASEDIR=$PWD cmake --build build --parallel "$(nproc)" --target "$@"
}

sources() { git ls-files --cached --others --exclude-standard "$@"; }

verb_build() { compile scoria_installed; }

verb_run() {
  verb_build
  [[ " $* " == *" --dir"[\ =]* ]] || set -- --dir data "$@"
  exec build/scoria serve "$@"
}

verb_test() {
  need "${test_packages[@]}"
  compile all
  ctest --test-dir build --parallel "$(nproc)" --output-on-failure --timeout 900 "$@"
}

verb_soak() {
  SCORIA_TEST_SCALE=${SCORIA_TEST_SCALE:-100} verb_test --verbose --timeout 14400 --tests-regex \
    'power_loss|disk_fault|test_kill|linearizability|_race_|fuzz|test_(limits|listeners|dump)' "$@"
}

verb_matrix() {
  need "${build_packages[@]}" "${test_packages[@]}" "${matrix_packages[@]}"
  tools/matrix.sh "$@"
}

# Two of the packages would start a service, now and at every boot, unless it is masked first.
need_clients() {
  local service as_root=()
  ((EUID == 0)) || as_root=(sudo)
  for service in nutcracker prometheus-redis-exporter; do
    if [[ -d /run/systemd/system ]] && ! dpkg-query -W "$service" &>/dev/null; then
      "${as_root[@]}" systemctl mask "$service.service"
    fi
  done
  need "${client_packages[@]}"
  npm ci --prefix tests/clients --ignore-scripts --no-audit --no-fund --silent
}

verb_clients() {
  need_clients
  [[ -n ${SCORIA:-} ]] || verb_build
  cd tests/clients
  # Debian's own Python is the one that has Debian's packages.
  PYTHONPATH=.. /usr/bin/python3 -B -m unittest -v "$@"
}

verb_package() {
  need "${packaging_packages[@]}"
  [[ -n ${SCORIA_BUILD:-} ]] || verb_build
  tests/package/check.sh "${SCORIA_BUILD:-build}"
}

verb_format() {
  need "${lint_packages[@]}"
  sources '*.cc' '*.h' '*.c' | xargs clang-format-19 -i
  sources '*.py' | xargs black --quiet --line-length 100
  sources '*.sh' .ci/run | xargs shfmt --indent 2 --case-indent --write
}

verb_lint() {
  need "${lint_packages[@]}"
  sources '*.cc' '*.h' '*.c' | xargs clang-format-19 --dry-run --Werror
  sources '*.py' | xargs black --quiet --line-length 100 --check --diff
  sources '*.py' | xargs flake8
  sources '*.py' ':!tests' | xargs mypy --strict --cache-dir build/mypy
  sources '*.sh' .ci/run | xargs shfmt --indent 2 --case-indent --diff
  sources '*.sh' .ci/run | xargs shellcheck
  python3 tools/check_layers.py
  # clang-tidy needs the compile commands and the generated headers.
  compile scoria
  python3 tools/tidy.py build
}

verb_peers() {
  local name package
  for package in redis-server=8.8.0 kvrocks=2.14.0; do
    name=${package%%[-=]*}
    [[ -d $SCORIA_PEERS/$name/bin ]] ||
      micromamba create --yes --quiet --prefix "$SCORIA_PEERS/$name" --channel conda-forge "$package"
  done
}

verb_bench() {
  verb_peers
  compile scoria_program load library_bench
  python3 bench/compare.py "$@"
}

if [[ $(type -t "verb_${1:-}") != function ]]; then
  usage >&2
  exit 2
fi
"verb_$1" "${@:2}"
