"""Secrets are masked before anything is stored or sent."""

import re
from typing import Any

from jev_server.model.text import Pattern, printable

MASK = "[redacted]"

# A token's first characters, and what follows them.
TOKENS = {
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ whsec_ gsk_ dop_v1_ shpat_ shpss_ dckr_pat_ lin_api_ sbp_": r"\w{16}",
    "sk_live_ sk_test_ rk_live_ rk_test_": r"[A-Za-z0-9]{16}",
    "sk- xai- pplx- tvly-": r"(?=[\w-]{0,60}\d)(?:[\w-]{0,30}?[A-Za-z0-9]{16}|(?=[a-z\d-]{0,20}[A-Z])[\w-]{30})",
    "glpat- glrt- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- pypi-Ag GOCSPX- AGE-SECRET-KEY- ya29. hvs.": r"[\w-]{16}",
    "npm_ hf_ r8_ AIza": r"[A-Za-z0-9]{30}|(?<=AIza)[\w-]{30}",
    "AKIA ASIA": r"[A-Z0-9]{16}",
    "SG.": r"[\w-]{20,30}\.[\w-]{20}",
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.",
}
NAME = (
    r"(?:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|account|private|secret|auth)[_ -]?key"
    r"|(?-i:_KEY|_PASS|_PWD|_AUTH|;Pwd)|密码|密钥|令牌)(?-i:(?:(?<=[A-Z])_(?:BASE|PROD|DEV|LIVE|TEST|\d))?)"
)
NAMES = ("passw", "passp", "_pass", "secret", "token", "key", "credential", "pwd", "_auth", "密码", "密钥", "令牌")
WORD_START = r"(?:(?<![\w-])|(?<=\\n))"  # Also after an escaped line end.
QUOTE = r"\\?['\"]"
# No value takes in a quote or a backslash, so that text which holds JSON stays well formed.
QUOTED = r"(?<=['\"])(?![\s$<{,:)\]}])[^'\"\\\n]{4,200}(?=\\?['\"])"
WORD = r"[^\s'\"\\`$<{-][^\s'\"\\`]{2,}"
VALUE = r"[^\s'\"\\`$,;&()<{=>:，。][^\s'\"\\`,;&()，。]{3,}"
CODE = rf"(?:none|null|true|false|lambda|self|args|this)\b|[a-z_.]{{0,40}}{NAME}(?![\w!@#%+-])|[\w.]{{1,60}}[(\[]"

# Each row has words that must be in the lower-cased text, which are far quicker to look for than its pattern.
# The pattern's first group leads up to the secret, and is kept.
SECRETS = [
    (("private key",), Pattern(r"()-----BEGIN [A-Z ]{0,20}PRIVATE KEY[\s\S]*?(?:END [A-Z ]{0,40}-----|\Z)")),
    *(
        (
            tuple(starts.lower().split()),
            Pattern(rf"(){WORD_START}(?:{starts.replace(' ', '|').replace('.', '[.]')})(?:{rest})[\w-]*", re.ASCII),
        )
        for starts, rest in TOKENS.items()
    ),
    ((":aa",), Pattern(r"(\d{8}:)AA[\w-]{30,}", 0)),  # Telegram.
    (("bearer ",), Pattern(r"(bearer {1,9})(?=[\w.~+/=-]{20}|[\w.~+/=-]{0,20}\d)[\w.~+/=-]{8,}")),
    (
        ("authorization",),
        Pattern(
            rf"(authorization(?:{QUOTE})?: ?(?:{QUOTE})?(?:(?:basic|token|bearer|apikey) |(?=[a-z]{{0,40}}\d)))"
            r"[\w.~+/=-]{8,}"
        ),
    ),
    (("cookie",), Pattern(r"(cookie: ?)[\w.-]{1,60}=[^\s;'\"\\]+(?:; ?[\w.-]{1,60}=[^\s;'\"\\]+)*")),
    (("://",), Pattern(r"(://[^\s/:@'\"]{0,100}:|://(?=\w{20,200}@))[^\s/'\"\\]{1,200}(?=@)")),
    (
        ("hooks.slack", "/api/webhooks/"),
        Pattern(r"(hooks\.slack\.com/services/|discord\w{0,3}\.com/api/webhooks/)[\w/-]+"),
    ),
    (("sig=", "signature=", "key="), Pattern(r"([?&](?:sig|key|x-(?:amz|goog)-signature)=)[\w%+/=-]{16,}")),
    (("curl ",), Pattern(r"( (?:-u|--user)[ =]['\"]?[^\s:]{1,100}:)(?!\d{1,5}\s)" + WORD)),
    (
        ("mysql", "mariadb", "mongo", "sshpass", " login ", "redis-cli"),
        Pattern(
            r"((?:(?:mysql|mariadb)[^\n|;&]{0,100}? -p|redis-cli[^\n|;&]{0,100}? -a |sshpass -p ?"
            rf"|(?:mongo|(?:docker|podman|az|oc|cf|registry) login)[^\n|;&]{{0,100}}? -p ?(?!\d+:))(?:{QUOTE})?)"
            rf"(?:{QUOTED}|{WORD})",
            0,
        ),
    ),
    (
        ("--pass", "-password", "-token", "-secret", "-api-key", "_secret_access_key ", "_authtoken "),
        Pattern(
            r"((?:--(?:[a-z][a-z-]{0,20})?(?:password|passphrase|token|secret|api-key)[ =]"
            rf"|set \S{{0,60}}(?:_secret_access_key|_authToken) )(?:{QUOTE})?)(?:{QUOTED}|{WORD})"
        ),
    ),
    (("identified by", "password '"), Pattern(rf"((?:identified by|(?:with|login|encrypted) password) '){QUOTED}")),
    (
        ("auth", "_key"),
        Pattern(rf"((?:auth|_key)(?:{QUOTE})? ?[:=] ?(?:{QUOTE})?)(?=[a-z+/]{{0,30}}\d)[a-z0-9+/=]{{16,}}"),
    ),
    (
        NAMES,
        Pattern(rf"({NAME}(?:{QUOTE})?\]?(?: {{0,9}}(?:[:：=]|:=|=>) {{0,9}}| is |是|为){QUOTE})(?:{QUOTED}|{VALUE})"),
    ),
    # Without quotes, only a shell's `NAME=value`, or a value that is no word, tells a secret from code and prose.
    (
        NAMES,
        Pattern(rf"({NAME}(?:=|(?: {{0,9}}[:：=] {{0,9}}| is |是|为)(?=[a-z_./-]{{0,60}}[\d!@#%+])))(?!{CODE}){VALUE}"),
    ),
]


def may_hold_secret(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for words, _ in SECRETS for word in words)


def redact(text: str) -> str:
    lowered = text.lower()
    for words, pattern in SECRETS:
        for word in words:
            if word in lowered:
                text = pattern.sub(_mask, text)
                break
    return text


def _mask(found: re.Match[str]) -> str:
    """Text is often redacted twice, and the second time changes nothing."""
    return found[0] if found[0].startswith(MASK[:-1], len(found[1])) else found[1] + MASK


def redact_json(data: Any) -> Any:
    if isinstance(data, str):
        return redact(data)
    if isinstance(data, dict):
        return {key: redact_json(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [redact_json(item) for item in data]
    return data


def clip(text: str, most: int) -> str:
    """One line of at most `most` characters. It is redacted first: half a secret matches no pattern."""
    line = printable(redact(text[: most * 2 + 200]))
    return line if len(line) <= most and len(text) <= most * 2 + 200 else line[: most - 1] + "…"
