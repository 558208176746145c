"""What the commands share for writing to a terminal.

Text from users, agents and files goes through `plain` or `one_line`. The console reads no markup, so build styled
output from `rich.text.Text`.
"""

import json
import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from jev_server.model.text import shortened

if TYPE_CHECKING:  # Rich is slow to load, and many commands print plain text or JSON.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

# Control characters can move the cursor or retitle the window, and the direction marks can reorder what is shown.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: str) -> str:
    """The text with its control characters spelled out. Newlines and tabs stay."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, most: int = 200) -> str:
    return shortened(plain(" ".join(text.split())), most)


def labelled(rows: Iterable[tuple[str, "Text"]]) -> "Table":
    """Two columns. A label that repeats is shown once."""
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    previous = None
    for label, text in rows:
        table.add_row(Text("" if label == previous else label), text)
        previous = label
    return table


def ago(moment: float) -> str:
    seconds = time.time() - moment
    return next((f"{int(seconds // size)} {unit} ago" for unit, size in UNITS if seconds >= size), "just now")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
