# The demo's steps on a real account. The work is in tests/trial/.

# check_trial_option OPTION VALUE...
check_trial_option() {
    local value
    [[ $1 =~ ^--(region|profile|clean-up)$ ]] || misuse "unknown argument '$1'"
    value=$(value_of "$@")
    # The name decides what is deleted.
    [[ $1 != --clean-up || $value =~ ^bluegreen-trial-[0-9a-f]{8}$ ]] ||
        misuse "--clean-up takes a trial's name, such as bluegreen-trial-0a1b2c3d, not '$value'"
}

command_trial() {
    local bundle=build/trial/bundle options=()
    while (($#)); do
        if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
        check_trial_option "$@"
        options+=("$1" "$2")
        shift 2
    done
    prepare_layer_and_tools
    need_aws_cli
    gather_bundle "$bundle" "$(host_arch)"
    # Not through run_harness, which hides the user's AWS settings. tests/trial/account.py keeps tests out instead.
    PYTHONPATH=$PWD/tests exec "$PYTHON_TOOLS/bin/python" -m trial "$bundle" "${options[@]}"
}
