# The release bundle, which installs without a compiler. Like the layers, it is the same bytes wherever it is built.

VERSION=$(<VERSION)
BUNDLE_NAME=cfn-bluegreen-$VERSION
ARCHITECTURES=(x86_64 arm64)

# Only these kinds of file, because a checkout also collects caches and perhaps Terraform's state.
copy_templates_and_docs() {
    find templates docs -name '.*' -prune -o -type f -regex '.*\.\(json\|md\|py\|tf\|yaml\)' \
        -exec cp --parents --target-directory "$1" {} +
    sed -i "s/^    Value: unreleased .*/    Value: \"$VERSION\"/" "$1/templates/provider.yaml"
}

# copy_layer_and_command FOLDER ARCH. The command is the layer's own binary, so it has the same notices.
copy_layer_and_command() {
    local built=build/layer-$2/layer
    install -D -t "$1/lambda" -m 644 "$(layer_zip "$2")"
    install -D "$built/bootstrap" "$1/bin/$2/cfn-bluegreen"
    cp "$built/NOTICES" "$1/bin/$2"
}

write_checksums() (
    cd "$1" || exit
    sums=$(find . -type f -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum)
    echo "$sums" >SHA256SUMS
)

# gather_bundle FOLDER ARCH... lays out a bundle from layers that are built already.
gather_bundle() {
    local folder=$1 arch
    rm -rf "$folder"
    mkdir -p "$folder"
    cp LICENSE README.md VERSION install.sh "$folder"
    copy_templates_and_docs "$folder"
    for arch in "${@:2}"; do
        copy_layer_and_command "$folder" "$arch"
    done
    cp "$FUNCTION_ZIP" "$folder/lambda"
    write_checksums "$folder"
}

# write_tarball FOLDER ARCHIVE, and its checksum. Order, times, modes and owners are fixed or left out.
write_tarball() {
    env -u TAR_OPTIONS tar --create --directory "${1%/*}" --format ustar --sort name --mtime 2000-01-01T00:00Z \
        --owner 0 --group 0 --numeric-owner --mode u=rwX,go=rX,a-s "${1##*/}" |
        env -u GZIP gzip --no-name >"$2"
    (cd "${2%/*}" && sha256sum "${2##*/}") >"$2.sha256"
    say "Built $2"
}

write_bundle() {
    gather_bundle "build/release/$BUNDLE_NAME" "${ARCHITECTURES[@]}"
    write_tarball "build/release/$BUNDLE_NAME" "dist/$BUNDLE_NAME.tar.gz"
}

# Each thing that is published has one line at the end of this function.
command_release() {
    local arch
    no_arguments release "$@"
    for arch in "${ARCHITECTURES[@]}"; do need_layer_packages "$arch"; done
    need_node
    start_job cdk-package compile_cdk_package
    for arch in "${ARCHITECTURES[@]}"; do start_job "layer-$arch" build_layer "$arch"; done
    finish_jobs

    write_bundle
    write_cdk_package
}
