"""Secrets in a column that its header names: a Markdown table, CSV, or columns that are lined up.

The rows are the lines after the header that have as many cells. A header that is not on one line is missed.
"""

from collections.abc import Iterator

from jev_server.model.secrets.labels import REFERENCE, looks_made_up
from jev_server.model.secrets.search import Span, near, places
from jev_server.model.secrets.sentences import describes
from jev_server.model.text import Pattern

TRIGGERS = ("pass", "pw", "secret", "token", "api key", "api_key", "apikey")
PASSWORD = Pattern(r"(?:\w+[ _-])?(?:pass(?:word|wd|phrase|code)s?|pwd?)")
SECRET = Pattern(r"(?:\w+[ _-])?(?:secret|token|api[ _]?key|pass)")
# A line of short labels. Code has brackets or signs among its names.
HEADER = Pattern(r"(?m)^(?:[\w \t|│,;*`\"#/-]{5,300})\r?$", 0)
# The first of these that a header holds parts its cells. A space after a comma makes it prose or code.
CELLS = (
    (Pattern(r"[|│]"), Pattern(r"[^|│]+")),
    (Pattern(r"\S\t"), Pattern(r"(?:^|(?<=\t))[^\t]*")),
    (Pattern(r"\S,\S"), Pattern(r'(?:^|(?<=,))(?:"[^"]*"|[^,]*)')),
    (Pattern(r"\S;\S"), Pattern(r"(?:^|(?<=;))[^;]*")),
    (Pattern(r"\S  +\S"), Pattern(r"\S+(?: \S+)*")),
    (Pattern(r"^(?:user(?:name)?|login|email) \w+$"), Pattern(r"\S+")),
)
RULE = Pattern(r"[-=:+|│─┼├┤ \t]+")
WORDS_AND_NUMBER = Pattern(r"-*(?:[a-z]+[-_.])+\d{1,4}\b", 0)
DECORATION = ' \t*`"'
MOST_ROWS = 1000


def find(text: str, lowered: str) -> Iterator[Span]:
    read_to = 0
    for header in near(HEADER, text, places(lowered, TRIGGERS)) if "\n" in text else ():
        line = header[0].rstrip()
        cell = next((cell for sign, cell in CELLS if sign.search(line)), None)
        labels = [found[0].strip(DECORATION) for found in cell.finditer(line)] if cell else []
        columns = [index for index, label in enumerate(labels) if PASSWORD.fullmatch(label) or SECRET.fullmatch(label)]
        if not (cell and columns) or sum(label[:1].isalpha() for label in labels) < 2 or header.start() < read_to:
            continue
        for cells in _rows(text, header.end(), cell, len(labels)):
            read_to = cells[-1][1]
            yield from (span for index in columns for span in _secret_in(text, cells[index], labels[index]))


def _rows(text: str, end: int, cell: Pattern, width: int) -> Iterator[list[Span]]:
    for _ in range(MOST_ROWS):
        start = end + 1
        line = text[start : start + 1000].partition("\n")[0]
        end = start + len(line)
        cells = [(start + found.start(), start + found.end()) for found in cell.finditer(line.rstrip())]
        if not RULE.fullmatch(line.rstrip()):
            if len(cells) != width:
                return
            yield cells


def _secret_in(text: str, cell: Span, label: str) -> Iterator[Span]:
    written = text[cell[0] : cell[1]]
    value = written.strip(DECORATION)
    if len(value) < 4 or REFERENCE.match(value) or '"' in value or "\\" in value:
        return
    # A "token" may be a style's name, as in `text-gray-500`.
    is_made_up = looks_made_up(value) and not WORDS_AND_NUMBER.match(value)
    if is_made_up or (PASSWORD.fullmatch(label) and not describes(value.lower())):
        start = cell[0] + written.index(value)
        yield start, start + len(value)
