"""A plan that the user approved as Markdown, in the wire's terms."""

from collections.abc import Iterator

from jev_server.model import wire
from jev_server.model.text import Pattern

HEADING = Pattern(r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?$")
ITEM = Pattern(r"(?:[-*+]|\d+[.)]) +(?:\[[ x]\] +)?(.+)")
CRITERIA_HEADING = Pattern(r"acceptance|criteria|definition of done|done when|验收|完成标准")
MOST_CRITERIA = 20


def read_plan(text: str) -> wire.Plan:
    """Only what the plan itself calls criteria is taken. Its steps are a means, and its paths are prose."""
    lines = list(_under_headings(text))
    items = [item[1] for heading, line in lines if CRITERIA_HEADING.search(heading) and (item := ITEM.match(line))]
    criteria = tuple(wire.Criterion(f"c{number}", item) for number, item in enumerate(items[:MOST_CRITERIA], 1))
    title = next((line.strip("# *") for line in text.splitlines() if line.strip()), "")
    return wire.Plan(title, criteria)


def _under_headings(text: str) -> Iterator[tuple[str, str]]:
    heading, fenced = "", False
    for line in map(str.rstrip, text.splitlines()):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif not fenced and (match := HEADING.match(line)):
            heading = match[1] or match[2]
        else:
            yield heading, f"`{line.strip()}`" if fenced else line
