"""Cuts a sentence at its punctuation and conjunctions, into pieces of plain English that may each be a clause."""

from collections.abc import Iterator

from attrs import evolve, frozen

from jev_server.model.text import Pattern
from jev_server.prose.prompt.chinese import gloss
from jev_server.prose.prompt.idioms import plainly
from jev_server.prose.prompt.leads import ASK, LEAD, without_fillers
from jev_server.prose.prompt.sentences import Sentence
from jev_server.prose.prompt.verbs import base_form

# A quotation starts and ends at one of these.
MARK = Pattern(
    r"[,;:](?= |$)|[，；：（）]| [-–—]{1,2} |—| \(|(?<= )(?=and (?:do not|don['’]t|never) )"
    r"|(?<= )(?<!thing )(?<!file )(?<!files )(?=but )"
)
CONJUNCTION = Pattern(
    r"(?:^| )(and then|and/or|and|or|nor|then|(?<!thing )(?<!file )(?<!files )but|so(?! that)|because|since|&&?|\+) "
    r"| (without)(?= (?:chang|modify|edit|touch|runn|committ|push|install|delet|mak|writ)ing\b)"
    r"|(?<=[a-z])(/)(?=push|commit|deploy)|^(just|instead) "
)
SAME_JOINERS = {
    "and": ("", "&", "&&", "+"),
    "or": ("/", "and/or", "nor"),
    "then": ("and then",),
    "but": ("just", "instead"),
    "because": ("since",),
    ",": ("，", "）"),
    ";": ("；", "-", "--", "–", "—"),
    ":": ("：",),
    "(": ("（",),
}
JOINERS = {spelling: joiner for joiner, spellings in SAME_JOINERS.items() for spelling in spellings}
NO_JOINER = Pattern(r"\b(?:stop|pause) and (?=ask)|(?<=go ahead) and\b")
ASK_LAST = Pattern(rf"^before ([^,]{{1,100}}), (?:please |always )?{ASK}$")
# In a pause policy, "stop for a deployment" is "ask me before a deployment".
PAUSE_FOR = Pattern(rf"^.*?\b{ASK} (?:for|on|at|(?:if|when) you (?:need|want|have) to)(?: any| an?)? ")
OPENER = Pattern(
    r"(?:i|we|you|it|they|there|only|did|does|is|are|should|can|could|would|will|what|why|how|who|where|if|when)\b|$"
)
AS_PROPERTY = Pattern("read[- ]only")  # "Mount the volume (read-only)."
NOUN_PHRASE = Pattern(r"test (?:file|suite|case|code)|(?:file|build|release) ")


@frozen
class Piece:
    joiner: str
    """What ties it to the piece before: "and", "then", ",", "without" and so on."""
    text: str
    start: int
    end: int
    """Where the words to quote are in the sentence."""


def pieces(sentence: Sentence) -> list[Piece]:
    """What opens no clause is one more object of the clause before it."""
    grouped: list[Piece] = []
    for piece in _cut(sentence):
        if grouped and piece.joiner in (",", "and", "or", "(") and not _opens_clause(piece.text):
            link = f" {piece.joiner} " if piece.joiner.isalpha() else ", "
            grouped[-1] = evolve(grouped[-1], text=grouped[-1].text + link + piece.text, end=piece.end)
        else:
            grouped.append(piece)
    return [evolve(piece, text=plainly(piece.text)) for piece in grouped]


def _cut(sentence: Sentence) -> Iterator[Piece]:
    text = sentence.text.rstrip(".!?。！？ ")
    if reversed_ask := ASK_LAST.match(text):
        yield from (evolve(piece, start=0, end=len(text)) for piece in _cut(Sentence(f"ask before {reversed_ask[1]}")))
        return
    start, joiner = 0, ""
    for end, after, mark in [*((*cut.span(), cut[0].strip()) for cut in MARK.finditer(text)), (len(text), 0, "")]:
        words = CONJUNCTION.split(_in_english(sentence, text[start:end], is_first=not start))
        for index in range(0, len(words), 5):
            if index:
                joiner = next(word for word in words[index - 4 : index] if word).lower()
            piece = without_fillers(words[index].strip())
            if piece and not (JOINERS.get(joiner, joiner) in (":", "(", ";") and AS_PROPERTY.fullmatch(piece)):
                piece = f"don't {piece}" if joiner == "without" else plainly(piece)
                yield Piece(JOINERS.get(joiner, joiner), piece, start, end)
        start, joiner = after, mark


def _in_english(sentence: Sentence, part: str, is_first: bool) -> str:
    part = " ".join(part.replace("**", "").replace("’", "'").split())
    part = NO_JOINER.sub(lambda match: " then" if match[0] == " and" else "", part)
    part = gloss(f"{sentence.lead} {part}" if sentence.lead and is_first else part)
    part = part if "(" in part else part.removesuffix(")")
    return PAUSE_FOR.sub("ask me before ", part) if sentence.frame == "pause-policy" else part


def _opens_clause(text: str) -> bool:
    is_verb = base_form(text.partition(" ")[0].lower()) is not None and not NOUN_PHRASE.match(text)
    return is_verb or bool(LEAD.match(text) or OPENER.match(text))
