# The static libraries that the layer links, in build/libraries/ARCH/{include,lib,notices}.
#
# All come from the distribution, for its security fixes. OpenSSL and expat are taken ready-built. curl and
# cJSON are built from its sources, since it has no static cJSON and its libcurl.a wants thirty more
# libraries. No version is pinned, because mirrors drop old ones.

LIBRARIES=$PWD/build/libraries

declare -A DEBIAN_ARCH=([x86_64]=amd64 [arm64]=arm64)
declare -A TRIPLET=([x86_64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu)

host_arch() {
    uname -m | sed s/aarch64/arm64/
}

# private_apt ARCH ARGUMENT... is apt-get with its own lists, so it needs no root and changes nothing.
private_apt() {
    apt-get --config-file "$LIBRARIES/$1/work/apt.conf" "${@:2}"
}

# Prints "URI SUITE COMPONENT" for the distribution's own repositories, as this machine reaches them.
distribution_repositories() {
    local codename
    # shellcheck source=/dev/null
    codename=$(source /etc/os-release && echo "${UBUNTU_CODENAME:-${VERSION_CODENAME:-}}")
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
        grep -E " $codename(-updates|-security)? (main|universe)$" | sort -u ||
        die "apt has no repository for this release ($codename)"
}

# Ubuntu keeps arm64 on a separate "ports" host. Debian's addresses pass through unchanged.
repositories_for() {
    case $1 in
    "$(host_arch)") cat ;;
    arm64) sed -E 's#//([^/]*\.)?(archive|security)\.([^/]+)/ubuntu/#//ports.\3/ubuntu-ports/#' ;;
    x86_64) sed -E 's#//([^/]*\.)?ports\.([^/]+)/ubuntu-ports/#//archive.\2/ubuntu/#' ;;
    esac
}

set_up_private_apt() {
    local arch=$1
    mkdir -p lists/partial cache/archives/partial
    touch status
    distribution_repositories | repositories_for "$arch" | sed 's/.*/deb &\ndeb-src &/' >sources.list
    cat >apt.conf <<END
Dir::Etc::sourcelist "$PWD/sources.list";
Dir::Etc::sourceparts "-";
Dir::State::lists "$PWD/lists";
Dir::State::status "$PWD/status";
Dir::Cache "$PWD/cache";
Dir::Cache::pkgcache "pkgcache.bin";
APT::Architecture "${DEBIAN_ARCH[$arch]}";
APT::Architectures "${DEBIAN_ARCH[$arch]}";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
#clear APT::Update;
END
    # A third-party repository without sources fails the update. If ours failed, the downloads say so.
    private_apt "$arch" update >update.log 2>&1 || cat update.log >&2
}

# add_notice NAME VERSION COPYRIGHT_FILE
add_notice() {
    { echo "$1 $2" && echo && cat "$3"; } >"../notices/$1"
}

# unpack_library ARCH PACKAGE NAME [COPYRIGHT_FILE]
unpack_library() {
    local arch=$1 package=$2 name=$3
    quietly private_apt "$arch" download "$package"
    dpkg-deb --extract "$package"_*.deb unpacked
    add_notice "$name" "$(dpkg-deb --field "$package"_*.deb Version)" \
        "${4:-unpacked/usr/share/doc/$package/copyright}"
}

install_ready_built() {
    local arch=$1 triplet=${TRIPLET[$1]}
    # Ubuntu's libssl-dev holds only a link to its copyright file.
    unpack_library "$arch" libssl-dev OpenSSL /usr/share/doc/openssl/copyright
    unpack_library "$arch" libexpat1-dev expat
    # Newer releases build OpenSSL with compression, which it must then be linked with.
    local needs=unpacked/usr/lib/$triplet/pkgconfig/libcrypto.pc
    if grep -qw -e -lz "$needs"; then unpack_library "$arch" zlib1g-dev zlib; fi
    if grep -qw -e -lzstd "$needs"; then unpack_library "$arch" libzstd-dev zstd; fi

    cp -r unpacked/usr/include/{*.h,openssl} "unpacked/usr/include/$triplet"/* ../include
    cp "unpacked/usr/lib/$triplet"/*.a ../lib
}

# download_source ARCH PACKAGE. A mirror's index can be ahead of its files, so older versions are tried too.
download_source() {
    local version
    for version in $(apt-cache --config-file apt.conf showsrc "$2" | sed -n 's/^Version: //p' | sort -ruV); do
        private_apt "$1" source --download-only "$2=$version" >>download.log 2>&1 && return
        say "Warning: the mirror lacks the source of $2 $version, so the layer will lack its fixes"
    done
    cat download.log >&2 || true
    die "cannot download the source of $2"
}

# fetch_source ARCH PACKAGE NAME leaves the patched source in the folder PACKAGE.
fetch_source() {
    download_source "$1" "$2"
    quietly dpkg-source --extract "$2"_*.dsc "$2"
    add_notice "$3" "$(dpkg-parsechangelog --file "$2/debian/changelog" --show-field Version)" "$2/debian/copyright"
}

library_flags() {
    echo "-O2 -fPIE -DNDEBUG -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong" \
        "-fstack-clash-protection -ffunction-sections -fdata-sections"
}

# configure_for ARCH CMAKE_ARGUMENT... configures a build that sees our libraries and none of the system's.
configure_for() {
    quietly env -u CFLAGS -u LDFLAGS cmake -G Ninja -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_C_COMPILER="${TRIPLET[$1]}-gcc" -DCMAKE_FIND_ROOT_PATH="$LIBRARIES/$1" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY "${@:2}"
}

install_curl() {
    local arch=$1
    fetch_source "$arch" curl curl
    # The runtime chooses the CA bundle itself, so no path of this machine is built in.
    # CMake pastes these two variables into command lines, so the paths in them need quotes of their own.
    configure_for "$arch" -S curl -B curl-build -DCMAKE_C_FLAGS="$(library_flags) \"-ffile-prefix-map=$PWD=.\"" \
        -DCMAKE_C_STANDARD_LIBRARIES="$(find "$LIBRARIES/$arch/lib" -name 'libz*.a' -printf '"%p" ')" \
        -DHTTP_ONLY=ON -DPICKY_COMPILER=OFF -DCURL_USE_OPENSSL=ON -DCURL_CA_{BUNDLE,PATH}=none \
        -DBUILD_{SHARED_LIBS,CURL_EXE,TESTING,EXAMPLES,LIBCURL_DOCS,MISC_DOCS}=OFF \
        -DCURL_{ZLIB,BROTLI,ZSTD,USE_LIBPSL,USE_LIBSSH2,USE_PKGCONFIG}=OFF -DUSE_{NGHTTP2,LIBIDN2}=OFF \
        -DCURL_DISABLE_{ALTSVC,COOKIES,DOH,HSTS,NTLM}=ON
    quietly cmake --build curl-build
    cp curl-build/lib/libcurl*.a ../lib/libcurl.a
    install -D -m 644 -t ../include/curl curl/include/curl/*.h
}

install_cjson() {
    local arch=$1 flags
    fetch_source "$arch" cjson cJSON
    read -ra flags <<<"$(library_flags)"
    "${TRIPLET[$arch]}-gcc" "${flags[@]}" -c cjson/cJSON.c
    "${TRIPLET[$arch]}-ar" rcsD ../lib/libcjson.a cJSON.o
    install -D -m 644 -t ../include/cjson cjson/cJSON.h
}

# A copy of this file records a finished build, so that a new recipe starts over.
need_libraries() (
    local arch=$1 folder=$LIBRARIES/$1 recipe=$PWD/scripts/libraries.sh
    cmp -s "$recipe" "$folder/recipe" && return
    say "Fetching OpenSSL, expat, curl and cJSON for $arch, and building the last two (once)"
    rm -rf "$folder" "build/layer-$arch"
    mkdir -p "$folder"/{include,lib,notices,work}
    cd "$folder/work" || exit

    set_up_private_apt "$arch"
    install_ready_built "$arch"
    install_curl "$arch"
    install_cjson "$arch"
    rm -rf "$folder/work"
    cp "$recipe" "$folder/recipe"
)
