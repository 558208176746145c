"""A report for a pull request.

Every name and command is a code span on a line of a list, where Markdown reads no markup, HTML, link or mention. There
is no table, since a table reads `|` even inside a span.
"""

import re

from jev_server.model.secrets import clip
from jev_server.report.model import Report
from jev_server.report.outline import DISCLAIMER, HEADLINES, Row, scope, sections

MOST_ROWS = 8
MOST_NAMES = 6


def as_markdown(report: Report) -> str:
    mark, headline = HEADLINES[report.state]
    branch = f"{code(report.branch)}, " if report.branch else ""
    blocks = [f"### {mark} jev-server: {headline}", f"{report.reason} For {branch}{scope(report)}."]
    for heading, rows in sections(report):
        rest = [f"- and {len(rows) - MOST_ROWS} more"] if len(rows) > MOST_ROWS else []
        blocks.append("\n".join((f"**{heading}**", *map(_item, rows[:MOST_ROWS]), *rest)))
    return "\n\n".join((*blocks, f"_{' '.join((*report.notes, DISCLAIMER))}_")) + "\n"


def code(text: str) -> str:
    """A span ends at a row of backticks as long as its own, so its own is the longest."""
    line = clip(text, 120) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if len(fence) > 1 else f"`{line}`"


def _item(row: Row) -> str:
    rest = f" and {len(row.quoted) - MOST_NAMES} more" if len(row.quoted) > MOST_NAMES else ""
    return f"- {row.mark} {row.label}: {', '.join(map(code, row.quoted[:MOST_NAMES]))}{rest}"
