# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# Other versions of PostgreSQL and libpqxx, which micromamba takes from conda-forge, and the
# sanitizers, which need clang-16 and libclang-rt-16-dev. HEADROOM_VERSIONS=DIR keeps the downloads.

# from_conda NAME VERSION: prints the folder that it is installed in.
from_conda() {
  local prefix=${HEADROOM_VERSIONS:-$scratch}/$1-$2
  [[ -d $prefix/lib ]] || micromamba create -q -y -p "$prefix" -c conda-forge "$1=$2" >&2 || return
  echo "$prefix"
}

# other_build FOLDER TARGET CMAKE_ARGUMENT...
other_build() {
  cmake -S . -B "$1" -G Ninja "${@:3}" >/dev/null && cmake --build "$1" --target "$2" >/dev/null
}

passes_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}" | tail -n 40
}

check_postgres_versions() {
  local version bin case=tests/cases/claim-sorts-backlog
  # That function came with 15.
  grep -v pg_stat_force_next_flush "$case/setup.sql" >"$scratch/setup.sql"
  for version in 14 15 16 17 18; do
    bin=/usr/lib/postgresql/$version/bin
    [[ -x $bin/initdb ]] || bin=$(from_conda postgresql "$version")/bin
    run "churn-$version" stress --pg-bin "$bin" --duration 2s --set history=5000
    expect "$version: the included schema runs, and every probe works" holds "churn-$version" "
      (.server.version | startswith(\"$version.\")) and .partial == null
      and .invariants.violations == 0 and all(.operations[]; .failed == 0)
      and any(.statements[]; .plan) and any(.indexes[]; .density)"
    run "tune-$version" tune --pg-bin "$bin" --setup "$scratch/setup.sql" \
      --script "$case/workload.sql" --clients 4 --budget 40s
    expect "$version: tune verifies advice" holds "tune-$version" \
      '.partial == null and any(.findings[]; .status == "verified" and .in_apply_sql)'
  done
}

check_libpqxx_7() {
  local prefix
  prefix=$(from_conda libpqxx 7.9)
  expect "it builds with libpqxx 7" other_build build-pqxx7 postgres_tests \
    -DHEADROOM_WERROR=ON "-DHEADROOM_PQXX_PREFIX=$prefix"
  expect "that build is linked to it" grep -q "$prefix/lib/libpqxx" \
    <(ldd build-pqxx7/tests/engines/postgres/postgres_tests)
  expect "the engine's tests pass" build-pqxx7/tests/engines/postgres/postgres_tests --gtest_brief=1
}

sanitized() {
  expect "it builds with the $2 sanitizers" other_build "$1" all "-DHEADROOM_SANITIZE=$2" \
    -DCMAKE_CXX_COMPILER=clang++-16
  expect "they find nothing in the tests" passes_tests "$1"
}

check_address_sanitizer() {
  LSAN_OPTIONS=suppressions=$PWD/tests/sanitizers/leaks.supp:print_suppressions=0 \
    sanitized build-address address,undefined
}

check_thread_sanitizer() {
  TSAN_OPTIONS=suppressions=$PWD/tests/sanitizers/races.supp sanitized build-thread thread
}

on_request+=(postgres_versions libpqxx_7 address_sanitizer thread_sanitizer)
