"""Timing and printing that the benchmarks share."""

import statistics
import time


def milliseconds(action):
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def race(rounds, *actions):
    """The median milliseconds of each action. They take turns, so that a busy machine slows them alike."""
    times = [[milliseconds(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def row(*cells):
    shown = (
        f"{cell:,.{2 if cell < 10 else 1 if cell < 100 else 0}f}" if isinstance(cell, float) else cell for cell in cells
    )
    print("| " + " | ".join(shown) + " |", flush=True)


def table(*headings):
    print()
    row(*headings)
    print("|" + "---|" * len(headings))
