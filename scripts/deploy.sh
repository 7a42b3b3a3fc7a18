# Builds the one layer that an account needs, and hands it to install.sh in a bundle of its own.

need_aws_cli() {
    have aws && return
    need_python_packages
    need_python_tools
    PATH=$PATH:$PWD/scripts/tools/bin
}

command_deploy() {
    local arch folder=build/deploy
    if [[ " $* " == *" --help "* || " $* " == *" -h "* ]]; then exec ./install.sh --help; fi
    ./install.sh --check-options "$@"
    need_aws_cli
    arch=$(./install.sh --print-arch "$@")
    need_layer_packages "$arch"
    build_layer "$arch"
    gather_bundle "$folder" "$arch"
    "$folder/install.sh" "$@"
}
