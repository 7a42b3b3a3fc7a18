# What build.sh tells its user: progress, failures and mistakes in the arguments.

# Progress gets a descriptor of its own, so that it is seen even from a job whose output is held back.
exec 3>&2

say() {
    echo "==> $*" >&3
}

die() {
    echo "build.sh: $*" >&2
    exit 1
}

misuse() {
    echo "build.sh: $*. See ./build.sh --help" >&2
    exit 2
}

# value_of OPTION VALUE... prints VALUE.
value_of() {
    [[ -n ${2:-} && $2 != -* ]] || misuse "$1 needs a value"
    echo "$2"
}

# no_arguments COMMAND ARGUMENT...
no_arguments() {
    (($# == 1)) || misuse "$1 takes no argument, but got '$2'"
}

# Runs a program, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    echo "$output" >&2
    die "$1 failed"
}
