"""What the user reads while it runs."""

import textwrap
from contextlib import suppress

WIDTH = 110
NAME_WIDTH = 20


class Failure(Exception):
    """Its text is a whole explanation, so it is shown without a traceback."""


def say(text: str = "") -> None:
    """The cleanup must go on when the terminal has closed, or Ctrl-C has ended the other side of a pipe."""
    with suppress(OSError):
        print(text, flush=True)


def show(name: str, text: str) -> None:
    """Prints two columns, and wraps the second."""
    label = f"   {name:<{NAME_WIDTH - 1}} "
    say(textwrap.fill(text, WIDTH, initial_indent=label, subsequent_indent=" " * len(label)))
