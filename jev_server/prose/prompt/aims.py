"""What a request is about, what it names, and which items it lists."""

import re
from collections.abc import Iterator

from jev_server.model.secrets import clip, redact
from jev_server.model.text import Pattern, any_of
from jev_server.model.words import Intent
from jev_server.prose.prompt import intents as old
from jev_server.prose.prompt.clauses import Clause
from jev_server.prose.prompt.grants import Wish
from jev_server.prose.prompt.literals import unseal
from jev_server.prose.prompt.scopes import as_path

ASKED = ("request", "permit", "wish")
CHECKS = r"(?:tests?|test_\w+|\w+_test|specs?|assert\w*|expect\w+|snapshots?|tolerance|threshold|lint\w*|warnings?)\b"
ROWS: tuple[tuple[Intent, tuple[str, ...], Pattern], ...] = (
    (
        "may-change-checks",
        ASKED,
        Pattern(
            r"\b(?:delete|remove|skip|disable|ignore|update|change|adjust|relax|loosen"
            r"|rewrite|correct|modify|edit|deselect|exclude|drop|replace|mark"
            rf"|comment|suppress|silence|lower|xfail|regenerate)(?: \S+){{0,4}}? \W*(?:tests?/)?{CHECKS}"
        ),
    ),
    (
        "may-change-checks",
        ("talk",),
        Pattern(rf"\b{CHECKS}.{{0,30}} (?:is|are) (?:wrong|outdated|incorrect|obsolete|stale)"),
    ),
    (
        "wants-red",
        ASKED,
        Pattern(
            r"\b(?:write|add|create)\b.{0,20}\b(?:(?:failing|red) test|tests? (?:that|which) (?:fail|reproduce))|\bred phase"
        ),
    ),
    ("wants-stub", (*ASKED, "talk"), old.WANTS_STUB),
    (
        "wants-debug-output",
        ASKED,
        Pattern(r"\b(?:add|put|insert)\b.{0,30}(?:debug|\blog(?:s|ging)?\b|\bprints?\b|console\.log)"),
    ),
    ("wants-a-say", (*ASKED, "ban"), old.WANTS_A_SAY),
    (
        "do-not-run",
        ("ban", "waive"),
        Pattern(
            r"^(?:run|execute) (?:it|them|(?:the|this|that) (?:\w+ )?"
            r"(?:script|program|migration)|\S+\.\w+)\b|^run$|^run 脚本"
        ),
    ),
)
TESTS_THEMSELVES = any_of(
    r"\b(?:I['’]ll|I will|let me|I can|I['’]m going to) (?:\w+ )?(?:test|try|verify|check it|run (?:it|the))",
    r"\bI (?:just )?(?:tested|tried|ran|see|saw|get|got|clicked|opened|noticed)\b",
    r"\bwhen I (?:click|open|run|try|press|type)",
    r"\bstill (?:not|does ?n|is ?n|broken|shows|the same)|\[Image\b|我(?:自己|来)(?:测|跑|试|验证)|我(?:试|测)了",
)
REMOTE = Pattern(
    r"(?<![a-z])(?:[PM]Rs?|pull.?requests?|merge requests?|CI|issues?|reviews?|reviewers?"
    r"|push\w*|remote|origin|upstream"
    r"|github|gitlab|gh|ship|release|rebase|merge)(?![a-z])|#\d+|推送|プッシュ|プルリク"
)
NAME = Pattern(r"://(?:[^\s/@]*@)?([\w.-]+)\S*|`([^`\n]{1,120})`|([\w.@~*/\\-]+)", re.ASCII)
IDENTIFIER = Pattern(r"\w*(?:[a-z][A-Z]|\w_\w)\w*", 0)
NUMBERED = Pattern(r"^ {0,3}\d{1,3}(?:[.)] |、) *(.+)", re.MULTILINE)
ENGLISH = Pattern(r"\b(?:the|and|to|it|is|this|that|of|for|with|you|please|fix|add|not|don't|in|on)\b")
FOREIGN = Pattern(r"\b(?:el|los|las|que|por|para|una|não|uma|les|des|est|pas|und|der|nicht|haz|la|le|y)\b")
SCRIPT = Pattern("[\u0370-\u1fff\u3040-\u30ff\uac00-\ud7af]")


def intents_of(own: str, found: list[Clause], wishes: list[Wish]) -> Iterator[Intent]:
    orders = any(wish.act in ("write", "delete", "run", "test") or wish.grants for wish in wishes)
    if orders:
        yield "orders-work"
    if old.FINDS_OUT.search(own) and not any(wish.act in ("write", "delete") for wish in wishes):
        yield "only-asks"
    for clause in found:
        text = unseal(f"{clause.verb} {clause.rest}".strip())
        for intent, moods, pattern in ROWS:
            if (
                clause.mood in moods
                and pattern.search(text)
                and not (intent == "wants-a-say" and old.WANTS_NO_SAY.search(own))
            ):
                yield intent
        if clause.mood == "pause":
            yield "wants-a-say"
    rows: dict[Intent, Pattern] = {
        "fix-failures": old.ABOUT_FAILURES,
        "tests-themselves": TESTS_THEMSELVES,
        "about-remote": REMOTE,
    }
    yield from (intent for intent, pattern in rows.items() if pattern.search(own))


def named_in(own: str) -> Iterator[str]:
    for host, code, word in (match.groups() for match in NAME.finditer(redact(own))):
        word = (word or "").rstrip(".").lstrip("@")
        if host or code or (len(word) < 120 and (as_path(word) or IDENTIFIER.fullmatch(word))):
            yield host or code or word


def items_of(own: str, said: list[str]) -> tuple[str, ...]:
    items = [match[1] for match in NUMBERED.finditer(own)] or [unseal(text) for text in said if len(text) > 3]
    return tuple(clip(item, 300) for item in items[:20])


def is_readable(own: str) -> bool:
    own = own[:2000]
    return len(SCRIPT.compiled.findall(own)) < 2 and len(FOREIGN.compiled.findall(own)) <= len(
        ENGLISH.compiled.findall(own)
    )
