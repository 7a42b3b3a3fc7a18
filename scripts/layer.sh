# The zips in dist/. The same sources and libraries give the same bytes, wherever and whenever they are built.

FUNCTION_ZIP=dist/cfn-bluegreen-function.zip

layer_zip() {
    echo "dist/cfn-bluegreen-$1.zip"
}

check_arch() {
    [[ $1 == x86_64 || $1 == arm64 ]] || misuse "--arch is x86_64 or arm64, not '$1'"
}

compiler_packages() {
    if [[ $1 == "$(host_arch)" ]]; then
        echo gcc libc6-dev
    else
        echo "gcc-${TRIPLET[$1]/_/-} libc6-dev-${DEBIAN_ARCH[$1]}-cross"
    fi
}

# need_layer_packages ARCH [PACKAGE...]
need_layer_packages() {
    local compiler
    read -ra compiler <<<"$(compiler_packages "$1")"
    need_packages "${compiler[@]}" ca-certificates cmake dpkg-dev ninja-build zip "${@:2}"
}

# print_notice HEADING... copies its input under a heading.
print_notice() {
    printf '\n======== %s\n\n' "$*"
    cat
}

print_notices() {
    local arch=$1 notice licence libc
    echo "cfn-bluegreen is under the Apache License 2.0: see LICENSE. bootstrap is statically linked with the"
    echo "libraries below. The distribution that it was built on has their sources, under these versions."
    echo "To link it with a changed library, build it from cfn-bluegreen's source with build.sh."
    for notice in "$LIBRARIES/$arch"/notices/*; do
        tail -n +3 "$notice" | print_notice "$(head -n 1 "$notice")"
    done
    read -r _ libc <<<"$(compiler_packages "$arch")"
    print_notice glibc "$(dpkg-query --show --showformat '${Version}\n' "$libc" | sort -u)" \
        </usr/share/doc/libc6/copyright
    print_notice libgcc "$("${TRIPLET[$arch]}-gcc" -dumpfullversion)" </usr/share/doc/libgcc-s1/copyright
    for licence in LGPL-2.1 GPL-3; do
        print_notice "The text of $licence" <"/usr/share/common-licenses/$licence"
    done
}

# write_zip FOLDER ZIP. Order, times, modes and owners are fixed or left out.
write_zip() (
    export LC_ALL=C TZ=UTC
    unset ZIP ZIPOPT
    mkdir -p dist
    chmod u=rwX,go=rX "$1"/*
    touch --date 2000-01-01 "$1"/*
    rm -f "$1.zip"
    zip -q -9 -X --junk-paths "$1.zip" "$1"/*
    mv "$1.zip" "$2"
)

# Lambda refuses a function without code of its own, even when a layer holds all that runs.
write_function_zip() {
    mkdir -p "$1"
    echo "This function's code is /opt/bootstrap, in the cfn-bluegreen layer." >"$1/README"
    write_zip "$1" "$FUNCTION_ZIP"
}

build_layer() {
    local arch=$1 folder=build/layer-$1 zip
    zip=$(layer_zip "$arch")
    need_libraries "$arch"
    configure_for "$arch" -S . -B "$folder" -DSTATIC_LAYER=ON
    quietly cmake --build "$folder"

    rm -rf "$folder/layer"
    install -D -t "$folder/layer" "$folder/bootstrap"
    install -m 644 LICENSE "$folder/layer"
    print_notices "$arch" >"$folder/layer/NOTICES"
    write_zip "$folder/layer" "$zip"
    write_function_zip "$folder/function"

    say "Built $zip ($(stat --format %s "$zip") bytes)"
}
