"""Messages and progress bars. They go to standard error, and bars appear only on a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")

# Markup is off because messages quote SMARTS and users' text, which are full of brackets.
console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    console.print(message)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    if not console.is_terminal:
        return items
    return track(items, description, total, console=console, transient=True)
