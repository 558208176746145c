"""The names of many files in little room: about four characters each.

A first prompt must not read or store 20,000 untracked files, and yet a later change has to show whether a file was
there before. So only a checksum of each name is kept. A new name that shares one is taken for someone else's file,
which errs towards keeping it.
"""

import base64
import struct
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise


def checksum(name: str) -> int:
    return zlib.crc32(name.encode("utf-8", "surrogatepass"))


def pack(checksums: Iterable[int]) -> str:
    """Sorted, the gaps between them are small, and compress."""
    gaps = [later - earlier for earlier, later in pairwise([0, *sorted(checksums)])]
    return base64.b64encode(zlib.compress(struct.pack(f"<{len(gaps)}I", *gaps), 1)).decode() if gaps else ""


@lru_cache(maxsize=8)
def unpack(names: str) -> frozenset[int]:
    data = zlib.decompress(base64.b64decode(names)) if names else b""
    return frozenset(accumulate(struct.unpack(f"<{len(data) // 4}I", data)))
