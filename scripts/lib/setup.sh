# shellcheck shell=bash
# What the scripts source: choosing the environment, setting it up, building, and running in it.
# docs/setup.md describes the result.

source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"
source "$repo/scripts/lib/root.sh"
source "$repo/scripts/lib/packages.sh"
source "$repo/scripts/lib/cuda.sh"
source "$repo/scripts/lib/vulkan.sh"

environment=${STILLGRAIN_ENVIRONMENT:-$(command -v gimp-console-3 >/dev/null && echo host || echo trixie)}
case $environment in
host | trixie | forky) ;;
*) die "STILLGRAIN_ENVIRONMENT is \"$environment\". Choose from: host, trixie, forky." ;;
esac
state=$cache/$environment
root=$state/root
build=$(realpath -m -- "${STILLGRAIN_BUILD:-$repo/build-$environment}")
toolkit=
targets=() # for ninja; by default all

# Runs a command where GIMP and the compilers are, in the top folder of the checkout.
inside() {
    if [[ $environment == host ]]; then
        env --chdir="$repo" PATH="${toolkit:+$toolkit:}$PATH" "$@"
    else
        root_enter env PATH="${toolkit:+$toolkit:}/usr/bin:/usr/sbin" "$@"
    fi
}

# Installs what a build needs, and the packages given. Calls that come at once take turns.
# shellcheck disable=SC2120  # Most callers need no more.
set_up() {
    local drivers=()
    mkdir -p -- "$state" "$build"
    share "$build"
    {
        flock 9
        if [[ $environment != host ]]; then
            install_on_host bubblewrap debootstrap ca-certificates
            root_create "$environment"
            mapfile -t drivers < <(vulkan_driver_packages)
        fi
        install_packages "${build_packages[@]}" "${drivers[@]}" "$@"
        # forky is there for GIMP 3.2, and its compiler is too new for nvcc.
        [[ $environment == forky ]] || set_up_toolkit
    } 9>"$state/lock"
}

# Builds in the folder $1 with the meson options that follow, afresh if they or the toolkit changed.
build_in() {
    local folder=$1 cuda=${toolkit:+enabled}
    local options=(--prefix=/usr "-Dplugin=enabled" "-Dcuda=${cuda:-disabled}" "${@:2}")
    local configuration="$repo $environment $toolkit ${options[*]}"
    mkdir -p -- "$folder"
    {
        flock 9
        if [[ $(cat -- "$folder/configuration" 2>/dev/null) != "$configuration" ]]; then
            say "Building in $folder."
            rm -rf -- "$folder"/{configuration,meson-private}
            logged "$folder/build.log" inside meson setup "$folder" "${options[@]}"
            echo "$configuration" >"$folder/configuration"
        fi
        logged "$folder/build.log" inside ninja -C "$folder" "${targets[@]}"
    } 9>"$folder/lock"
}

# Puts the built plug-in's folder into the folder $1.
stage() {
    logged "$build/stage.log" inside python3 -B scripts/lib/stage.py "$build" "$1"
}

# Builds in $build, and points GIMP at a profile there that holds the plug-in and the operation.
build_project() {
    local options
    read -ra options <<<"${STILLGRAIN_MESON_OPTIONS:-}"
    [[ $toolkit ]] ||
        say "This build has no CUDA. That needs an NVIDIA driver or nvcc: see docs/setup.md."
    build_in "$build" "${options[@]}"
    export GIMP3_DIRECTORY=$build/gimp-profile
    stage "$GIMP3_DIRECTORY/plug-ins"
    # In place of the user's own folder, which may hold another version of the operation.
    GEGL_PATH=$GIMP3_DIRECTORY/plug-ins/stillgrain:$(inside pkg-config --variable=pluginsdir gegl-0.4)
    export GEGL_PATH
}

# As build_project, without the tests and benchmarks.
build_product() {
    local targets=(product)
    build_project
}

# Prints the command of each test in the suite "gpu", relative to $build.
list_gpu_tests() {
    inside python3 -c '
import json, os, sys
with open(sys.argv[1] + "/meson-info/intro-tests.json") as tests:
    for test in json.load(tests):
        if "stillgrain:gpu" in test["suite"]:
            print(os.path.relpath(test["cmd"][0], sys.argv[1]), *test["cmd"][1:])' "$build"
}
