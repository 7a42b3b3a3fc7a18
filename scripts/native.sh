# Builds against the system's shared libraries: for development, the unit tests and the fuzzers.

NATIVE_PACKAGES=(cmake gcc libc6-dev libcjson-dev libcmocka-dev libcurl4-openssl-dev libexpat1-dev libssl-dev
    ninja-build)

# configure_native FOLDER CMAKE_ARGUMENT...
configure_native() {
    quietly cmake -G Ninja -S . -B "$@"
}

build_dev() {
    local folder=${DEV_BUILD_DIR:-build/dev}
    configure_native "$folder"
    cmake --build "$folder"
}

run_unit_tests() {
    configure_native build/unit -DUNIT_TESTS=ON -DSANITIZE=ON
    cmake --build build/unit
    (cd build/unit && ctest --output-on-failure --no-tests=error --timeout 120)
    say "The unit tests pass under AddressSanitizer and UBSan"
}

# run_fuzzer NAME SECONDS. What it finds goes under build/, so the seeds stay as they were committed.
run_fuzzer() {
    local name=$1 corpus=("build/fuzz/corpus/$1")
    mkdir -p "${corpus[0]}" build/fuzz/findings
    if [[ -d tests/fuzz/corpus/$name ]]; then corpus+=("tests/fuzz/corpus/$name"); fi
    "build/fuzz/fuzz_$name" -max_total_time="$2" -timeout=10 -artifact_prefix="build/fuzz/findings/$name-" \
        "${corpus[@]}"
    say "$name: $(grep '^Done' "$JOB_LOGS/fuzz-$name.log"), nothing found"
}

command_fuzz() {
    local seconds=${1:-60} source name
    [[ $# -le 1 && $seconds =~ ^[1-9][0-9]*$ ]] || misuse "fuzz takes a number of seconds, not '$*'"
    need_packages "${NATIVE_PACKAGES[@]}" clang llvm
    # Older releases have libFuzzer in clang's own package.
    [[ -d $(clang -print-runtime-dir) ]] || need_packages libclang-rt-dev
    configure_native build/fuzz -DFUZZERS=ON -DCMAKE_C_COMPILER=clang
    quietly cmake --build build/fuzz

    for source in tests/fuzz/fuzz_*.c; do
        name=$(basename "$source" .c)
        name=${name#fuzz_}
        say "Fuzzing $name for $seconds s"
        start_job "fuzz-$name" run_fuzzer "$name" "$seconds"
        # One to a core, so that each gets the time it was promised.
        ((${#job_ids[@]} < $(nproc))) || finish_jobs
    done
    finish_jobs
}
