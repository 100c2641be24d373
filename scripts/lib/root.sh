# shellcheck shell=bash
# A private Debian root in $root: making it, installing into it and entering it.

shared=()

# Prints nothing on a machine that uses no Debian mirror, which leaves debootstrap its default.
debian_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | grep -E -m 1 '^https?:' || true
}

# Runs a command as root with the root writable.
root_administer() {
    as_root bwrap --bind "$root" / --dev /dev --proc /proc --die-with-parent \
        --perms 1777 --tmpfs /tmp \
        --ro-bind-try /etc/resolv.conf /etc/resolv.conf --ro-bind-try /etc/hosts /etc/hosts \
        --setenv PATH /usr/sbin:/usr/bin --setenv LC_ALL C.UTF-8 --unsetenv TMPDIR "$@"
}

# So that the user can delete the cache, and bubblewrap can make mount points.
root_give_to_user() {
    ((EUID == 0)) || as_root chown -hR "$EUID:$(id -g)" "$root"
}

root_bootstrap() {
    local suite=$1 mirror proxy=${http_proxy:-}
    mirror=$(debian_mirror)
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
    # The mount namespace takes debootstrap's mounts away with it, however it ends. Every current
    # release's script is a link to sid's, and an older debootstrap lacks the newer links.
    as_root rm -rf --one-file-system "$root.partial" &&
        http_proxy=$proxy as_root unshare --mount debootstrap --variant=minbase \
            --components=main,contrib,non-free "$suite" "$root.partial" "$mirror" sid &&
        apt-config dump | sed -nE '/^Acquire::(https?::|Check-)/p' |
        as_root tee "$root.partial/etc/apt/apt.conf.d/host" &&
        mv "$root.partial" "$root"
}

root_create() {
    [[ -d $root ]] && return
    say "Making a private Debian $1 root in $root. This takes a few minutes, once."
    logged "$state/setup.log" root_bootstrap "$1"
}

# Makes files or folders appear in the root at their own paths. Those that do not exist are left out.
share() {
    local path
    for path; do
        case $path in
        / | /etc | /usr | /usr/bin | /usr/lib | /usr/share)
            [[ $environment == host ]] ||
                die "The private root needs its own $path. Use another folder."
            ;;
        /*) shared+=("$path") ;;
        esac
    done
}

root_enter() {
    local name path
    local launcher=(bwrap) drop_privileges=() folders=("$root/run/nvidia")
    local writable=(/tmp "$repo" "$cache" "${shared[@]}")
    local read_only=(/etc/{passwd,group,hosts,resolv.conf,machine-id,pip.conf}
        "$HOME"/{.config/pip,.pip} "${PIP_CERT:-/etc/ssl/certs/ca-certificates.crt}")
    local options=(
        --bind "$root" / --dev-bind /dev /dev --proc /proc --ro-bind /sys /sys
        --chdir "$repo" --die-with-parent
        --clearenv --setenv PATH /usr/bin:/usr/sbin --setenv LANG C.UTF-8
        --setenv LD_LIBRARY_PATH /run/nvidia
    )
    for path in "${writable[@]}"; do
        options+=(--bind-try "$path" "$path")
    done
    for path in "${read_only[@]}"; do
        options+=(--ro-bind-try "$path" "$path")
    done
    # Left to a bubblewrap that runs as root, the folders to mount on would be closed to the user.
    for path in "${writable[@]}" "${read_only[@]}"; do
        [[ -d $path ]] || path=${path%/*}
        folders+=("$root$path")
    done
    mkdir -p -- "${folders[@]}"
    for name in $(compgen -e); do
        case $name in
        HOME | TERM | DISPLAY | WAYLAND_DISPLAY | XAUTHORITY | XDG_RUNTIME_DIR | GIMP3_DIRECTORY | \
            GEGL_PATH | CUDA_VISIBLE_DEVICES | STILLGRAIN_* | PIP_* | *_proxy)
            options+=(--setenv "$name" "${!name}")
            ;;
        esac
    done
    while read -r name path; do
        options+=(--ro-bind "$path" "/run/nvidia/$name")
        [[ $name != libGLX_nvidia.so.0 ]] ||
            options+=(--setenv VK_ADD_DRIVER_FILES "$repo/scripts/lib/nvidia_icd.json")
    done < <(driver_libraries)
    # Ubuntu 24.04 denies plain users the namespace that bubblewrap needs.
    if ((EUID != 0)) && ! bwrap --ro-bind / / true 2>/dev/null; then
        launcher=(as_root bwrap)
        drop_privileges=(setpriv --reuid "$EUID" --regid "$(id -g)" --init-groups)
    fi
    "${launcher[@]}" "${options[@]}" "${drop_privileges[@]}" "$@"
}
