# shellcheck shell=bash
# Vulkan's drivers: a card's in the private root, and one in software for the tests.

lavapipe_version=26 # Debian 13's has no cooperative matrices

# Prints the packages that the private root needs to drive this machine's cards.
vulkan_driver_packages() {
    if [[ $(driver_libraries) ]]; then
        printf '%s\n' libegl1 libxext6 # NVIDIA's own driver, which the root borrows, loads these
    fi
    if grep -qsE '^0x(1002|8086)$' /sys/class/drm/renderD*/device/vendor; then # AMD, Intel
        echo mesa-vulkan-drivers
    fi
}

# Points the tests at lavapipe. It stays out of the root, where each job would have to load it.
set_up_lavapipe() {
    local folder=$cache/lavapipe-$lavapipe_version
    command -v micromamba >/dev/null || [[ -d $folder ]] || return 0
    {
        flock 9
        # Its manifest holds the folder's name, so it cannot be made under another.
        if [[ ! -e $folder/complete ]]; then
            say "Installing lavapipe in $folder."
            rm -rf -- "$folder"
            logged "$state/setup.log" micromamba create --yes --prefix "$folder" \
                --override-channels --channel conda-forge "mesa-lavapipe=$lavapipe_version"
            touch -- "$folder/complete"
        fi
    } 9>"$folder.lock"
    STILLGRAIN_LAVAPIPE=$folder/share/vulkan/icd.d/lvp_icd.$(uname -m).json
    export STILLGRAIN_LAVAPIPE
}
