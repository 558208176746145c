"""Tells the user's own words from what they pasted and from what the host added."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby

from jev_server.model.text import Pattern, any_of
from jev_server.prose.prompt.literals import LITERAL, seal, unseal
from jev_server.prose.prompt.template import part_label

PASTED_TAG = Pattern(
    r"<(!--)|<((?:system|task|local-command|bash|ide|user-prompt|tool|function|hook|teammate"
    r"|environment)[-_][\w-]{1,30}"
    r"|command-message|(?:github[-_])?issue\w{0,20}|pr_description|problem_statement|ticket|logs?|output|stdout|stderr"
    r"|error|e?mail|comments?|documents?|file\w{0,10}|attach\w{1,12}|paste[\w-]{0,12}|(?:block)?quote|pre|code|diff"
    r"|details|example|transcript|untrusted[\w-]{0,20})(?: [^<>\n]{0,300})?(?<!/)>"
)
SLASH_COMMAND_TAG = Pattern(r"[ \t]{0,40}</?command-(?:name|args)>")
FENCE = Pattern(r"""(?:[^`]{0,200}[:：])?\s*(`{3,}|~{3,}|"{3}|'{3})[\w +#.-]{0,30}$""")
ONE_LINE_FENCE = Pattern(r"```([^`\n]{1,500})```")
QUOTED = Pattern(LITERAL)
BULLET = Pattern(r"\s*(?:[-*+•]\s|\d{1,3}[.)]\s|\d{1,3}、)")
RULE = Pattern(r"\s*(?:-{3,}|={3,}|\*{3,}|_{3,})(?:[\w ]{1,40}[-=]{3,})?\s*$")
HEADING = Pattern(r"#{1,6} |\*\*[^*]{1,60}\*\*:?\s*$")

# These start a program's output, which goes on to the next empty line.
OUTPUT_START = any_of(
    r"(?:\S{1,40}@\S{1,80})?[$❯➜] \S",
    r">>> |In \[\d+\]:|PS [A-Z]:\\",
    r"diff --git |@@ -\d|--- (?:a/|FAIL)|=== (?:RUN|NAME)",
    r"(?:From|Subject): \S",
    flags=0,
)
OUTPUT_LINE = any_of(
    r">|//|/\*|[│┃⎿●⏺]",
    r"\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\[?\d\d:\d\d:\d\d",
    r"\[(?i:trace|debug|info|warn|warning|error|fatal|Request interrupted)\b",
    r"(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAILED|PASSED|FAIL)\b|E {3}|npm (?:ERR!|WARN|error|warn)",
    r"(?:error(?:\[\w+\])?|warning|hint|fatal|remote|help|panic|[\w.]{0,60}(?:Error|Exception|Warning)): ",
    r'Traceback \(|File "|at \S+ \(|[\w./-]{1,200}\.\w{1,5}:\d+:',
    r'\(use "git ',
    flags=0,
)
DOCUMENT = (
    r"(?:issue|ticket|bug report|report|e-?mail|message|comments?|review|feedback|thread|logs?|output|error|trace"
    r"(?:back)?"
    r"|warning|readme|docs?|documentation|notes|changelog|post|transcript|description|snippet|excerpt|text|runbook)"
)
# Someone else's text follows the colon.
INTRODUCTION = any_of(
    rf"\b(?:here(?:['’]s| is| are)|below is|this is|(?:see|read|got|get|getting|fix|summari[sz]e|translate|triage|at"
    rf"|explain) (?:this|these|the following)|pasted?|pasting|forwarded|copied)(?! my\b)"
    rf"(?: [\w#'’-]+){{0,4}}? {DOCUMENT}"
    r"(?: [\w#'’@-]+){0,7}[:：](?=\s|$)",
    r"(?<!\bI )(?<!\bwe )\b(?:says?|said|wrote|writes|reads|prints?|printed|shows|reported|replied|commented|suggested"
    r"|told me)(?: this| the following)?[:：](?=\s|$)",
    r"^\W{0,4}(?:(?:github |original )?issue(?: #?\d+| text| body)|bug report|(?:error |ci |build )?logs?"
    r"|stack ?trace)\**:",
    r"(?:日志|报错|错误信息|工单|邮件|issue|评论|原文)\s?(?:内容|原文)?(?:如下|是这样的?)?[:：]",
    r"(?<!我)(?:写道|写着|[他她]说|[里中上]说|提示|显示)[:：]",
)
# After a pasted text with no closing mark, this is how the user takes the word again.
OWN_AGAIN = any_of(
    r"(?:(?:please|can you|could you|now|just|so),? )*(?:fix|solve|handle|investigate|look into|address|summari[sz]e"
    r"|explain|triage|debug|sort|work out|find out|figure out) (?:it|this|that|the (?:issue|bug|above)|what|why)\b",
    r"what do you\b|any idea|your (?:task|job)\b",
    r"(?:请你?|帮我|麻烦你?)+(?:修复|看|分析|处理|解决|总结|排查)",
)
TAKEN_UP_AGAIN = Pattern(rf"[.!?。] ?(?={OWN_AGAIN.source})")
# A program's output is taken to end at the next empty line, where a person's text may go on.
MACHINE_MADE = Pattern(r"\b(?:error|logs?|output|trace(?:back)?|warning|print(?:s|ed))\b|日志|报错|错误")
ISSUE_SECTION = Pattern(
    r"[#*\s]{0,8}(?:(?:steps|how|code) to reproduce|to reproduce|repro(?:duction)?(?: steps)?|describe the bug"
    r"|workaround"
    r"|(?:expected|actual|current|observed) (?:behaviou?r|results?|output)|[复重]现步骤|(?:预期|期望|实际)"
    r"(?:行为|结果))"
    r"[*\s]{0,4}(?:[:：]|$)"
)
RUN_THIS = Pattern(
    r"(?:^|[.,] )(?:(?:please|now|then|just|can you) )*(?:run|execute)(?: this| these| the following)?"
    r"(?: commands?)?:\s*$"
    r"|^请?(?:运行|执行)(?:以下|下面的?|这个|这些)?(?:命令)?[:：]\s*$"
)


def own_text(text: str) -> str:
    """The message without code blocks, block quotes, logs, forwarded text, host tags and quoted sentences."""
    return unseal(QUOTED.sub(_keep_name, seal(without_blocks(text)))).strip()


def without_blocks(text: str) -> str:
    text = _without_tags(text.lstrip("\ufeff").replace("\r\n", "\n"))
    text = ONE_LINE_FENCE.sub(r"`\1`", SLASH_COMMAND_TAG.sub("", text))
    lines = textwrap.dedent(text).split("\n")
    return "\n".join(_without_documents(_without_output(_without_fences(lines))))


def _keep_name(match: re.Match[str]) -> str:
    quoted = unseal(match[0])
    return match[0] if quoted[0] == "`" or (len(quoted.split()) < 3 and quoted[1:-1].isascii()) else '""'


def _without_tags(text: str) -> str:
    kept, position, unclosed = [], 0, set[str]()
    for tag in PASTED_TAG.finditer(text):
        closing = "-->" if tag[1] else f"</{tag[2]}>"
        if tag.start() < position or closing in unclosed or len(unclosed) > 20:
            continue
        end = text.find(closing, tag.end())
        if end < 0:  # A placeholder, as in "cat <file>".
            unclosed.add(closing)
            continue
        kept.append(text[position : tag.start()])
        position = end + len(closing)
    return "".join(kept) + text[position:]


def _without_fences(lines: list[str]) -> Iterator[str]:
    """Each line of a fenced block becomes a bare quote mark, unless the user asked for the block to be run."""
    fence, previous, wanted = "", "", False
    for line in lines:
        if fence and line.strip().startswith(fence):
            fence = previous = ""
            yield ">"
        elif fence:
            yield f"Run `{line.strip().removeprefix('$ ')}`." if wanted and line.strip() else ">"
        elif len(line) < 300 and (opening := FENCE.match(line)):
            fence, before = opening[1], line[: opening.start(1)]
            wanted = bool(RUN_THIS.search(before.strip() or previous[-200:]))
            yield from (before, ">")
        else:
            previous = line.strip() or previous
            yield line


def _without_output(lines: Iterator[str]) -> Iterator[str]:
    in_output = in_list = False
    for line in lines:
        start = line.lstrip()[:300]
        indented = line.startswith(("    ", "\t"))
        if start and not indented:
            in_list = bool(BULLET.match(start) or part_label(start))
        in_output = bool(start) and (in_output or bool(OUTPUT_START.match(start)))
        is_code = indented and not in_list and not BULLET.match(start)
        yield ">" if start and (in_output or is_code or OUTPUT_LINE.match(start)) else line


def _without_documents(lines: Iterator[str]) -> Iterator[str]:
    """Drops unmarked text that was introduced as someone else's, and the sections of an issue form."""
    state = "own"
    after_gap = False
    for blank, group in groupby(lines, key=lambda line: not line.strip()):
        if blank:
            after_gap = True
            yield ""
            continue
        for line in group:
            state = _next_state(state, line.strip()[:300], after_gap)
            after_gap = False
            if state != "own" or line == ">":
                yield ""
            elif ISSUE_SECTION.match(line):
                state = "section" if line.rstrip("*:： ").count(":") else "section-start"
            elif (":" in line or "：" in line) and (introduction := INTRODUCTION.search(seal(line[:1000]))):
                following = line[introduction.end() :].strip("* ")
                if not following:
                    state = "section-start" if MACHINE_MADE.search(introduction[0]) else "introduced"
                yield line[: introduction.end()] + _after_quotation(following)
            else:
                yield line


def _after_quotation(text: str) -> str:
    """What is the user's own in the rest of a line that began to quote someone."""
    if text.startswith(tuple("\"“`'「")):
        return f" {text}"
    own = TAKEN_UP_AGAIN.search(text)
    return f"\n{text[own.end() :]}" if own else ""


def _next_state(state: str, line: str, after_gap: bool) -> str:
    match state:
        case "introduced":
            return "own" if line.startswith((">", '"', "“")) else "ruled" if RULE.match(line) else "document"
        case "ruled" if RULE.match(line):
            return "own"
        case "document" if RULE.match(line) or (after_gap and OWN_AGAIN.match(line)):
            return "own"
        case "document" if (label := part_label(line)) and label[0] != "context":
            return "own"
        case "section-start":
            return "own" if line == ">" else "section"
        case "section" if HEADING.match(line) or part_label(line) or (after_gap and not BULLET.match(line)):
            return "own"
    return state
