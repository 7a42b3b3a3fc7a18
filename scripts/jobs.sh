# Steps that run side by side. Each writes to its own log, which is shown if it fails.

JOB_LOGS=build/logs
job_names=()
job_ids=()

# start_job NAME COMMAND...
start_job() {
    mkdir -p "$JOB_LOGS"
    # A script's background jobs ignore Ctrl-C unless they are told otherwise.
    (trap - INT; "${@:2}") >"$JOB_LOGS/$1.log" 2>&1 </dev/null &
    job_names+=("$1")
    job_ids+=($!)
}

# finish_jobs [FAILURE...] waits for every job. It exits if one failed, or if the caller has failures to add.
finish_jobs() {
    local failures=("$@") i
    for i in "${!job_ids[@]}"; do
        wait "${job_ids[i]}" && continue
        say "${job_names[i]} failed:"
        cat "$JOB_LOGS/${job_names[i]}.log" >&2
        failures+=("${job_names[i]}")
    done
    job_names=()
    job_ids=()
    ((${#failures[@]} == 0)) || die "failed: ${failures[*]}"
}
