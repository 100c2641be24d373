# shellcheck shell=bash
# The NVIDIA driver, and the choice of a CUDA toolkit that it can run.

# 13.0 is the oldest of its series, so every driver from 580 on runs even its PTX.
toolkit_wheels='cuda-toolkit[nvcc,crt,nvvm,cudart,cccl,sanitizer]==13.0.*'
# For packages: its code runs from driver 525 on, and it knows the RTX 50 series.
toolkit_conda_packages=(cuda-{nvcc-tools,nvvm-{tools,impl},crt-tools,{crt-dev,cudart-dev,cccl}_linux-64}"=12.9")

# Prints the name and path of each of the driver's 64-bit libraries.
driver_libraries() {
    ldconfig -p | awk '$1 ~ /^lib(cuda(debugger)?\.so\.|nvidia-|GLX_nvidia)/ && $2 ~ /64/ && !seen[$1]++ {
        print $1, $NF
    }'
}

# Prints the newest major version of CUDA that the driver runs, or nothing without a driver.
driver_cuda_major() {
    local version
    version=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || return 0
    version=${version%%.*}
    echo $((version >= 580 ? 13 : version >= 525 ? 12 : 11))
}

# Whether the nvcc in the folder $1 works in the environment and is at most version $2.
toolkit_is_usable() {
    local folder=$1 newest_major=$2 major
    major=$(inside "$folder/nvcc" --version 2>/dev/null | sed -nE 's/.*release ([0-9]+).*/\1/p') &&
        ((major >= 12 && major <= newest_major)) &&
        echo '__global__ void probe(float *x) { *x = sqrtf(*x); }' >"$state/probe.cu" &&
        inside "$folder/nvcc" -fatbin -arch=sm_75 -o "$state/probe.fatbin" "$state/probe.cu" \
            >"$state/probe.log" 2>&1 &&
        inside "$folder/bin2c" "$state/probe.fatbin" >/dev/null 2>>"$state/probe.log"
}

# A toolkit that is spread over the host's /usr cannot be lent to the root.
share_toolkit() {
    [[ $1 == /usr/bin ]] || share "${1%/bin}"
}

# Sets $toolkit to the folder of an nvcc, or to nothing. $1 is the folder of the host's, if any.
choose_toolkit() {
    local major
    major=$(driver_cuda_major)
    toolkit=$1
    if [[ $toolkit ]]; then
        share_toolkit "$toolkit"
        toolkit_is_usable "$toolkit" "${major:-99}" && return
        say "$toolkit/nvcc does not suit this driver or this environment's compiler."
    fi
    install_toolkit "$major"
}

install_conda_toolkit() {
    [[ -d $1 ]] && return
    command -v micromamba >/dev/null ||
        die "Install micromamba, which fetches CUDA 12.9, or set STILLGRAIN_CUDA=12 for Debian's."
    say "Installing CUDA 12.9 in $1."
    rm -rf -- "$1.partial"
    logged "$state/setup.log" micromamba create --yes --always-copy --no-deps --prefix "$1.partial" \
        --override-channels --channel conda-forge "${toolkit_conda_packages[@]}"
    local target=$1.partial/targets/x86_64-linux
    ln -s ../../nvvm "$target"
    # glibc declares these four from 2.41 on, and the declarations must agree.
    sed -i -E 's/ (sin|cos)pif?\((double|float) x\)/& noexcept(true)/' "$target/include/crt/math_functions.h"
    mv -- "$1.partial" "$1"
}

# Sets $toolkit to the folder of an nvcc of the version $1, or for any other value to nothing.
install_toolkit() {
    local major=$1
    case $major in
    13)
        install_wheels "$cache/cuda-13" "$toolkit_wheels"
        toolkit=$cache/cuda-13/nvidia/cu13/bin
        ;;
    12)
        # NVIDIA's wheels for CUDA 12 have no nvcc.
        install_packages nvidia-cuda-toolkit
        toolkit=/usr/bin
        ;;
    12.9)
        install_conda_toolkit "$cache/cuda-12.9"
        toolkit=$cache/cuda-12.9/bin major=12
        ;;
    *)
        toolkit=
        return
        ;;
    esac
    toolkit_is_usable "$toolkit" "$major" ||
        die "The CUDA toolkit in $toolkit cannot compile. See $state/probe.log."
}

# Sets $toolkit, choosing again only when the driver or the host's nvcc has changed.
set_up_toolkit() {
    local nvcc host_toolkit='' machine record=$state/toolkit
    if nvcc=$(command -v nvcc); then
        host_toolkit=$(dirname -- "$(realpath -- "$nvcc")")
    fi
    machine="$host_toolkit $(driver_libraries | awk '/^libcuda\./ { print $2 }' | xargs -r realpath)"
    if [[ ${STILLGRAIN_CUDA:-} ]]; then
        [[ $STILLGRAIN_CUDA =~ ^(12|12\.9|13|none)$ ]] ||
            die "STILLGRAIN_CUDA is \"$STILLGRAIN_CUDA\". Choose from: 12, 12.9, 13, none."
        install_toolkit "$STILLGRAIN_CUDA"
    elif [[ -f $record && $(head -n 1 -- "$record") == "$machine" ]]; then
        toolkit=$(tail -n 1 -- "$record")
        share_toolkit "$toolkit"
    else
        choose_toolkit "$host_toolkit"
        printf '%s\n' "$machine" "$toolkit" >"$record"
    fi
    # CUDA makes this device on first use through a setuid helper, which cannot work in the root.
    if [[ -e /dev/nvidiactl && ! -e /dev/nvidia-uvm && $(driver_libraries) ]]; then
        nvidia-modprobe -u -c 0 || say "/dev/nvidia-uvm is missing, so CUDA may not start."
    fi
}
