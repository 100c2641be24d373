"""Tells bad input from bugs."""

import sys
from collections.abc import Callable


class InputError(Exception):
    """A file or an option that the user can mend."""


def run_command(main: Callable[[], None]) -> None:
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
