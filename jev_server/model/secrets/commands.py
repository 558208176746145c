"""Secrets that only their place in a command gives away: `curl -su me:…`, `echo … | docker login --password-stdin`.

Commands also come inside prose and cut short, so they are cut into words here and not parsed. Long options such as
`--token` are names, and need no row.
"""

import re
from collections.abc import Iterator

from jev_server.model.secrets.search import Span, near, places
from jev_server.model.text import Pattern, word_set

# A program, with its subcommand where that matters, and the options whose value is a secret. After `:` in an option
# comes a user name first. `-p+` takes its value only when joined to it. `@N` is the Nth operand, and `@` the last.
OPTIONS = {
    "curl": "-u: -U: --user: --proxy-user: -b --cookie --oauth2-bearer",
    "http|https|xh": "-a: --auth:",
    "lftp|smbclient|rpcclient": "-u: -U: --user:",
    r"mysql(?!admin)\w*|mariadb[\w-]*|7z|7za|rar|unrar": "-p+",
    r"sshpass|mongo\w*|cqlsh|cypher-shell|twine upload|useradd|usermod|svn|ncftp\w*": "-p",
    "(?:docker|podman|buildah|skopeo|oras|crane auth|az|oc|cf|registry|argocd) login": "-p",
    "redis-cli|valkey-cli|keydb-cli": "-a --pass AUTH auth",
    "mysqladmin|nmcli|machine": "-p+ password",
    "ConvertTo-SecureString": "@1",
    "vault kv put": "value",
    r"sqlcmd|bcp|osql|zip|unzip|ipmitool|mosquitto_\w+": "-P",
    r"ldap\w+": "-w",
    "ssh-keygen": "-N -P",
    "openssl": "-k -K",
    r"security [\w-]+-(?:password|keychain)": "-w -p",
    "secret set": "-b --body --value @2",
    "create secret": "--from-literal=",
    "secretsmanager|ssm put-parameter": "--secret-string --value",
    "nuget push": "-k",
    "(?:vault|cargo|jfrog) login|authtoken|add-authtoken": "@1",
    "add_user|change_password|wpa_passphrase": "@2",
    r"htpasswd -\w*b\w*|mc alias set": "@",
}
PROGRAM_WORDS = word_set(
    "curl xh ftp bclient cclient sql maria 7z pass mongo cypher twine useradd usermod add_user svn login "
    "-cli bcp zip ipmi mosq ldap keygen openssl secur secret ssm nuget htoken alias cqlsh vault machine"
) | {"http ", "https ", "rar ", ".exe "}
PROGRAMS = Pattern(rf"(?<![\w.-])(?:{'|'.join(f'({program})' for program in OPTIONS)})(?:\.exe)?(?= )", 0)
ANY_PROGRAM = Pattern(rf"(?<![\w.-])(?:{'|'.join(OPTIONS)})(?:\.exe)?(?= )", 0)
"""The same without its groups, which make a search several times slower."""
ROWS = [options.split() for options in OPTIONS.values()]
# No word takes in a double quote or a backslash, so that text which holds JSON stays well formed.
WORD = r"(?:'[^'\"\\\n]*+'|\\?\"[^\"\\\n]*+\\?\"(?![\w\[{])|[^\s'\"\\|;&<>`])++"
NEXT_WORD = Pattern(rf"(?:[ \t]|\\\n)++({WORD})")
VALUE = Pattern(r"'([^'\"\\]+)|\\?\"([^\"\\]+)|([^'\"\\]+)")
READS_SECRET = (
    r"(?:--[\w-]{0,20}(?:stdin|with-token|passphrase-fd)|\bsudo (?:-\w+ ){0,3}-\w{0,3}S"
    r"|\b(?:(?:ch)?passwd|kinit|login|secrets? (?:put|set|create|versions add)|env add|pass insert|cryptsetup)\b)"
)
PRINTS = r"(?:echo|printf)(?: -\w+| ['\"]?%s(?:\\n)?['\"]?)*"
# Each pattern comes after the texts of which it needs one.
FED = (
    (("echo ", "printf "), Pattern(rf"{PRINTS} ({WORD}) ?\|[^|;&\n]{{0,200}}?{READS_SECRET}", 0)),
    (("<<",), Pattern(rf"{READS_SECRET}[^|;&\n<]{{0,200}}(?:<<< ?|<<-? ?['\"]?\w{{1,20}}['\"]?\n)({WORD})", 0)),
    ((" pass:",), Pattern(rf" pass:({WORD})", 0)),
    (("sqlplus",), Pattern(rf"sqlplus(?: -\w+)* \w+/({WORD})", 0)),
)
READER_WORDS = word_set("stdin token pass sudo kinit login secret cryptsetup sqlplus") | {"env add"}
TRIGGERS = PROGRAM_WORDS | READER_WORDS
MOST_WORDS = 60


def find(text: str, lowered: str) -> Iterator[Span]:
    if " " not in text:
        return
    read_to: dict[int, int] = {}
    for place in near(ANY_PROGRAM, text, places(lowered, PROGRAM_WORDS)):
        program = PROGRAMS.compiled.match(text, place.start()) or place
        row = (program.lastindex or 1) - 1
        if program.start() >= read_to.get(row, 0) and (words := list(_words(text, program.end()))):
            read_to[row] = words[-1].start(1)
            yield from _in_command(text, words, ROWS[row])
    for needed, pattern in FED if any(map(lowered.__contains__, READER_WORDS)) else ():
        for found in near(pattern, text, places(lowered, needed)):
            yield from _unquoted(text, *found.span(1))


def _words(text: str, start: int) -> Iterator[re.Match[str]]:
    for _ in range(MOST_WORDS):
        if not (word := NEXT_WORD.compiled.match(text, start)):
            return
        yield word
        start = word.end()


def _in_command(text: str, words: list[re.Match[str]], row: list[str]) -> Iterator[Span]:
    operands = [word for word in words if not word[1].startswith("-")]
    for entry in row:
        if entry.startswith("@"):
            chosen = operands[int(entry[1:]) - 1 :][:1] if entry[1:] else operands[-1:]
            # In prose, words go on after a command's name, and they are no operands.
            last = [word for word in chosen if word is operands[-1] and len(word[1]) > 5]
            yield from (span for word in last for span in _unquoted(text, *word.span(1)))
            continue
        for word, following in zip(words, [*words[1:], None], strict=False):
            if span := _option_value(entry, word, following):
                yield from _unquoted(text, *span, after={":": ":,%", "=": "="}.get(entry[-1], ""))


def _option_value(entry: str, word: re.Match[str], following: re.Match[str] | None) -> Span | None:
    option = entry.rstrip(":+=")
    if option[-1] not in word[1]:
        return None
    # A short option may end a cluster of flags, as in `-fsSu`.
    flags = "" if entry.endswith("+") else "[fsSLkviIqrn]{0,6}?"
    given = re.match(rf"-{flags}{option[1]}" if len(option) == 2 else rf"{option}(?:=|$)", word[1])
    if given and given.end() < len(word[1]):
        return word.start(1) + given.end(), word.end(1)
    return following.span(1) if given and following and not entry.endswith("+") else None


def _unquoted(text: str, start: int, end: int, after: str = "") -> Iterator[Span]:
    """`after` holds the signs that end a user's name, which is kept."""
    if after:
        start = min((at + 1 for sign in after if (at := text.find(sign, start, end)) >= 0), default=end)
    value = VALUE.compiled.match(text, start, end)
    found = value[value.lastindex or 0] if value else ""
    if value and len(found) > 2 and not re.fullmatch(r"\$[({A-Za-z_].*|-.*|\d{1,5}(?::\d+)?|\w+\.txt", found):
        yield value.span(value.lastindex or 0)
