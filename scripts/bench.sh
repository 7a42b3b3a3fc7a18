# The benchmark, and the Node and Go handlers that it compares with.

PEERS=build/bench
GO_TOOLS=$PWD/.tools/go

build_node_peer() {
    local source=tests/bench/peers
    if ! cmp -s "$source/package.json" "$PEERS/installed.json"; then
        say "Installing the AWS SDK for JavaScript and esbuild in $PEERS"
        install -D -m 644 -t "$PEERS" "$source/package.json"
        quietly npm install --prefix "$PEERS" --ignore-scripts --no-audit --no-fund
        cp "$source/package.json" "$PEERS/installed.json"
    fi
    # Taking the SDK's ES modules lets esbuild drop the commands that are not used.
    NODE_PATH=$PWD/$PEERS/node_modules quietly "$PEERS/node_modules/.bin/esbuild" "$source/handler.mjs" \
        --bundle --minify --platform=node --main-fields=module,main --outfile="$PEERS/handler.cjs"
}

# The SDK is the distribution's, so no module is downloaded. Any Go from 1.19 on will do.
build_go_peer() {
    GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$PWD/$PEERS/go-cache CGO_ENABLED=0 \
        quietly go build -ldflags='-s -w' -o "$PEERS/handler-go" tests/bench/peers/handler.go
}

# conda-forge has the Go of today, and Debian 12 one of 2022.
need_go() {
    if ! uses_conda; then
        have go || need_packages golang-go
        return
    fi
    need_tools conda "$GO_TOOLS" scripts/tools/go-conda.txt
    PATH=$GO_TOOLS/bin:$PATH
}

start_peer_builds() {
    have node || need_packages nodejs
    have npm || need_packages npm
    need_go
    need_packages golang-github-aws-aws-sdk-go-v2-dev
    start_job node-peer build_node_peer
    start_job go-peer build_go_peer
}

command_bench() {
    need_packages "${NATIVE_PACKAGES[@]}"
    prepare_layer_and_tools
    [[ " $* " == *" --scale "* ]] || start_peer_builds
    # Calls are counted on the fast clock, which needs the dynamically linked build.
    start_job dev build_dev
    finish_jobs
    BLUEGREEN_BOOTSTRAP=${DEV_BUILD_DIR:-build/dev}/bootstrap run_harness python -m bench "$@"
}
