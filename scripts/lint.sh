# The linters. Each is a job, so one run reports them all.

LINT_PACKAGES=(clang-format clang-tidy)

# c_files PATTERN prints names ended by a NUL.
c_files() {
    find include runtime handlers tests -name node_modules -prune -o -name "$1" -print0
}

lint_c_format() {
    c_files '*.[ch]' | xargs -0 clang-format --dry-run --Werror
}

lint_c() {
    configure_native build/lint -DUNIT_TESTS=ON
    c_files '*.c' | nice xargs -0 -n 4 -P "$(nproc)" clang-tidy -p build/lint --quiet 2>&1 |
        sed '/^[0-9]* warnings\? generated\.$/d'
}

lint_python() {
    run_harness ruff check
    run_harness ruff format --check
}

lint_python_types() {
    # conda-forge's launcher breaks in a path with a space.
    run_harness python -m mypy tests templates/lint tools
}

lint_shell() {
    run_harness shellcheck --external-sources --check-sourced build.sh install.sh scripts/tools/bin/aws .ci/run
}

# lint_templates TEMPLATE...
lint_templates() {
    # conda-forge's cfn-lint 1.47 has a broken launcher.
    run_harness python -c 'from cfnlint.runner import main; main()' --append-rules templates/lint --template "$@"
}

start_linters() {
    start_job clang-format lint_c_format
    start_job clang-tidy lint_c
    start_job ruff lint_python
    start_job mypy lint_python_types
    start_job eslint lint_typescript
    start_job shellcheck lint_shell
    start_job cfn-lint lint_templates templates/provider.yaml templates/examples/*.yaml
}

command_lint() {
    no_arguments lint "$@"
    need_packages "${NATIVE_PACKAGES[@]}" "${LINT_PACKAGES[@]}"
    need_python_packages
    need_python_tools
    need_node
    need_node_modules
    start_linters
    finish_jobs
    say "The linters pass"
}

command_check() {
    local template templates=()
    (($#)) || misuse "check needs a template"
    for template; do
        [[ $template == /* ]] || template=$CALLERS_FOLDER/$template
        [[ -f $template ]] || misuse "there is no file '$template'"
        templates+=("$template")
    done
    need_python_packages
    need_python_tools
    lint_templates "${templates[@]}"
    say "cfn-lint and the cfn-bluegreen rules find nothing"
}
