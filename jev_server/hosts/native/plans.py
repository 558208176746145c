"""A plan that the user approved as Markdown, in the wire's terms."""

from collections.abc import Iterator

from jev_server.model import wire
from jev_server.model.text import Pattern
from jev_server.programs.runners import classify
from jev_server.prose.language import Phrases
from jev_server.prose.markdown import Block, read_blocks
from jev_server.prose.tokens import Span
from jev_server.shell.reader import read_line

CRITERIA_HEADING = Phrases("plan.criteria-heading")
CHECKS_HEADING = Phrases("plan.checks-heading")
HEDGE = Phrases("plan.hedge")
PLACEHOLDER = Pattern(r"<\w|(?<!/)\.\.\.|…|--watch")
LONGEST_COMMAND = 200
MOST_CRITERIA = 20
MOST_CHECKS = 5


def read_plan(text: str) -> wire.Plan:
    """Only what the plan calls criteria or verification is taken. Its steps are a means, and its paths are prose."""
    blocks = [block for block in read_blocks(text) if block.kind != "heading"]
    headings = {heading: Span(heading) for heading in {block.heading for block in blocks}}
    of_criteria = {heading for heading, words in headings.items() if CRITERIA_HEADING.find(words)}
    verifying = of_criteria | {heading for heading, words in headings.items() if CHECKS_HEADING.find(words)}
    items = [block for block in blocks if block.heading in of_criteria and block.kind == "item" and block.depth == 1]
    criteria = (
        wire.Criterion(f"c{number}", " ".join(item.text.split()))
        for number, item in enumerate(items[:MOST_CRITERIA], 1)
    )
    title = next((line.strip("# *") for line in text.splitlines() if line.strip()), "")
    commands = (command for block in blocks if block.heading in verifying for command in _commands(block))
    checks = dict.fromkeys(filter(_is_check, commands))
    return wire.Plan(title, tuple(criteria), tuple(checks)[:MOST_CHECKS])


def _commands(block: Block) -> Iterator[str]:
    for line in block.text.splitlines():
        if block.kind in ("fence", "indented"):
            yield line.strip()
        elif not HEDGE.find(words := Span(line)):
            yield from words.of_kind("code")


def _is_check(code: str) -> bool:
    """A script is left out: in a plan it is as often a server to start or a file's name."""
    if len(code) > LONGEST_COMMAND or PLACEHOLDER.search(code):
        return False
    return any(check and check.kind != "script" for check in map(classify, read_line(code, "/", "/")))
