"""Secrets among the arguments of a program that no row knows: `./login.sh admin hunter2`, `tool -u me -p hunter2`.

An account beside the word gives it away, or a script that is named for signing in. With neither, it gets through.
"""

from collections.abc import Iterator

from jev_server.model.secrets.labels import looks_made_up
from jev_server.model.secrets.randomness import is_path
from jev_server.model.secrets.search import Span, near, places
from jev_server.model.text import Pattern

VALUE = r"(?:'|\\?\")?([^\s'\"\\|;&<>`$(){}\[\]=-][^\s'\"\\|;&<>`(){}\[\]=]{4,99})(?:'|\\?\")?"
COMMAND_END = r"(?= *(?:$|[\n|;&>`)]|\d>| -))"
USER = r"(?:-[uU]|--user(?:name)?|--login|--email)[ =]?[A-Za-z'\"$][^\s|;&]{0,80}"
OPTIONS = r"(?: -[\w-]{1,30}(?: [^\s|;&-][^\s|;&]{0,80})?){0,4}?"
ACCOUNT = r"(?:admin|root|administrator|[\w.+-]{1,40}@[\w-]{1,40}\.[a-z.]{2,20})"
SIGNS_IN = r"(?:login|sign[-_]?in|auth|unlock|(?:set|reset|change)[-_]?password|(?:add|create)[-_]?user)"
RUNS = r"(?:\./|(?:python3?|node|bash|sh|ruby) )"
SCRIPT = rf"{RUNS}(?:[\w./-]{{0,80}}/)?{SIGNS_IN}(?:\.\w{{1,3}})?"
WORD = r"[A-Za-z][\w.@-]{0,60}"
SIGNING_WORDS = ("login", "signin ", "signin.", "sign-in", "sign_in", "auth ", "auth.", "password", "unlock")
ADDING_WORDS = ("duser", "euser", "d_user", "e_user", "d-user", "e-user")
BY_OPTION = (" -p ", " -u ", " --user ")
BY_ACCOUNT = (" admin", " root ", "@")
BY_NAME = (*SIGNING_WORDS, *ADDING_WORDS)
TRIGGERS = (*BY_OPTION, *BY_ACCOUNT, *BY_NAME)
# For the texts of which a line needs one: its patterns, and whether an ordinary word will do for each.
PLACES = {
    BY_OPTION: (
        (Pattern(rf" {USER}{OPTIONS} -[pP] {VALUE}(?!\S)", 0), True),
        (Pattern(rf" -[pP] {VALUE} {USER}", 0), False),
        (Pattern(rf" (?:-u|--user) {WORD}:{VALUE}(?!\S)", 0), False),
    ),
    BY_ACCOUNT: ((Pattern(rf"{RUNS}[\w./-]{{1,100}}(?: {WORD}){{0,2}} {ACCOUNT} {VALUE}{COMMAND_END}", 0), False),),
    BY_NAME: (
        (Pattern(rf"{SCRIPT} {ACCOUNT} {VALUE}{COMMAND_END}", 0), True),
        (Pattern(rf"(?:{SCRIPT}(?: {WORD})?| {SIGNS_IN} {WORD}) {VALUE}{COMMAND_END}", 0), False),
    ),
}
# What `-p` also stands for: a port, a platform, a log's priority.
NO_SECRET = Pattern(r"[\d.:,/-]+(?:tcp|udp)?|.*[/*].*|warning|notice|debug|alert|emerg|error")


def find(text: str, lowered: str) -> Iterator[Span]:
    for needed, rows in PLACES.items():
        starts = places(lowered, needed)
        for pattern, may_be_plain in rows if starts else ():
            for found in near(pattern, text, starts):
                value = found[1]
                if not (NO_SECRET.fullmatch(value) or is_path(value)) and (may_be_plain or looks_made_up(value)):
                    yield found.span(1)
