"""The names of many files in little room: under four bytes each.

A first prompt must not read or store 20,000 untracked files, and yet a later change has to show whether a file was
there before. So only a checksum of each name is kept. Among that many, one new name in 3,000 shares one, and is taken
for someone else's file, which errs towards keeping it.

The checksums are sorted, and written as a character for their high bits wherever those change, and one for their low
bits. None is ASCII: the journal masks whatever looks like a key, as base64 does.
"""

import zlib
from collections.abc import Iterable
from functools import lru_cache

BITS, LOW_BITS = 26, 14
FIRST_LOW = 0x4E00
FIRST_HIGH = FIRST_LOW + (1 << LOW_BITS)


def checksum(name: str) -> int:
    return zlib.crc32(name.encode("utf-8", "surrogatepass")) >> 32 - BITS


def pack(checksums: Iterable[int]) -> str:
    codes, high = [], 0
    for each in sorted(checksums):
        if each >> LOW_BITS != high:
            high = each >> LOW_BITS
            codes.append(FIRST_HIGH + high)
        codes.append(FIRST_LOW + each - (high << LOW_BITS))
    return "".join(map(chr, codes))


@lru_cache(maxsize=8)
def unpack(names: str) -> frozenset[int]:
    checksums, high = [], 0
    for code in map(ord, names):
        if code >= FIRST_HIGH:
            high = code - FIRST_HIGH << LOW_BITS
        else:
            checksums.append(high + code - FIRST_LOW)
    return frozenset(checksums)
