"""Secrets that nothing names: a word that no person would have made up as a name.

A name in code falls into long pieces at its capitals and digits, and a generated key into short ones. Plain
hexadecimal and UUIDs are not judged here, since they are mostly commits, digests and ids.
"""

import re
from collections.abc import Iterator

from jev_server.model.secrets.search import Span
from jev_server.model.text import Pattern

LONG = 20
# It has a digit or a capital after its first letter, which spares the look at most words.
WORD = Pattern(r"(?<![\w+/.~@!#$%^&*-])(?=.[a-z_/.!@#$%^&*+~-]*+[A-Z\d])[\w+/.~@!#$%^&*-]{8,}+(?:==?(?!\w))?", re.ASCII)
PIECE = Pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", 0)
SPEAKABLE = Pattern(r"(?=.*[aeiouy])(?!.*[^aeiouy]{4})(?!.*(?:q[^ul]|[jvwxz][^aeiouyhnpt]|[^aeiounbd]j))[a-z]{3,}")
HEX = Pattern(r"(?<![a-z\d])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{7,})(?![a-z\d])")
FILE = Pattern(r"^[~.]{0,2}/|^\$|(?:^|/)[a-z-]{4,}/|%2[0F]|\w\.[a-z][a-z0-9]{0,9}(?:$|[/#])", 0)
# Ids that hosts, models and GitHub hand out, and digests in base 64.
PUBLIC = Pattern(
    r"(?:(?:srv)?toolu|call|ses|msg|prt|req|resp|fc)_|[A-Z]{1,5}_[kl]|sha\d+-|AAAA[BCE]|01[0-9A-Z]{24}$", 0
)
SIGNS = frozenset("!$%^&*@")
STRONG_PASSWORD = Pattern(
    r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*(?:\w[!$%^&]\w|\d!|[a-z][*@]\d{3,4}$|[a-zA-Z]@[a-zA-Z]|!$))[^/.]{8,64}", 0
)


def find(text: str) -> Iterator[Span]:
    for found in WORD.finditer(text):
        word = found[0].rstrip(".")
        is_strong = not SIGNS.isdisjoint(word) and STRONG_PASSWORD.fullmatch(word.strip("*"))
        if word[:1] != "/" and (is_strong or (len(word) >= LONG and is_random(word, LONG))):
            yield found.start(), found.start() + len(word)


def is_path(word: str) -> bool:
    return bool(FILE.search(word))


def is_random(word: str, shortest: int) -> bool:
    if len(word) < shortest or is_path(word) or PUBLIC.match(word):
        return False
    word = HEX.sub("", word[:200])
    pieces = PIECE.compiled.findall(word)
    size, parts = sum(map(len, pieces)), 1 + sum(map(word.count, "_-/."))
    if not shortest * 0.8 <= size <= len(pieces) * 3.6 or size < parts * 6:
        return False
    spoken = (piece for piece in pieces if SPEAKABLE.fullmatch(piece) or (len(piece) > 3 and piece.isdigit()))
    return sum(map(len, spoken)) < size * 0.5
