"""A password of ordinary words, which only its sentence gives away: "the password is swordfish".

The same place also holds what is said about a password: "the password is wrong". So the word has to end its clause,
and must not be one that describes. A password that is such a word gets through, and a rare adjective is masked.
"""

from collections.abc import Iterator

from jev_server.model.secrets.search import Span, near, places
from jev_server.model.text import Pattern, word_set

NAME = r"(?:pass(?:word|phrase|code|wd)|pwd?)"
VALUE = r"([^\W_][\w-]{3,40})"
CLAUSE_END = r"(?=[.,;!)](?:\s|$)| *(?:\n|$)| (?:and|so|but|then|if|for|on|to|btw|now|[-—(])(?: |$))"
ACCOUNT = r"(?:user(?:name)?|log ?in|sign ?in|account|as)(?: is)?:? [\w.@-]{2,60}"
WHOSE = r"(?:the|my|our|its|your)(?: [\w-]{1,20}){0,2}"
WHAT_FOR = r"(?: (?:for|of|on|to)(?: [\w.@'-]{1,40}){1,4}?)?"
KNOWN_ACCOUNT = r"(?:admin|root|[\w.-]{1,40}@[\w.-]{1,40})"
NAMES = ("password", "passphrase", "passcode", "passwd", "pw ", "pwd ", "pw:", "pwd:", "pw'", "pwd'")
SIGN_INS = ("credentials", "creds", "login ", "login:", "log in", "sign in")
TRIGGERS = (*NAMES, *SIGN_INS)
WORDINGS = (
    rf"{NAME}(?:{WHAT_FOR} is(?: (?:now|still|just))?:?|'s) {VALUE}",
    rf"(?:(?:re)?set|changed?) {WHOSE} {NAME}{WHAT_FOR} to {VALUE}",
    rf"(?:use|try|enter|type) {VALUE} as (?:{WHOSE} )?{NAME}",
    rf"{ACCOUNT}(?:,|,? (?:and|with|using|/)) (?:the )?{NAME}:? {VALUE}",
    rf"user(?:name)? (?!and |or )[\w.@-]{{2,60}} {NAME} {VALUE}",
    rf"(?:use|try|enter|type) the {NAME} {VALUE}",
    rf"(?:^|(?<=[.,;] )|(?<=\n)){VALUE} is {WHOSE} {NAME}",
    rf"(?:{WHOSE}|sudo|root|admin|db|database) {NAME}{WHAT_FOR}: {VALUE}",
    rf"passphrase{WHAT_FOR}(?: is:?|:) ((?:[a-z]{{3,12}} ){{2,7}}?[a-z]{{3,12}})",
)
# Each pattern comes after the texts of which it needs one.
PLACES = (
    (NAMES, Pattern(rf"\b(?:{'|'.join(WORDINGS)}){CLAUSE_END}")),
    (
        SIGN_INS,
        Pattern(rf"(?:cred\w+|log ?in|sign in)(?: (?:are|is|with|as)|:) {KNOWN_ACCOUNT} ?/ ?{VALUE}{CLAUSE_END}"),
    ),
)
DESCRIBING_END = Pattern(r"(?:[^e]ed|ing|ly|[ai]ble|ous|ive|less|ful|ent|ant|ic|al|ary|ory|tion|sion|ment|ity|where)$")
DESCRIBES = word_set(
    "above absent again alone also anything argon2 argument ascii auth back bad base64 bcrypt below binary blank bogus "
    "both broken bytes change check chosen clear cleartext column common complex correct default done down dummy easy "
    "either else email empty enough entry error everything expiry fake false field fine first flow form forgotten "
    "found from gone good given hard hash hashes have held here hidden important incorrect input insecure instead into "
    "invalid just kept known label last later leak left like link login long longer lost lowercase made match matches "
    "mine mismatch more must name never next none not nothing null number numeric obsolete okay once only option other "
    "ours over page parameter plain plaintext policy private prompt public random read ready really reset right rules "
    "safe same screen scrypt secret secure seen sent short shorter should shown simple some something stale still "
    "stolen string strong stronger such support sure taken text than that their them then there these they this those "
    "toggle token true unicode unique unknown unsafe unset update uppercase valid value variable very weak weird were "
    "manager generator store file "
    "what when which will with without work works written wrong your yours the and for are was too has its all any"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    for needed, pattern in PLACES:
        for found in near(pattern, text, places(lowered, needed)):
            if found.lastindex and not describes(found[found.lastindex].lower()):
                yield found.span(found.lastindex)


def describes(value: str) -> bool:
    words = value.replace("-", " ").split()
    if len(words) > 2 and " " in value:  # One such word may be chance, as in "correct horse battery staple".
        return 2 * sum(map(describes, words)) >= len(words) or words[0] in ("not", "the", "too", "only")
    return "_" in value or words[-1] in DESCRIBES or bool(DESCRIBING_END.search(value))
