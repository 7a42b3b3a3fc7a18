# The benchmark, and the Node handler that it compares with.

NODE_PEER=build/bench

build_node_peer() {
    local source=tests/bench/peers
    if ! cmp -s "$source/package.json" "$NODE_PEER/installed.json"; then
        say "Installing the AWS SDK for JavaScript and esbuild in $NODE_PEER"
        install -D -m 644 -t "$NODE_PEER" "$source/package.json"
        quietly npm install --prefix "$NODE_PEER" --ignore-scripts --no-audit --no-fund
        cp "$source/package.json" "$NODE_PEER/installed.json"
    fi
    # Taking the SDK's ES modules lets esbuild drop the commands that are not used.
    NODE_PATH=$PWD/$NODE_PEER/node_modules quietly "$NODE_PEER/node_modules/.bin/esbuild" "$source/handler.mjs" \
        --bundle --minify --platform=node --main-fields=module,main --outfile="$NODE_PEER/handler.cjs"
}

command_bench() {
    have node || need_packages nodejs
    have npm || need_packages npm
    need_packages "${NATIVE_PACKAGES[@]}"
    prepare_layer_and_tools
    # Calls are counted on the fast clock, which needs the dynamically linked build.
    start_job dev build_dev
    start_job node-peer build_node_peer
    finish_jobs
    BLUEGREEN_BOOTSTRAP=${DEV_BUILD_DIR:-build/dev}/bootstrap run_harness python -m bench "$@"
}
