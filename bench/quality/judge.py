"""Denoises hard pictures and public test sets through the plug-in, and prints each figure beside
its limit. The exit status is 1 if a limit is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from darkroom import Darkroom, through_engine, through_gimp
from kinds import KINDS
from promises import PROMISES
from retouched import RETOUCHED
from sets import SETS

GROUPS = {
    "kinds": {trial.__name__: trial for trial in KINDS},
    "promises": {trial.__name__.replace("_", "-"): trial for trial in PROMISES},
    "retouched": {trial.__name__.replace("_", "-"): trial for trial in RETOUCHED},
    "sets": SETS,
}
TRIALS = {name: trial for group in GROUPS.values() for name, trial in group.items()}


def choose(words: str) -> list[str]:
    names = [name for word in words.split(",") for name in GROUPS.get(word, [word])]
    if unknown := [name for name in names if name not in TRIALS]:
        raise argparse.ArgumentTypeError(f"there is no trial {unknown[0]}")
    return names


def parse_arguments() -> argparse.Namespace:
    listing = " ".join(f"{name}: {', '.join(group)}." for name, group in GROUPS.items())
    parser = argparse.ArgumentParser("bench/quality/run", description=__doc__, epilog=listing)
    add = parser.add_argument
    add("data", type=Path, help="the folder of test sets that docs/performance.md describes")
    add("--method", default="adaptive")
    add("--quality", default="balanced")
    add("--device", default="auto")
    add("--only", type=choose, default=list(TRIALS), help="trials or groups, with commas between")
    add("--every", type=int, default=1, metavar="N", help="take every Nth picture of a set")
    add("--photo", default="126007", help="the picture of cbsd68 that gets the simulated noise")
    add("--keep", type=Path, metavar="FOLDER", help="leave GIMP's inputs and results there")
    add("--library", type=Path, help="call this libstillgrain-bench.so, and not GIMP")
    add("--command", type=Path, default="stillgrain", help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    settings = {key: getattr(arguments, key) for key in ("method", "quality", "device")}
    room = Darkroom(arguments.data, arguments.photo, arguments.every, settings)
    verdicts = {name: TRIALS[name](room) for name in arguments.only}
    with tempfile.TemporaryDirectory() as scratch:
        room.develop(
            through_engine(arguments.library)
            if arguments.library
            else through_gimp(arguments.command, arguments.keep or Path(scratch))
        )
    passed = {}
    for name, verdict in verdicts.items():
        figures = list(verdict())
        passed[name] = all(figure.passes for figure in figures)
        for figure in figures:
            print(f"{name:11}{figure}")
    for group in "kinds", "promises":
        if tried := [passed[name] for name in GROUPS[group] if name in passed]:
            print(f"{sum(tried)} of {len(tried)} {group} pass.")
    return int(not all(passed.values()))


if __name__ == "__main__":
    sys.exit(main())
