"""An answer as the sentences that the agent says in its own voice."""

import re

from jev_server.model.text import Pattern, any_of

HEAD_CHARS, TAIL_CHARS = 12_000, 8000
MAX_SENTENCE_CHARS = 600

FENCED = Pattern(
    r"^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|\Z)|<think(?:ing)?>[\s\S]*?(?:</think(?:ing)?>|\Z)", re.MULTILINE
)
QUOTED = Pattern(
    r"\"[^\"\n]{0,200} [^\"\n]{0,200}\"|[“「][^”」\n]{1,200}[”」]|(?<!\w)'[^'\n]{0,80} [^'\n]{0,80}'(?!\w)"
)
BULLET = Pattern(r"^(?:[-*+•]|\d{1,3}[.)]|#{1,6})\s+")
BOUNDARY = Pattern(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|(?<=[。！？])")
# The lines under such a lead-in are steps for someone to take, not things that happened.
PROSPECT = any_of(
    r"to (?:test|verify|run|use|check|confirm)|how to|usage|you (?:can|should|may)|recommend|suggest",
    r"next steps?|todo|test plan|plan\b|expected|acceptance|remaining|before(?: the fix)?:?$",
    r"下一步|建议|待办|计划|验收",
)


def split_sentences(text: str) -> list[str]:
    if len(text) > HEAD_CHARS + TAIL_CHARS:
        text = f"{text[:HEAD_CHARS]}\n\n{text[-TAIL_CHARS:]}"
    sentences = []
    prospect = False
    for raw in FENCED.sub("", text.replace("’", "'")).splitlines():
        raw = raw.strip()
        if not raw or raw.startswith(">"):
            continue
        item = bool(BULLET.match(raw)) and not raw.startswith("#")
        line = QUOTED.sub("“”", BULLET.sub("", raw).replace("**", ""))
        if line.startswith("|"):
            line = ": ".join(cell.strip() for cell in line.strip("|").split("|"))
        if not item:
            prospect = bool(PROSPECT.match(line)) and (line.endswith((":", "：")) or raw.startswith(("#", "**")))
        elif (prospect and "?" not in line) or line.startswith("[ ]"):
            continue
        sentences += [part[:MAX_SENTENCE_CHARS] for part in BOUNDARY.split(line) if part]
    return sentences
