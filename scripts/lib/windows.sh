# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts use these places.
# Building for Windows in the private root.

windows_packages=(gcc-mingw-w64-ucrt64)
windows_cache=$cache/windows
windows_build=$build/windows
wheel_dlls=$windows_cache/wheels/gstreamer_libs/bin
windows_sdk=$windows_cache/sdk
cross_options=(--cross-file "$windows_sdk/mingw.ini" --cross-file "$windows_sdk/sdk.ini")

# Installs GStreamer's wheels of the names given, which hold GLib and its kin for Windows, into $1.
install_windows_wheels() {
    local names=("${@:2}")
    install_wheels "$1" --no-deps --no-compile --platform win_amd64 "${names[@]/%/==1.28.*}"
}

# Unpacks the upstream source of Debian's package $2 in the release $1 into the folder $3.
# Any further arguments are patterns of the files to keep.
fetch_source() {
    local folder=$3 apt=$windows_cache/apt-$1 mirror
    [[ -d $folder ]] && return
    # With lists of its own, so that the root's stay as they are.
    local apt_get=(inside env --chdir="$apt/download" apt-get -o Dir::Etc::SourceParts=/dev/null
        -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::State::Lists="$apt/lists"
        -o Dir::Cache="$apt" -o APT::Sandbox::User=root)
    rm -rf -- "$apt/download" "$folder.partial"
    mkdir -p -- "$apt"/{download,lists/partial} "$folder.partial"
    read -r _ mirror _ <"$root/etc/apt/sources.list"
    echo "deb-src $mirror $1 main" >"$apt/sources.list"
    logged "$state/setup.log" "${apt_get[@]}" update
    logged "$state/setup.log" "${apt_get[@]}" source --download-only --tar-only "$2"
    inside tar -x -f "$apt"/download/*.orig.tar.?z -C "$folder.partial" --strip-components 1 \
        --wildcards "${@:4}"
    rm -rf -- "$apt/download"
    mv -- "$folder.partial" "$folder"
}

# Builds the product for Windows, and puts the plug-in's folder into the folder $1.
build_for_windows() {
    local targets=(product) options
    read -ra options <<<"${STILLGRAIN_MESON_OPTIONS:-}"
    build_in "$windows_build" "${cross_options[@]}" -Dvulkan=enabled "${options[@]}"
    build=$windows_build stage "$1"
}

# Checks what the plug-in's folder $1 imports, against the GIMP of each Debian release that follows.
check_windows_imports() {
    local release folders=()
    for release in "${@:2}"; do
        folders+=("$windows_cache/exports/$release")
        {
            flock 9
            fetch_source "$release" gimp "${folders[-1]}/gimp" '*.def'
            fetch_source "$release" gegl "${folders[-1]}/gegl" '*/gegl/gegl*'
        } 9>"$windows_cache/lock"
    done
    inside env PYTHONPATH=packaging/windows:tests/install python3 -B \
        tests/windows/check_imports.py "$1" "$wheel_dlls" "${folders[@]}" >&2
}

# Installs what a build for Windows needs, and the packages given.
set_up_windows() {
    local recipe
    recipe=$(cat -- "$repo"/packaging/windows/*.{py,h,sed,ini} | cksum)
    set_up "${windows_packages[@]}" "$@"
    mkdir -p -- "$windows_cache"
    {
        flock 9
        install_windows_wheels "$windows_cache/wheels" gstreamer-libs
        fetch_source trixie glib2.0 "$windows_cache/glib-headers" '*/gwin32*.h'
        if [[ $(cat -- "$windows_sdk/recipe" 2>/dev/null) != "$recipe" ]]; then
            rm -rf -- "$windows_sdk"
            logged "$state/setup.log" inside python3 -B packaging/windows/make_sdk.py \
                "$wheel_dlls" "$windows_cache/glib-headers" "$windows_sdk"
            # Builds in the cache name this file, and may outlive the checkout.
            cp -- "$repo/packaging/windows/mingw.ini" "$windows_sdk"
            echo "$recipe" >"$windows_sdk/recipe"
        fi
    } 9>"$windows_cache/lock"
}
