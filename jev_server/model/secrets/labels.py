"""Secrets that stand beside their name: `DB_PASS=…`, `**Token:** …`, `--api-key …`, `the password for staging is …`.

The surer the name and the tighter the join, the less the value itself has to look like a secret. So `DB_PASS=word` is
masked, and `password: str` and `the token is expired` are not.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_letters, digits
from typing import Literal

from jev_server.model.secrets.randomness import PIECE, is_path, is_random
from jev_server.model.secrets.search import Span, near, places
from jev_server.model.text import Pattern, word_set

Sureness = Literal["password", "secret", "maybe"]

FOREIGN = (
    "密码",
    "密碼",
    "密钥",
    "令牌",
    "口令",
    "パスワード",
    "トークン",
    "비밀번호",
    "пароль",
    "contraseña",
    "senha",
)
KEYWORDS = ("pass", "pw", "secret", "token", "key", "cred", "auth", "salt", "login", "psk", "_pat", "pin")
TRIGGERS = (*KEYWORDS, *FOREIGN)
NAME = Pattern(r"[\w-]{0,80}+", re.ASCII)
NAME_CHARS = ascii_letters + digits + "_-"
FOREIGN_NAME = Pattern("|".join(FOREIGN))
PASSWORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "passe", "requirepass", "storepass", "keypass")
SECRETS = ("secret", "token", "credential", "credentials", "creds", "apikey", "authkey", "accesskey", "secretkey")
# These are ordinary words too, and name a secret only in a variable, or after a word that says whose it is.
SHORT = word_set("key auth pass pwd pw salt psk pat pin login")
FORM_LABELS = word_set("pass Pass pw Pw PW pin PIN")
HINTS = ("key", "login", "auth")
OWNERS = word_set(
    "access account admin api app auth client db deploy encryption licence license master private root secret service "
    "signing smtp subscription user"
)
# After these, the value is something about a secret.
ABOUT = word_set(
    "count dir endpoint env expiry fd field file header id label length limit name path prefix size stdin ttl type "
    "uri url"
)

CLOSE = r"(?:\\?['\"]|[*`\]]){0,4}"
FILLER = r"(?: (?:for|of|to|on|in|de|del|für)(?: [\w.@'-]{1,40}){1,4}?)?(?: \([^()\n]{1,40}\))?"
VERBS = r"is(?: now)?|was|are|to|as|es|ist|est|é"
JOIN = Pattern(
    rf"(?P<tight>=(?!=)|>)|{CLOSE}(?:(?:: ?\w{{1,20}})? {{0,20}}(?P<sign>:=|=>|=(?!=))"
    rf"|{FILLER}(?: {{0,9}}(?P<colon>[:：](?!:)|\|(?= [^|\n]{{1,200}} \|)|->|→)"
    rf"| (?P<verb>{VERBS}):? | ?(?P<is>[是为は]))"
    r"|(?P<comma>(?<=['\"]),)|(?<!['\"])(?P<space> |(?=\n)))",
)
OPEN = Pattern(r"[*_]{0,2}[ \t]{0,40}(?:(?P<below>\n\s{0,40})(?:```\w{0,10}\s{1,9})?)?(?:\*\*)?(?:[bru](?=['\"]))?")
# No value takes in a double quote or a backslash, so that text which holds JSON stays well formed.
QUOTED = Pattern(r"\\?\"([^\"\\\n]{3,300})\\?\"|'([^'\"\\\n]{3,300})'|[“‘「]([^”’」\"\\\n]{3,300})[”’」]")
BARE = Pattern(r"\\?[`'\"]?([!#-&(-\[\]-_a-~]{3,500})")
VALUE_END = Pattern(r"[;&](?=\w+=|&|$)|</|,\w+=|[.,;:|)}\]]*(?:\*\*)?$")
REFERENCE = Pattern(r"\$[{(A-Z_a-z]\w*(?:$|[})/:( ])|\$[{(]|[<{%(\[:,>=&-]|\W+$|x{3}|\s", 0)
CODE = Pattern(
    r"(?:none|null|nil|undefined|true|false|lambda|self|args|this|await|new|str|string|bytes|text|any|required|optional"
    r"|bool|boolean|number|\w*(?:password|secret|token|key|credential)s?|(?:u?int|base|sha|aes|ed|hs|rs|utf|oauth)-?\d+[a-z]{0,9})"
    r"(?![\w!@#%+-])|[\w.:]{1,60}!?[(\[<]|[a-z_]+(?:\.[a-z_]+)+$"
)
MIXED = Pattern(
    r"(?=.*[a-z])(?=.*(?:\d|[!@#$%^&*+].|!$))(?![a-z]+(?:[_-][a-z]+)+[_-]?\d{1,2}$|v?\d+(?:[.-]\d+)+|.*::).{6,}"
)
NEARBY = Pattern(
    r"(?<![\w/.#@-])(?<!commit )(?<!sha256:)(?<!ID[ =])(?<!ID: )[\w!@#$%^&*+-]{8,200}+(?![/(]|\.\w)", re.ASCII
)
HABITUAL = Pattern(r"[A-Z][a-z]{3,}[@#*]?\d{2,4}[!@#$%*]*|(?=.*[a-zA-Z])(?=.*\d).*\w[!$%^&]\w*", 0)
WORD_AND_NUMBER = Pattern(r"(?!python|ubuntu|postgres|windows|issue)[a-z]{5,}\d{2,4}")
LONG_HEX = Pattern(r"(?:[0-9a-f]-?){32,}")
REACH = 80


def find(text: str, lowered: str) -> Iterator[Span]:
    searched = -REACH
    for name, sureness in names_in(text, lowered):
        if span := _value(text, name, sureness):
            yield span
        elif abs(name.start() - searched) > REACH / 4 and (sureness != "maybe" or name[0].lower() in HINTS):
            searched = name.start()
            yield from _nearby(text, name, sureness)


def names_in(text: str, lowered: str) -> Iterator[tuple[re.Match[str], Sureness]]:
    done = 0
    for keyword in places(lowered, KEYWORDS):
        if keyword >= done:
            start = max(done, keyword - 60)
            start += len(text[start:keyword].rstrip(NAME_CHARS))
            name = NAME.compiled.match(text, start)
            assert name
            done = name.end()
            if text[start - 1 : start] not in ("/", "$") and (sureness := _sureness(name[0])):
                yield name, sureness
    if not text.isascii() or "senha" in text:
        yield from ((name, "password") for name in near(FOREIGN_NAME, text, places(text.lower(), FOREIGN)))


def looks_made_up(word: str) -> bool:
    """It is no word of a language, and no path, number or piece of code."""
    return not (is_path(word) or CODE.match(word)) and bool(MIXED.fullmatch(word) or is_random(word, 12))


@lru_cache(maxsize=1024)
def _sureness(name: str) -> Sureness | None:
    parts = [piece.lower() for piece in PIECE.compiled.findall(name)]
    if parts[:1] == ["test"] and not name.isupper():
        return None
    for index in reversed(range(len(parts))):
        if parts[index].endswith((*PASSWORDS, *SECRETS)) or parts[index] in SHORT:
            return None if ABOUT.intersection(parts[index + 1 :]) or name == "PWD" else _of_part(name, parts, index)
    return None


def _of_part(name: str, parts: list[str], index: int) -> Sureness:
    part = parts[index]
    owned = index > 0 and (name.isupper() or parts[index - 1] in OWNERS or name.endswith("_pass"))
    if part in SHORT and part not in ("key", "pass", "pwd") and index < len(parts) - 1:
        return "maybe"
    if part.endswith(PASSWORDS) or part == "pwd" or (owned and part in ("pass", "pw", "pin")):
        return "password"
    return "secret" if part not in SHORT or (owned and part != "login") else "maybe"


def _value(text: str, name: re.Match[str], sureness: Sureness) -> Span | None:
    if not (join := JOIN.compiled.match(text, name.end())):
        return None
    gap = OPEN.compiled.match(text, join.end())
    assert gap
    kind = _kind(text, name, join.lastgroup or "")
    quoted = QUOTED.compiled.match(text, gap.end())
    start, end = quoted.span(quoted.lastindex or 0) if quoted else _bare_value(text, gap.end())
    value = text[start:end]
    if len(value) < 4 or REFERENCE.match(value) or (kind == "tight" and gap[0].isspace()):
        return None
    if sureness == "maybe" and _is_form_field(text, name, kind):
        sureness = "password"
    if kind == "comma" and quoted and name[0].isupper() and sureness != "maybe":
        return None if value.isupper() else (start, end)  # As in `setenv("DB_PASS", "…")`, and not in a list of names.
    return (start, end) if _is_secret(text, (start, end), kind, sureness, bool(quoted), bool(gap["below"])) else None


def _is_secret(text: str, span: Span, kind: str, sureness: Sureness, is_quoted: bool, is_below: bool) -> bool:
    start, end = span
    value = text[start:end]
    if sureness == "maybe":
        return kind != "space" and _gives_itself_away(value)
    if is_below or kind in ("space", "comma"):
        return looks_made_up(value) and set(" :/=").isdisjoint(text[start : end + 1])
    return is_quoted or _is_bare_secret(text, value, end, kind, sureness)


def _bare_value(text: str, start: int) -> Span:
    if not (bare := BARE.compiled.match(text, start)):
        return start, start
    ending = VALUE_END.search(bare[1])
    return bare.start(1), bare.start(1) + (ending.start() if ending else len(bare[1]))


def _is_form_field(text: str, name: re.Match[str], kind: str) -> bool:
    before = text[max(0, name.start() - 9) : name.start()].rstrip(" *-")[-1:]
    return name[0] in FORM_LABELS and kind in ("colon", "tight") and before in ("", "\n", '"', "'", "&", ",")


def _kind(text: str, name: re.Match[str], join: str) -> str:
    """A space joins as tightly as `=` after an option, and in `set NAME value`."""
    before = text[max(0, name.start() - 40) : name.start()].split()[-2:]
    sets = bool({"set", "setx", "setenv", "ENV"}.intersection(before)) and not name[0].isalpha()
    return "tight" if join == "space" and (name[0].startswith("-") or sets) else join


def _is_bare_secret(text: str, value: str, end: int, kind: str, sureness: Sureness) -> bool:
    if CODE.match(value) or (is_path(value) and "/" in value and not is_random(value.strip("/"), 16)):
        return False
    if value.isdigit():
        return sureness == "password" and text[end : end + 1] not in (",", "}")  # Not a number in JSON.
    alone = not text[end : end + 200].partition("\n")[0].strip(" `*|\r")
    plain = sureness == "password" and ((alone and kind in ("colon", "sign")) or text[end : end + 1] == "`")
    return kind == "tight" or plain or looks_made_up(value)


def _nearby(text: str, name: re.Match[str], sureness: Sureness) -> Iterator[Span]:
    """In a sentence, the secret may be anywhere around its name."""
    for word in NEARBY.compiled.finditer(text, max(0, name.start() - REACH), name.end() + REACH + 200):
        distance = max(word.start() - name.end(), name.start() - word.end())
        if not 0 < distance <= REACH:
            continue
        close = distance < REACH / 2
        if (
            close
            and (sureness == "password" or name[0].lower() in ("auth", "login"))
            and WORD_AND_NUMBER.fullmatch(word[0])
        ):
            yield word.span()
        if _gives_itself_away(word[0]) and (not LONG_HEX.fullmatch(word[0]) or (close and word.start() > name.end())):
            yield word.span()


@lru_cache(maxsize=1024)
def _gives_itself_away(word: str) -> bool:
    return bool(HABITUAL.fullmatch(word) or is_random(word, 12) or LONG_HEX.fullmatch(word))
