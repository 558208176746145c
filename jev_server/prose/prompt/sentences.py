"""Cuts sealed text into sentences, each with the mood that its heading or list lends it."""

from collections.abc import Iterator
from typing import Literal

from attrs import frozen

from jev_server.model.text import Pattern, any_of
from jev_server.prose.prompt.pasted import BULLET, HEADING
from jev_server.prose.prompt.template import part_label

Frame = Literal["plain", "forbidden", "ask-first", "pause-policy", "checks", "description"]

LONGEST = 600  # Longer sentences are data. Skipping them also bounds the work of every later pattern.

# The heading of a list, and what it makes of the items. The first match wins.
FRAMES: tuple[tuple[Frame, Pattern], ...] = (
    (
        "ask-first",
        any_of(
            r"(?:(?:always|please|stop and) )*(?:ask|check with|confirm with|pause)(?: me)?(?: first)?"
            r"(?: before| for)?",
            r"(?:needs?|requires?) (?:my )?(?:approval|confirmation|permission)",
            r"(?:以下|下列).{0,8}(?:先问我|先确认|需要我?确认)",
        ),
    ),
    (
        "forbidden",
        any_of(
            r"(?:strictly )?(?:forbidden|prohibited|not allowed|disallowed|banned|off[- ]limits)(?: actions| files)?",
            r"(?:please |you )?(?:do not|don['’]?ts?|never|must not|may not)(?: do)?(?: any of)?"
            r"(?: the following| these)?",
            r"(?:things|what) (?:not to do|to avoid|you must not do)|avoid",
            r"(?:禁止|严禁|不要|不允许|不得)(?:事项|操作|做)?",
        ),
    ),
    (
        "checks",
        any_of(
            r"(?:required )?checks|verif(?:y|ication)(?: with| commands?| steps)?|acceptance(?: criteria)?|done when",
            r"definition of done|success criteria|.{0,40}\b(?:must|ha(?:ve|s) to|needs? to|should)(?: all)? pass",
            r"(?:make sure|ensure) .{0,30}pass(?:es)?|before (?:you )?finish(?:ing)?,? run",
            r"验收(?:标准|条件)?|验证(?:命令|方式)?|.{0,12}必须通过",
        ),
    ),
    (
        "description",
        any_of(
            r"(?!(?:you|we|i)\b)(?:[\w'’`./\U000f0000-\U000fffff-]+ ){1,8}(?:should|must|will|shall|needs? to|has to)"
            r"(?: not| never| do)?(?: the following| this)?",
            r".*\b(?:script|tool|function|workflow|pipeline|command|job|hook|bot|program|cli)\b.{0,40}\b"
            r"(?:that|which|to)",
            r".*\b(?:what I did|I (?:did|ran|tried)(?: this| the following)?)",
            r"(?:add|write|create|implement|build) an? .{0,40}"
            r"(?:action|workflow|pipeline|script|command|job|hook|target)",
            r"usage|examples?|features|options|out of scope|(?:if|when) (?!done|finished|you).*",
            r".{0,30}(?:脚本|工具|函数|程序|流水线)(?:应该|需要|要|必须).{0,8}",
        ),
    ),
)
# "Do not modify:" or "Only edit these files:" lends its own words to each item.
OPEN_LEAD = Pattern(
    r"((?:please |you )?(?:do not|don['’]t|never|must not|only|may only) (?:modify|edit|touch|change|delete|run))"
    r"(?: (?:any of )?(?:these|the following)(?: files| paths| folders| directories| commands)?)?"
    r"|((?:不要|禁止|只能?)(?:修改|改动|删除|改|动))(?:以下|下列|这些)?(?:文件|目录)?"
)
LABELLED = Pattern(r"([^:：]{1,120})[:：](?:\*\*)?(?:\s|$|(?<=：))")
MARKER = Pattern(r"\s*(?:#{1,6} |(?:[-*+•]|\d{1,3}[.)]) +(?:\[[ xX]\] )?|\d{1,3}、)?")
END = Pattern(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<! \.)(?:\*\*)?\s+|(?<=[。！？])")
RUNS_ON = Pattern(r"(?:,|\b(?:the|a|an|to|or|and|not|any|of|in|that|should|must|will|never|don['’]t))$")


@frozen
class Sentence:
    text: str
    frame: Frame = "plain"
    heading: str = ""
    """The words that set the frame."""
    lead: str = ""
    """Words of the heading that are read in front of the text."""


def sentences(text: str) -> Iterator[Sentence]:
    above = Sentence("")
    has_items = False
    for line in _unwrapped(text):
        is_item, body = bool(BULLET.match(line)), MARKER.compiled.sub("", line, count=1).strip()
        if not body:
            above = Sentence("") if has_items and above.frame != "pause-policy" else above
            continue
        if label := part_label(line):
            above, body, has_items = (
                Sentence("", "pause-policy" if label[0] == "pause_policy" else "plain"),
                label[1],
                False,
            )
        elif HEADING.match(line):
            above, has_items = _under(body), False
            if above.heading:
                continue
        elif not is_item and above.frame not in ("pause-policy", "checks"):
            above = Sentence("")
        has_items = has_items or is_item or above.frame == "checks"
        for piece in END.split(body):
            if not piece or len(piece) > LONGEST:
                continue
            own = above
            if (labelled := LABELLED.match(piece)) and (under := _under(labelled[1])).heading:
                own, piece = under, piece[labelled.end() :].strip()
                if not piece:
                    above, has_items = under, False
                    continue
            yield Sentence(piece, own.frame, own.heading, own.lead)


def _under(heading: str) -> Sentence:
    heading = heading[:200].strip("*_:： ")
    if lead := OPEN_LEAD.fullmatch(heading):
        return Sentence("", "plain", heading, lead[1] or lead[2])
    return next((Sentence("", frame, heading) for frame, names in FRAMES if names.fullmatch(heading)), Sentence(""))


def _unwrapped(text: str) -> Iterator[str]:
    """Joins lines that were only wrapped. A short line that is followed by another stands alone, as people type."""
    held: list[str] = []
    for line in text.split("\n"):
        last = held[-1].rstrip() if held else ""
        start = line.lstrip()
        wrapped = RUNS_ON.search(last[-12:]) or (len(last) > 60 and start[:1].islower())
        if not (wrapped and start) or BULLET.match(line) or HEADING.match(last) or part_label(line):
            yield " ".join(held)
            held = []
        held.append(start if held else line)
    yield " ".join(held)
