# The system's packages. This is the only file that changes anything outside the project's folder.

have() {
    command -v "$1" >/dev/null
}

is_installed() {
    dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

need_apt() {
    have apt-get || die "this needs Debian or Ubuntu. On other systems, run it in a container (see the README)"
}

need_packages() {
    need_apt
    local missing=() package
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || have sudo || die "there is no sudo here. As root, run: apt-get install ${missing[*]}"
    say "Installing with apt: ${missing[*]}"
    # One broken third-party repository fails the update, but need not stop the install.
    as_root apt-get update -qq || say "apt-get update failed; trying with the lists that are here"
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends --no-remove "${missing[@]}"
}
