# The CDK package in cdk/. Like the bundle, its tarball is the same bytes wherever it is built.

# The tools in cdk/package.json are the last that run on Debian 12's Node.
OLDEST_NODE=18.18.0
NODE_TOOLS=$PWD/.tools/node
CDK_COMPILED=build/cdk/compiled
CDK_TARBALL=dist/cfn-bluegreen-cdk-$VERSION.tgz

has_usable_node() {
    have node && have npm && printf 'v%s\n%s\n' "$OLDEST_NODE" "$(node --version)" | sort --version-sort --check=quiet
}

# It changes the PATH and may run apt, so it cannot be part of a job.
need_node() {
    has_usable_node && return
    if [[ -f $NODE_TOOLS/installed.txt ]] || conda_program >/dev/null; then
        need_packages ca-certificates
        need_tools conda "$NODE_TOOLS" scripts/tools/node-conda.txt
        # Only these two go on the PATH, because the environment has an openssl of its own too.
        mkdir -p "$NODE_TOOLS/front"
        ln -sf ../bin/node ../bin/npm "$NODE_TOOLS/front"
        PATH=$NODE_TOOLS/front:$PATH
    else
        need_packages ca-certificates nodejs npm
    fi
    has_usable_node || die "the CDK package needs Node $OLDEST_NODE or later. Put it, or micromamba, on the PATH"
}

# A copy of the lock file records a finished install.
need_node_modules() {
    cmp -s cdk/package-lock.json cdk/node_modules/installed.json && return
    say "Installing the tools of cdk/package-lock.json in cdk/node_modules"
    (cd cdk && quietly npm ci --include dev)
    cp cdk/package-lock.json cdk/node_modules/installed.json
}

checksums_of_cdk_sources() {
    find VERSION cdk/README.md cdk/package.json cdk/package-lock.json cdk/src scripts/cdk.sh -type f -print0 |
        LC_ALL=C sort -z | xargs -0 sha256sum
}

# jsii is slow, because it reads all of aws-cdk-lib, so it runs only when a source has changed.
compile_cdk_package() {
    local workshop=build/cdk/workshop modules=$PWD/cdk/node_modules sums
    sums=$(checksums_of_cdk_sources)
    cmp -s - "$CDK_COMPILED.sha256" <<<"$sums" && return
    need_node_modules
    rm -rf "$workshop" "$CDK_COMPILED" "$CDK_COMPILED.sha256"
    mkdir -p "$workshop" "$CDK_COMPILED"
    cp -r cdk/src cdk/README.md "$workshop"
    sed "s/\"version\": \"0.0.0\"/\"version\": \"$VERSION\"/" cdk/package.json >"$workshop/package.json"
    ln -s "$modules" "$workshop/node_modules"
    (cd "$workshop" && quietly "$modules/.bin/jsii" \
        --no-fix-peer-dependencies --silence-warnings reserved-word --fail-on-warnings)
    rm "$workshop/lib/tsconfig.tsbuildinfo"
    mv "$workshop"/{.jsii,README.md,lib,package.json} "$CDK_COMPILED"
    echo "$sums" >"$CDK_COMPILED.sha256"
}

# It takes the layers, the docs and the template that has the version in it from what write_bundle laid out.
write_cdk_package() {
    local folder=build/cdk/package bundle=build/release/$BUNDLE_NAME
    rm -rf "$folder"
    cp -r "$CDK_COMPILED" "$folder"
    cp -r LICENSE "$bundle/docs" "$folder"
    install -D -m 644 -t "$folder/assets" "$bundle"/lambda/*.zip "$bundle/templates/provider.yaml"
    # An included template's description would become that of the user's stack.
    sed -i '/^Description:/,/^$/d' "$folder/assets/provider.yaml"
    write_tarball "$folder" "$CDK_TARBALL"
}

lint_typescript() {
    cdk/node_modules/.bin/eslint --config cdk/eslint.config.mjs --max-warnings 0 cdk/src tests/cdk
}
