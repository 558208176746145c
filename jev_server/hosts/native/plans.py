"""A plan that the user approved as Markdown, in the wire's terms."""

from collections.abc import Iterator

from jev_server.model import wire
from jev_server.model.text import Pattern
from jev_server.programs.runners import classify
from jev_server.shell.reader import read_line

HEADING = Pattern(r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?$")
ITEM = Pattern(r"(?:[-*+]|\d+[.)]) +(?:\[[ x]\] +)?(.+)")
CRITERIA_HEADING = Pattern(r"acceptance|criteria|definition of done|done when|验收|完成标准")
CHECKS_HEADING = Pattern(r"verif|validat|test plan|testing|验证|测试")
HEDGE = Pattern(r"\b(?:optional(?:ly)?|if|unless|or|not|never|no|skip|manual(?:ly)?|fail\w*|e\.g)\b|n't|可选|如果|不")
CODE = Pattern(r"`([^`]{1,200})`")
PLACEHOLDER = Pattern(r"<\w|(?<!/)\.\.\.|…|--watch")
MOST_CRITERIA = 20
MOST_CHECKS = 5


def read_plan(text: str) -> wire.Plan:
    """Only what the plan calls criteria or verification is taken. Its steps are a means, and its paths are prose."""
    lines = list(_under_headings(text))
    items = [item[1] for heading, line in lines if CRITERIA_HEADING.search(heading) and (item := ITEM.match(line))]
    criteria = tuple(wire.Criterion(f"c{number}", item) for number, item in enumerate(items[:MOST_CRITERIA], 1))
    title = next((line.strip("# *") for line in text.splitlines() if line.strip()), "")
    verifying = (line for heading, line in lines if CHECKS_HEADING.search(heading) or CRITERIA_HEADING.search(heading))
    firm = (line for line in verifying if not HEDGE.search(CODE.sub("", line)))
    checks = dict.fromkeys(code[1] for line in firm for code in CODE.finditer(line) if _is_check(code[1]))
    return wire.Plan(title, criteria, tuple(checks)[:MOST_CHECKS])


def _is_check(code: str) -> bool:
    """A script is left out: in a plan it is as often a server to start or a file's name."""
    checks = () if PLACEHOLDER.search(code) else map(classify, read_line(code, "/", "/"))
    return any(check and check.kind != "script" for check in checks)


def _under_headings(text: str) -> Iterator[tuple[str, str]]:
    heading, fenced = "", False
    for line in map(str.rstrip, text.splitlines()):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif not fenced and (match := HEADING.match(line)):
            heading = match[1] or match[2]
        else:
            yield heading, f"`{line.strip()}`" if fenced else line
