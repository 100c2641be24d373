# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts choose among these lists.
# Installing Debian and Python packages.

build_packages=(gimp libgimp-3.0-dev libgegl-dev libgtk-3-dev libjson-glib-dev build-essential
    meson ninja-build pkgconf gettext adwaita-icon-theme librsvg2-common fonts-dejavu-core
    libheif-plugin-aomenc libheif-plugin-x265 python3-markdown glslang-tools libvulkan-dev)
test_packages=(python3-gi python3-numpy gir1.2-gimp-3.0 imagemagick xvfb xauth xdotool openbox
    dbus-x11 libgs-common gegl locales libimage-exiftool-perl parallel qemu-user libjxl-tools
    libheif-examples libtiff-tools openexr python3-tifffile vulkan-validationlayers)
fuzz_packages=(clang-19 libclang-rt-19-dev)
lint_packages=(clang-format-19 clang-tidy-19 shellcheck mypy python3-numpy)

# Whether the dpkg database under the folder $1 has all of the packages that follow.
are_installed() {
    local states
    # shellcheck disable=SC2016
    states=$(dpkg-query --admindir="$1/var/lib/dpkg" -Wf '${db:Status-Status}\n' "${@:2}" \
        2>/dev/null) && ! grep -qvx installed <<<"$states"
}

# $1 runs a command as root where the packages are to go.
apt_install() {
    local administer=("$1" env DEBIAN_FRONTEND=noninteractive)
    # Finishes what an interrupted install left. What it cannot finish, --fix-broken does.
    "${administer[@]}" dpkg --configure --pending
    "${administer[@]}" apt-get update &&
        "${administer[@]}" apt-get install --yes --no-remove --no-install-recommends --fix-broken &&
        "${administer[@]}" apt-get install --yes --no-remove --no-install-recommends "${@:2}"
}

install_on_host() {
    # Elsewhere than on Debian and Ubuntu the user installs them, and meson names what is missing.
    command -v apt-get >/dev/null || return 0
    are_installed / "$@" && return
    say "Installing on this machine: $*"
    logged "$state/setup.log" apt_install as_root "$@"
}

install_in_root() {
    are_installed "$root" "$@" && [[ -O $root ]] && return
    say "Installing in the private root: $*"
    # Packages expect root to own the system. Until it is given back, it counts as unfinished.
    ((EUID == 0)) || as_root chown -hR 0:0 "$root"
    logged "$state/setup.log" apt_install root_administer "$@"
    root_administer apt-get clean
    root_give_to_user
}

install_packages() {
    if [[ $environment == host ]]; then
        install_on_host "$@"
    else
        install_in_root "$@"
    fi
}

# Installs Python packages into the folder $1, which appears only when it is complete.
install_wheels() {
    local folder=$1
    shift
    [[ -d $folder ]] && return
    install_packages python3-pip
    say "Installing in $folder: $*"
    rm -rf -- "$folder.partial"
    logged "$state/setup.log" inside python3 -m pip install --no-cache-dir --only-binary :all: \
        --target "$folder.partial" "$@"
    mv -- "$folder.partial" "$folder"
}
