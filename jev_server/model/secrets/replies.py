"""The user's reply when the agent has asked for a secret. Nothing in such a reply need say what it is.

A question about a secret ("Should I rotate the token?") is no request for one, and its reply has to stay readable.
"""

from collections.abc import Iterator

from jev_server.model.secrets.labels import looks_made_up, names_in
from jev_server.model.secrets.search import Span, lower_ascii
from jev_server.model.text import Pattern, word_set

SENTENCE = Pattern(r"(?:[^.!?？。\n]|\.\w)+[?？]?")
ADDRESSES = Pattern(r"[?？]|:\W*$|\bplease\b|\byou\b|请|ください")
WANTS = Pattern(
    r"^\W*(?:what(?:'s| is| are)?|which)\b|\b(?:provide|paste|enter|give|send|share|supply|tell me|needs?|requires?)\b"
    r"|^[\w ]{0,30}:$|提供|输入|是什么|多少|教えて|入力"
)
# What follows the name shows that the secret itself is meant, and not its length or its store.
MEANT = Pattern(
    r"[`*'\"]*(?: ?[^\w\s]|$|[^ -~]| (?:for|of|to|so|from|on|in|should|shall|do|you|here|that|and|or|is)\b)"
)
CODES = Pattern(r"\b(?:key|pin|otp|(?:2fa|verification|one-time) code)\b")
WORD = Pattern(r"[`'\"]?([!#-&(-\[\]-_a-~]{4,})")
LEAD = Pattern(r"\s*(?:(?:sure|ok|okay|yes)\W+)?(?:(?:it is|it's|its|that's|try|use|here)\W+(?=\S+\s*$))?")
# A reply with one of these is a sentence or a choice, and not itself the secret.
TALK = word_set(
    "a abort again ahead and ask cancel commit continue default deploy do don't done dunno empty env fix go i in is it "
    "it's later leave merge no none nope not ok okay please proceed push retry run same skip stop sure test tests "
    "thanks that the there this to try use wait what why with yeah yep yes you"
)
MOST_WORDS = 6
MOST_CHARS = 2000


def asks_for_secret(question: str) -> bool:
    ending = [found[0].strip() for found in SENTENCE.finditer(question[-600:])][-3:]
    return any(map(ADDRESSES.search, ending)) and any(WANTS.search(each) and _names_one(each) for each in ending)


def in_reply(reply: str) -> Iterator[Span]:
    lead = LEAD.match(reply)
    rest = reply[lead.end() if lead else 0 :].rstrip()
    words = [word.strip(".,!") for word in rest[:MOST_CHARS].lower().split()]
    if 0 < len(words) <= MOST_WORDS and not TALK.intersection(words) and rest.isascii() and rest[0] not in "/$~.":
        yield len(reply.rstrip()) - len(rest), len(reply.rstrip())
    for found in WORD.finditer(reply[:MOST_CHARS]):
        word = found[1].rstrip(".,;)")
        if looks_made_up(word) or word.isdigit():
            yield found.start(1), found.start(1) + len(word)


def _names_one(sentence: str) -> bool:
    names = [name for name, sureness in names_in(sentence, lower_ascii(sentence)) if sureness != "maybe"]
    names += CODES.finditer(sentence)
    return any(MEANT.compiled.match(sentence, name.end()) for name in names)
