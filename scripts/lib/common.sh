# shellcheck shell=bash
# shellcheck disable=SC2034  # Not every script uses every variable.
# Places and messages that every script needs.

repo=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/../..")
cache=$(realpath -m -- "${XDG_CACHE_HOME:-$HOME/.cache}/stillgrain")
PATH=$PATH:/usr/sbin:/sbin

say() {
    printf 'stillgrain: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# Runs a command with its output in a log, whose end is shown if it fails.
logged() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 </dev/null && return
    tail -n 40 -- "$log" >&2
    die "That step failed. The whole log is $log; running the command again resumes."
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || die "Set-up needs sudo to install packages."
        sudo --preserve-env=http_proxy,https_proxy,no_proxy "$@"
    fi
}
