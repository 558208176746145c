"""The five-part task template: its text, and reading it from a message."""

from jev_server.model.text import Pattern
from jev_server.model.words import Template

BLANK_TEMPLATES = {
    "en": """\
Context: <the larger task, who it is for, and what it should achieve>
Request: <one clear action, and any command that has to pass>
Output format: <the shape of the result, what it must hold, how long it may be>
Constraints: <what must be left alone or not done>
Pause policy: Keep going and report at the end. Stop only for a step that is irreversible or externally visible, \
a change of scope, or something that only I know.
""",
    "zh": """\
背景：<所属的大任务、为谁而做、要达到什么结果>
请求：<一个明确的动作，以及必须通过的命令>
输出格式：<结果的结构、必须包含的内容、长度上限>
约束：<哪些东西要保持原样，哪些事不能做>
暂停策略：一直做到完成再汇报。只在遇到不可逆或对外可见的操作、范围变化，或只有我知道的信息时停下来。
""",
}

NAMES = {
    "context": "context|background|背景|上下文",
    "request": "request|task|请求|任务|需求",
    "output_format": "output format|output|输出格式|输出",
    "constraints": "constraints?|约束条件|约束|限制",
    "pause_policy": "pause policy|checkpoint|暂停策略",
}
LABEL = Pattern(
    r" {0,3}(?:[-*] |(?P<heading>#{1,6}) ?)?(?:\d[.)、] ?)?(?P<bold>\*\*|__|【)?(?:"
    + "|".join(f"(?P<{part}>{names})" for part, names in NAMES.items())
    + r")(?: ?[(（][^()（）]{1,20}[)）])?(?:\*\*|__|】)? ?(?:(?P<colon>[:：])(?:\*\*|__)?|\s*$|(?<=】))"
)


def part_label(line: str) -> tuple[str, str] | None:
    """The part that a line opens, and the rest of the line."""
    label = LABEL.match(line)
    if not label or not (label["heading"] or label["bold"] or label["colon"]):
        return None
    return next(part for part in NAMES if label[part]), line[label.end() :].strip()


def read_template(text: str) -> Template | None:
    """One label is no template. Nor are two without a request, which any bug report may have."""
    parts: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.split("\n"):
        if label := part_label(line):
            lines = parts.setdefault(label[0], [])
        lines.append(label[1] if label else line)
    if len(parts) < (2 if "request" in parts else 3):
        return None
    return Template(**{part: "\n".join(lines).strip() for part, lines in parts.items()})
