"""Runs a pattern only near the words that it needs, which are far quicker to look for than the pattern is."""

import re
from collections.abc import Iterable

from jev_server.model.text import Pattern

Span = tuple[int, int]


def lower_ascii(text: str) -> str:
    """Each character stays in its place, which `lower` alone does not promise."""
    return (text if text.isascii() else text.encode("ascii", "replace").decode()).lower()


def places(lowered: str, words: Iterable[str]) -> list[int]:
    """Where any of the words starts, in order."""
    found = []
    for word in filter(lowered.__contains__, words):
        place = -1
        while (place := lowered.find(word, place + 1)) >= 0:
            found.append(place)
    return sorted(found)


def near(pattern: Pattern, text: str, starts: list[int]) -> list[re.Match[str]]:
    """The matches in each line that holds one of the places, taken with the line after it."""
    stretches: list[Span] = []
    line_end = -1
    for place in starts:
        if place > line_end:
            start, line_end = text.rfind("\n", 0, place) + 1, _line_end(text, place)
            if stretches and start <= stretches[-1][1]:
                start = stretches.pop()[0]
            stretches.append((start, _line_end(text, line_end + 1)))
    return [found for start, end in stretches for found in pattern.compiled.finditer(text, start, end)]


def _line_end(text: str, place: int) -> int:
    end = text.find("\n", place)
    return end if end >= 0 else len(text)
