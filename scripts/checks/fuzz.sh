# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# libFuzzer on each reader, under the address and undefined-behaviour sanitizers. Needs Debian's
# clang-16 and libclang-rt-16-dev. An input that fails is left in build-fuzz/.

fuzz() {
  local reader=$1 found=build-fuzz/corpus/$1 log=$scratch/fuzz-$1.txt
  cmake -S . -B build-fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-16 -DHEADROOM_FUZZ=ON \
    -DHEADROOM_SANITIZE=address,undefined >/dev/null &&
    cmake --build build-fuzz --target "${reader}_fuzzer" >/dev/null &&
    mkdir -p "$found" || return
  if ! "build-fuzz/tests/fuzz/${reader}_fuzzer" -max_total_time=600 -timeout=10 -max_len=4096 \
    -artifact_prefix=build-fuzz/ "$found" "tests/fuzz/seeds/$reader" &>"$log"; then
    tail -n 30 "$log"
    return 1
  fi
  tail -n 1 "$log"
}

check_fuzz_logs() { expect "ten minutes on the log readers find nothing" fuzz log; }
check_fuzz_scripts() { expect "ten minutes on the script readers find nothing" fuzz script; }
check_fuzz_traces() { expect "ten minutes on the trace readers find nothing" fuzz trace; }
check_fuzz_sqlserver() { expect "ten minutes on SQL Server's readers find nothing" fuzz sqlserver; }

checks+=(fuzz_logs fuzz_scripts fuzz_traces fuzz_sqlserver)
