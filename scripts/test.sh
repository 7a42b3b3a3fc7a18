# The whole test run. The end-to-end tests spend much of their time waiting, so the rest runs beside them.

prepare_cdk_tests() {
    need_node_modules
    compile_cdk_package
}

prepare_tests() {
    need_layer_packages x86_64 "${NATIVE_PACKAGES[@]}" "${LINT_PACKAGES[@]}" git qemu-user
    need_layer_packages arm64
    need_python_packages
    need_node

    start_job cdk-package prepare_cdk_tests
    start_job python-tools need_python_tools
    start_job layer-x86_64 build_layer x86_64
    start_job layer-arm64 build_layer arm64
    start_job dev build_dev
    finish_jobs
    write_bundle
    write_cdk_package
}

command_test() {
    local failures=()
    if [[ " $* " == *" --terraform "* ]]; then
        need_packages ca-certificates
        need_terraform_tools
    fi
    prepare_tests

    start_job unit-tests run_unit_tests
    start_linters
    run_harness pytest --numprocesses $(($(nproc) + 1)) --dist worksteal "$@" || failures+=(pytest)
    finish_jobs "${failures[@]}"
    say "All tests and linters pass ($SECONDS s)"
}
