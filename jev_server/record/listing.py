"""The names of many files in little room: under four bytes each.

A first prompt must not read or store 20,000 untracked files, and yet a later change has to show whether a file was
there before. So only a checksum of each name is kept. Among that many, one new name in 3,000 shares one, and is taken
for someone else's file, which errs towards keeping it.

The checksums are sorted, and written as a character for their high bits wherever those change, and one for their low
bits. None is ASCII: the journal masks whatever looks like a key, as base64 does.
"""

import zlib
from array import array
from collections.abc import Iterable
from functools import lru_cache

BITS, LOW_BITS = 26, 14
FIRST_LOW = 0x4E00
FIRST_HIGH = FIRST_LOW + (1 << LOW_BITS)


def checksum(name: str) -> int:
    return checksums([name])[0]


def checksums(names: Iterable[str]) -> list[int]:
    crc32, dropped = zlib.crc32, 32 - BITS
    return [crc32(name.encode("utf-8", "surrogatepass")) >> dropped for name in names]


def pack(listed: Iterable[int]) -> str:
    codes, end, offset = array("H"), 1 << LOW_BITS, FIRST_LOW
    for each in sorted(listed):
        if each >= end:
            high = each >> LOW_BITS
            end, offset = high + 1 << LOW_BITS, FIRST_LOW - (high << LOW_BITS)
            codes.append(FIRST_HIGH + high)
        codes.append(each + offset)
    return codes.tobytes().decode("utf-16")  # With no mark of its own, that is in this machine's byte order.


@lru_cache(maxsize=8)
def unpack(names: str) -> frozenset[int]:
    listed, high = [], 0
    for code in map(ord, names):
        if code >= FIRST_HIGH:
            high = code - FIRST_HIGH << LOW_BITS
        else:
            listed.append(high + code - FIRST_LOW)
    return frozenset(listed)
