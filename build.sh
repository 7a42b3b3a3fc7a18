#!/usr/bin/env bash
# The one entry point. Each command sets up what it needs; the work is in scripts/.

# Any shell must be able to read this much: macOS has bash 3.2, and some people type "sh build.sh".
case ${BASH_VERSION:-0.} in
[0-3].* | 4.[0-3].*)
    cat >&2 <<'END'
build.sh: this needs bash 4.4 or later, and it builds only on Debian or Ubuntu. There, run ./build.sh
Elsewhere, macOS included, run it in a container:
  docker run --rm -v "$PWD:/src" -w /src debian:12 ./build.sh release
The bundle that this leaves in dist/ installs from any system: see docs/installing.md.
END
    exit 1
    ;;
esac

set -euo pipefail
CALLERS_FOLDER=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"

source scripts/messages.sh
source scripts/jobs.sh
source scripts/packages.sh
source scripts/tools.sh
source scripts/libraries.sh
source scripts/layer.sh
source scripts/native.sh
source scripts/bench.sh
source scripts/release.sh
source scripts/cdk.sh
source scripts/deploy.sh
source scripts/trial.sh
source scripts/lint.sh
source scripts/test.sh

show_help() {
    cat <<'END'
Usage: ./build.sh [COMMAND]

  [--arch x86_64|arm64]    Build the layer, dist/cfn-bluegreen-ARCH.zip (default x86_64)
  demo                     Run the example stack on a local stand-in for AWS; needs no account
  trial [--region NAME] [--profile NAME] [--clean-up TRIAL]
                           Run the demo's steps on your AWS account, clean up and report. It asks first
  deploy --bucket NAME [--arch ARCH] [--stack NAME] [Parameter=Value ...]
                           Build the layer and install the provider. Takes the options of ./install.sh --help
  release                  Build dist/cfn-bluegreen-VERSION.tar.gz, which installs without a compiler,
                           and the CDK package, dist/cfn-bluegreen-cdk-VERSION.tgz
  check TEMPLATE ...       Run cfn-lint, with the rules for these types, on your templates
  test [--terraform] [PYTEST ARGUMENT ...]
                           Run the unit tests, the end-to-end tests and the linters.
                           --terraform adds the OpenTofu tests (1.4 GB from conda-forge)
  lint                     Run only the linters
  fuzz [SECONDS]           Run each fuzzer for that long (default 60)
  bench [--runs N]         Measure the layer beside a Go, a Node and a Python handler
  bench --scale            Measure polling, refusals at the limits, and growth with the size of the input
  dev                      Build build/dev/bootstrap against the system's libraries.
                           DEV_BUILD_DIR names another folder
  generate                 Rewrite the files that are made from the C property tables

Missing Debian or Ubuntu packages are named, then installed with apt (through sudo unless you are root).
Python tools go in .tools/. Remove build/ to fetch the layer's libraries again, with their latest fixes.
END
}

command_layer() {
    local arch=x86_64
    while (($#)); do
        case $1 in
        --arch) arch=$(value_of "$@") ;;
        *) misuse "unknown argument '$1'" ;;
        esac
        shift 2
    done
    check_arch "$arch"
    need_layer_packages "$arch"
    build_layer "$arch"
}

# Builds the layer that this machine can run, and installs the Python tools meanwhile.
prepare_layer_and_tools() {
    local arch
    arch=$(host_arch)
    need_python_packages
    if ! have apt-get && [[ -f $(layer_zip "$arch") ]]; then
        say "There is no apt here to build with, so $(layer_zip "$arch") is used as it is"
    else
        need_layer_packages "$arch"
        start_job layer build_layer "$arch"
    fi
    start_job python-tools need_python_tools
    finish_jobs
}

command_demo() {
    no_arguments demo "$@"
    prepare_layer_and_tools
    run_harness python -m demo
}

command_dev() {
    no_arguments dev "$@"
    need_packages "${NATIVE_PACKAGES[@]}"
    build_dev
}

command_generate() {
    no_arguments generate "$@"
    need_packages "${NATIVE_PACKAGES[@]}"
    need_python_packages
    need_python_tools
    build_dev
    run_harness python tools/generate.py
}

case ${1:-} in
-h | --help | help) show_help ;;
"" | -*) command_layer "$@" ;;
bench | check | demo | deploy | dev | fuzz | generate | lint | release | test | trial)
    if [[ ${2:-} == -h || ${2:-} == --help ]]; then show_help; else "command_$1" "${@:2}"; fi
    ;;
*) misuse "unknown command '$1'" ;;
esac
