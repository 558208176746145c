"""Secrets that are known by their shape: a vendor's prefix, a key's armour, a place in a URL or a header."""

import re
from collections.abc import Collection, Iterator

from jev_server.model.secrets.search import Span as Span
from jev_server.model.secrets.search import near, places
from jev_server.model.text import Pattern

MASK = "[redacted]"

# A token's first characters, and what follows them.
TOKENS = {
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ whsec_ gsk_ dop_v1_ shpat_ shpss_ dckr_pat_ lin_api_ sbp_": r"\w{16}",
    "sk_live_ sk_test_ rk_live_ rk_test_": r"[A-Za-z0-9]{16}",
    "sk- xai- pplx- tvly-": r"(?=[\w-]{0,60}\d)(?:[\w-]{0,30}?[A-Za-z0-9]{16}|(?=[a-z\d-]{0,20}[A-Z])[\w-]{30})",
    "glpat- glrt- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- pypi-Ag GOCSPX- AGE-SECRET-KEY- ya29. hvs.": r"[\w-]{16}",
    "npm_ hf_ r8_ AIza": r"[A-Za-z0-9]{30}|(?<=AIza)[\w-]{30}",
    "AKIA ASIA": r"[A-Z0-9]{16}",
    "dapi key- rubygems_ sntryu_ PMAK-": r"[a-f0-9]{24}",
    "SG.": r"[\w-]{20,30}\.[\w-]{20}",
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.",
}
WORD_START = r"(?:(?<![\w-])|(?<=\\n))"  # Also after an escaped line end.
QUOTE = r"\\?['\"]"

PRIVATE_KEY = Pattern(r'-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?:[^"\\]|\\.)*?(?:END [A-Z ]{0,40}-----|(?=")|\Z)')

# Each row has words that must be in the lower-cased text, which are far quicker to look for than its pattern.
# The pattern's group is the secret. None takes in a double quote, so that text which holds JSON stays well formed.
SHAPES = [
    *(
        (
            tuple(starts.lower().split()),
            Pattern(rf"{WORD_START}((?:{starts.replace(' ', '|').replace('.', '[.]')})(?:{rest})[\w-]*)", re.ASCII),
        )
        for starts, rest in TOKENS.items()
    ),
    ((":aa",), Pattern(r"\d{8}:(AA[\w-]{30,})", 0)),  # Telegram.
    (("bearer ",), Pattern(r"bearer {1,9}(?=[\w.~+/=-]{20}|[\w.~+/=-]{0,20}\d)([\w.~+/=-]{8,})")),
    (
        ("authorization",),
        Pattern(
            rf"authorization(?:{QUOTE})? ?[:=] ?(?:{QUOTE})?(?:(?:basic|token|bearer|apikey|bot) |(?=[a-z]{{0,40}}\d))"
            r"([\w.~+/=-]{8,})"
        ),
    ),
    (("cookie",), Pattern(r"cookie: ?([\w.-]{1,60}=[^\s;'\"\\]+(?:; ?[\w.-]{1,60}=[^\s;'\"\\]+)*)")),
    (("://",), Pattern(r"://(?:[^\s/:'\"]{0,100}:(?!\d{1,5}[/?])|(?=\w{20,200}@))([^\s'\"\\]{1,200})(?=@[\w\[$-])")),
    (("@tcp(",), Pattern(r"\w:([^\s'\"\\:]{3,200})@tcp\(")),
    (
        ("hook", "/trigger/"),
        Pattern(
            r"https://(?=[\w./-]{0,100}(?:hook|/trigger/))[\w.-]{1,100}/(?:\w{1,20}/){1,2}((?=[\w/@-]*\d)[\w/@-]{20,})"
        ),
    ),
    (("sig=", "signature=", "code="), Pattern(r"[?&](?:sig|code|(?:x-amz-|x-goog-)?signature)=([\w%+/=-]{16,})")),
    (
        ("identified ", "password"),
        Pattern(r"(?:identified (?:with \w{1,40} )?by |password ?(?:for \S{1,80} = |\(| ))'([^'\"\\\n$]{3,200})'"),
    ),
]
OUR_WORD = Pattern(r"[a-z/.-]+")
TRIGGERS = ("private key", *(word for words, _ in SHAPES for word in words))


def find(text: str, lowered: str) -> Iterator[Span]:
    present = set(filter(lowered.__contains__, TRIGGERS))
    if "private key" in present:
        yield from (found.span() for found in PRIVATE_KEY.finditer(text))
    for words, pattern in SHAPES if present else ():
        if not present.isdisjoint(words):
            matches = near(pattern, text, places(lowered, present.intersection(words)))
            yield from (found.span(1) for found in matches if not found[1].startswith(("$", "{", "<")))


def find_known(text: str, known: Collection[str]) -> Iterator[Span]:
    """Not inside a path, where it would be a coincidence, and not in place of a stored word of ours."""
    if OUR_WORD.fullmatch(text):
        return
    for secret in filter(text.__contains__, known):
        yield from (found.span() for found in re.finditer(rf"(?<![/_.]){re.escape(secret)}(?![\w/]|\.\w)", text))
