# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts that source this file use its variables.
# Takes the place of scripts/lib/setup.sh in the pack, where all is set up and built already.

source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"
build=$repo/build
GIMP3_DIRECTORY=$build/gimp-profile

inside() {
    env --chdir="$repo" "$repo/enter" "$@"
}

share() { :; }
set_up() { :; }
build_project() { :; }
build_product() { :; }

list_gpu_tests() {
    cat -- "$build/gpu-tests"
}
