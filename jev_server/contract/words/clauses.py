"""Cuts a sentence into clauses, and finds the mood of each: is it a ban, a request, or only talk?"""

from collections.abc import Iterator
from typing import Literal

from attrs import evolve, frozen

from jev_server.contract.words.chinese import gloss
from jev_server.contract.words.literals import LITERAL, unseal
from jev_server.contract.words.sentences import Frame, Sentence
from jev_server.contract.words.verbs import VERBS, base_form
from jev_server.model.text import Pattern, any_of

Mood = Literal[
    "ban",
    "pause",  # "Ask me before ..."
    "request",
    "permit",
    "wish",  # "Can we ...?" It lifts a ban, but is too vague to grant anything.
    "waive",  # "No need to ..."
    "talk",
]

YOU = r"(?:you(?:['’]re| are)? )"
APPROVAL = r"(?:my |explicit |prior |an? )*(?:permission|approval|confirmation|consent|ok(?:ay)?|go-ahead|sign-?off)"
ASK = (
    r"(?:(?:stop|pause) (?:and|to) )?(?:ask(?: me)?|(?:check(?: in| back)?|confirm) with me|confirm|pause|stop"
    rf"|(?:ask(?: me)? for|get|wait for) {APPROVAL})(?: first| only)?"
)
# How a clause opens. The first match wins.
LEADS: dict[Mood, str] = {
    "permit": rf"{YOU}(?:now |also )?(?:can|may|allowed to|free to|welcome to|cleared to|(?:ok|fine|good) to)(?! not| only| never)"
    r"|feel free to|(?:it['’]?s |it is )?(?:now )?(?:ok|okay|fine|safe) (?:for you )?to|(?:don['’]?t|do not) hesitate to"
    rf"|(?:you have {APPROVAL}|I (?:allow|authori[sz]e|permit) you) to"
    r"|(?:no need to|don['’]?t|do not|you don['’]?t (?:need|have) to) (?:ask|check with)(?: me)? before",
    "request": r"(?:don['’]?t|do not|never) forget to|(?:can|could|would|will) (?:you|u)(?: mind)?(?! not)|let['’]?s(?! not)"
    r"|I(?:['’]d| would)? (?:like|want|need) you to(?! not)|(?:remember|(?:make|be) sure|time|your (?:task|job) is) to(?! not)"
    rf"|(?:make sure )?{YOU}(?:should|must|need to|have to|to)(?! not| never)|go ahead and|make sure you(?! do)|you (?:can|may)(?= only)",
    "waive": r"(?:there['’]?s |there is )?no need (?:to|for)|(?:you |we )?(?:don['’]?t|do not) (?:need|have) to"
    r"|(?:don['’]?t|do not) bother(?: to| with)?|you needn['’]?t",
    "pause": rf"{YOU}?(?:must |should )?{ASK} (?:before|prior to)(?: you| any| each| every| an?)?",
    "ban": r"(?:(?:make sure|ensure) (?:that )?you |you )?(?:do not|don['’]?t|never)(?: ever| actually| try to| attempt to)?"
    rf"|{YOU}?(?:(?:must|should|may|shall) (?:not|never)|mustn['’]?t|shouldn['’]?t)|you are not to"
    rf"|{YOU}(?:not (?:allowed|permitted) to|forbidden (?:to|from))|let['’]?s not|(?:can|could) you not"
    r"|I (?:don['’]?t|do not) want you(?: to)?|I(?:['’]d| would) (?:rather|prefer) you (?:didn['’]?t|not|don['’]?t)"
    r"|(?:remember|(?:make|be) sure) (?:not to|to not)|under no circumstances(?: should you| may you)?"
    r"|avoid|refrain from|hold off(?: on)?|(?:stop|no more|no)(?= (?:force[- ])?\w+(?:ing|s)\b| (?:push|commit|deploy)$| force)",
    "wish": r"(?:can|could|shall) we|we (?:should|need to|can|have to|must)(?! not| never)|I(?:['’]d| would) like to|I want to",
}
LEAD = Pattern("(?:" + "|".join(f"(?P<{mood}>{words})" for mood, words in LEADS.items()) + r")(?: |$)")
FILLERS = Pattern(
    r"(?:(?:please|pls|plz|kindly|also|now|just|simply|first|next|finally|afterwards?|after that|ok|okay|yes|yeah|yep"
    r"|sure|alright|great|good|cool|actually|always|still|again|absolutely|definitely|maybe|and|then|but|so|for now"
    r"|(?:when|once) (?:you['’]re |you are |it['’]s |that['’]s )?(?:done|finished|ready|green))\b[, ]*)*"
)
PARTS = Pattern(r"[,;:](?= |$)|[，；：（）]| [-–—]{1,2} |—| \(|(?<= )(?=but |and (?:do not|don['’]t|never) )")
JOINERS = Pattern(
    r"(?:^| )(and then|and/or|and|or|nor|then|but|so(?! that)|because|since|&&?|\+) |(?<=[a-z])(/)(?=push|commit|deploy)"
)
SUBJECT = Pattern(
    r"(?:i|we|you|it|they|he|she|there|this|that|these|those|someone|nobody|users?|people|the|an?|my|our)\b"
)
PRONOUN = Pattern(r"(?:i|we|you|it|they|he|she|there)\b")
QUESTION = Pattern(
    r"(?:did|does|do (?:you|we|i|they)|is|are|was|were|has|have|should|shall|can|could|would|will|may|what|why|how|who"
    r"|which|where|whether|when (?:did|do|does|will|should|is|was))\b"
)
CONDITION = Pattern(r"(?:only )?(?:if|when|whenever|unless|in case|on (?:failure|error)|otherwise)\b")
# What follows these belongs to someone or something else: "write a script to build and push the image".
HANDS_OVER = any_of(
    r"(?<!you )\b(?:should|shall|will|would|can|could|must|might|won['’]t|can['’]t|cannot|doesn['’]t|didn['’]t)\b(?! pass)|\w['’]ll\b",
    r"\b(?:how|whether|able|way|used|going|tried|trying|wants?|fails?|supposed|button|option|flag|steps?) to\b",
    r"\b(?:script|tool|function|workflow|pipeline|command|job|hook|bot|action|program|target|endpoint|method|ci|it|them"
    r"|users?) (?:that|which|to(?= (?:build|run|commit|push|deploy|publish|delete|create|tag|test|install)))\b",
    r"^(?:make|have|let) (?:it|ci|me|the \w+) (?:build|run|commit|push|deploy|publish|delete|tag|test|review)\b",
    r"\b(?:how|what happens|why|whether)\b|(?:脚本|函数|工具|功能|按钮|接口|流水线)",
)
# The verb was a noun: "push fails on CI".
AS_NOUN = Pattern(
    r"(?:\S+ )?(?:is|was|are|were|has|fail(?:s|ed)|broke|hangs|works|worked|doesn['’]t|didn['’]t|isn['’]t|keeps)\b"
)
FIRST_ASK = Pattern(
    rf"(?:{ASK}|only (?:after|once|when) I \w+.*)(?: first| before (?:you do|doing) ?(?:it|so|that)?| though)?$"
)
WITH_ASKING = Pattern(
    rf",? (?:without (?:first )?(?:asking|checking|confirming|telling me|consulting|{APPROVAL})"
    r"|(?:unless|until|before) you(?:['’]ve| have)? (?:ask|check(?:ed)? with)).*"
)
AFTER_APPROVAL = Pattern(
    rf" (?:only )?(?:after|once|when|if) (?:I(?:['’]ve| have)? (?:approv|confirm|say|tell|review|agree|give)|{APPROVAL}).*"
)
CHANGED = r"(?:modified|changed|edited|touched|altered)"

# Other ways to say it, rewritten into the plain one.
IDIOMS = tuple(
    (Pattern(idiom), plain)
    for idiom, plain in (
        (
            r"(?:leave|keep) (.+?) (?:alone|untouched|unchanged|unmodified|intact|as (?:is|it is|they are))\b(.*)",
            r"don't modify \1\2",
        ),
        (r"(?:hands off|stay (?:out of|away from)|keep (?:out of|your hands off)) (.+)", r"don't modify \1"),
        (
            rf"(.+?) (?:(?:must|should|may) not|mustn't|shouldn't|(?:is|are) not to) be {CHANGED}(.*)",
            r"don't modify \1\2",
        ),
        (r"(.+?) (?:must|should|may) not be (?:deleted|removed)(.*)", r"don't delete \1\2"),
        (
            r"(.+?) (?:(?:is|are) off[- ]limits|(?:must|should) (?:stay|remain) (?:unchanged|untouched|as (?:it )?is))",
            r"don't modify \1",
        ),
        (
            r"(.+?) (?:is|are) (?:no longer off[- ]limits|fair game|(?:fine|ok|okay) to (?:edit|change|modify))(?: now)?",
            r"you may modify \1",
        ),
        (r"(\w+ing\b.*?) is (?:now )?(?:fine|ok|okay|allowed)(?: now| again)?", r"you may \1"),
        (r"(\w+ing\b.*?) is (?:not allowed|forbidden|prohibited)", r"don't \1"),
        (r"(?:forget|ignore|disregard|never ?mind) what I said about (?:not )?(\w+ing\b.*)", r"can we \1"),
        (r"(?:forget|ignore|disregard|never ?mind) what I said about (.*)", r"you may modify \1"),
        (
            r"(?:(?:I['’]m |I am )?lift(?:ing)? )?the (?:ban|restriction) on (\w+ing\b.*?)(?: is (?:lifted|over|gone))",
            r"can we \1",
        ),
        (
            r"no (?:(code|file|source) )?(?:changes|edits|modifications)( yet| for now| please|)",
            r"don't modify any \1 files",
        ),
        (r"no (?:changes|edits|modifications) (?:to|in|under) (.+)", r"don't modify \1"),
        (r"make no (.+)", r"don't make any \1"),
        (r"no (?:new|extra|additional) (?:dependencies|deps|packages)", r"don't add dependencies"),
        (r"no (?:PRs?|pull requests?)( yet|)", r"don't open a PR"),
        (r"skip (?:running )?(?:the )?tests( for now| this time|)", r"no need to run tests"),
        (
            r"(?:limit|restrict|confine|keep) (?:your |the |all )?(?:changes|edits) (?:to|in|inside|within) (.+)",
            r"only modify \1",
        ),
        (r"(modify|change|edit|touch) (?:only (.+)|(.+) only)", r"only \1 \2\3"),
        (
            r"(?:this is (?:an? )?|stay |work |be |in )?read[- ]only(?: mode| task| review| session| investigation| analysis| audit)?(?: for now| please)?"
            r"|(?:plan|planning|analysis|analy[sz]e|review|research|investigate|investigation|explain|discussion|reproduce) only(?: for now| please)?"
            r"|only (?:plan|analy[sz]e|review|investigate)(?: for now| it| this)?|不 ?(?:modify|make changes)(?: any)?(?: code| files)?",
            r"don't modify anything",
        ),
    )
)
IDIOM_HINT = Pattern(
    r"^(?:leave|keep|hands|stay|no|make no|skip|limit|restrict|confine|forget|ignore|disregard|never ?mind)\b|only|不"
    r"| be |limits|remain|stay|fair game| (?:is|are) (?:now |not )?(?:fine|ok|allowed|forbidden|prohibited|lifted|over|gone)"
)
WITHOUT = Pattern(r" without (?=(?:chang|modify|edit|touch|runn|committ|push|install|delet|mak|writ)ing\b)")
COMMAND = Pattern(rf"{LITERAL}$|(?:git|gh|npm|pnpm|yarn|cargo|docker|kubectl|helm|terraform|twine|pip) [a-z]")
FRAME_MOODS: dict[Frame, Mood] = {"forbidden": "ban", "ask-first": "pause", "allowed": "permit", "description": "talk"}
PAUSE_WORDS = Pattern(
    rf"^.*?\b{ASK}(?: and ask(?: me)?)? (?:for|on|at|if you (?:need|want|have) to|when you need to)(?: any| an?)? "
)


@frozen
class Clause:
    mood: Mood
    verb: str
    """In its base form; empty when it is not a known one."""
    rest: str
    quote: str
    joiner: str = ""
    """What ties it to the clause before: "and", "then", ",", "without" and so on."""
    only: bool = False
    """As in "only edit calc.py"."""


@frozen
class _Piece:
    joiner: str
    text: str
    start: int
    end: int


def clauses(sentence: Sentence) -> list[Clause]:
    pieces = _grouped(sentence)
    found: list[Clause] = []
    default = FRAME_MOODS.get(sentence.frame, "request")
    conditional = handed_over = False
    start = 0
    for index, piece in enumerate(pieces):
        lead, text = _lead(piece.text)
        only, verb, rest = _verb(text, inflected=lead is not None or default in ("ban", "pause") or _after_ban(found))
        if lead is None and found and FIRST_ASK.match(text):  # "Push it, but ask me first."
            found[-1] = evolve(found[-1], mood="pause", quote=_quote(sentence, pieces[index - 1].start, piece.end))
            continue
        handed_over = handed_over and piece.joiner not in (";", "but", "so", "-")
        carried = _carried(found, pieces, index) if lead is None else None
        mood = lead or carried or default
        if carried is None:
            start = piece.start
        if lead is None and _is_talk(text, verb, rest, carried):
            mood = "talk"
        if lead is None and mood == "request" and sentence.text.endswith(("?", "？")) and not carried:
            mood = "talk"
        if handed_over and (lead is None or piece.joiner in ("and", "or", "without")):
            mood = "talk"
        if conditional and mood == "ban":
            mood = "talk"
        if sentence.frame == "description" and not piece.text.lower().startswith("you"):
            mood = "talk"
        conditional = conditional or bool(CONDITION.match(text))
        if not CONDITION.match(text):
            handed_over = handed_over or bool(QUESTION.match(text) if lead is None else None)
            handed_over = handed_over or (mood in ("request", "talk", "wish") and bool(HANDS_OVER.search(text)))
        found.append(Clause(mood, verb, rest, _quote(sentence, start, piece.end), piece.joiner, only))
    return [_with_approval(clause) for clause in _shared_objects(found)]


def _grouped(sentence: Sentence) -> list[_Piece]:
    """A piece that opens no clause is one more object of the clause before it."""
    grouped: list[_Piece] = []
    for piece in _pieces(sentence):
        if grouped and piece.joiner in (",", "and", "or", "nor", "(") and not _opens_clause(piece.text):
            last = grouped[-1]
            link = ", " if piece.joiner in ",(" else f" {piece.joiner} "
            grouped[-1] = evolve(last, text=last.text + link + piece.text, end=piece.end)
        else:
            grouped.append(piece)
    return grouped


def _pieces(sentence: Sentence) -> Iterator[_Piece]:
    text = sentence.text.rstrip(".!?。！？ ")
    start, joiner = 0, ""
    for end, after, mark in [*((*cut.span(), cut[0]) for cut in PARTS.finditer(text)), (len(text), 0, "")]:
        part = " ".join(text[start:end].replace("**", "").split())
        part = gloss(f"{sentence.lead} {part}" if sentence.lead and not start else part)
        if part.endswith(")") and "(" not in part:
            part = part[:-1]
        if sentence.frame == "pause-policy":
            part = PAUSE_WORDS.sub("ask me before ", part)
        words = JOINERS.split(
            WITHOUT.sub(" but without ", part.replace("stop and ask", "ask").replace("go ahead and", "go ahead,"))
        )
        for index in range(0, len(words), 3):
            if index:
                joiner = JOINER_NAMES.get(name := (words[index - 2] or words[index - 1]).lower(), name)
            if piece := words[index].strip():
                if piece.startswith("without ") and joiner == "but":
                    joiner, piece = "without", "don't " + piece.removeprefix("without ")
                yield _Piece(joiner, _plainly(piece), start, end)
        start, joiner = after, JOINER_NAMES.get(mark.strip(), mark.strip())


JOINER_NAMES = {"and then": "then", "&": "and", "&&": "and", "+": "and", "/": "or", "and/or": "or", "，": ","}
JOINER_NAMES |= {
    "；": ";",
    "：": ":",
    "（": "(",
    "）": ",",
    "—": "-",
    "–": "-",
    "--": "-",
    "since": "because",
    "": "and",
}


def _plainly(text: str) -> str:
    text = _without_fillers(text)
    if IDIOM_HINT.search(text):
        for idiom, plain in IDIOMS:
            if match := idiom.fullmatch(text):
                return " ".join(match.expand(plain).split())
    return text


def _without_fillers(text: str) -> str:
    return FILLERS.compiled.sub("", text, count=1)


def _opens_clause(text: str) -> bool:
    word = text.partition(" ")[0].lower()
    is_verb = base_form(word) is not None and not text.lower().startswith(("test file", "test suite", "file "))
    return (
        is_verb or word in ("only", "", "stop") or bool(LEAD.match(text) or PRONOUN.match(text) or QUESTION.match(text))
    )


def _lead(text: str) -> tuple[Mood | None, str]:
    lead = LEAD.match(text)
    if not lead:
        return None, text
    return next(mood for mood in LEADS if lead[mood]), _without_fillers(text[lead.end() :])


def _verb(text: str, inflected: bool) -> tuple[bool, str, str]:
    only = text.lower().startswith("only ")
    text = text[5:] if only else text
    if COMMAND.match(text):
        return only, "run", text
    word, _, rest = text.partition(" ")
    verb = word.lower().rstrip(",")
    known = base_form(verb) if inflected else verb if verb in VERBS else None
    return (only, known, (", " if word.endswith(",") else "") + rest) if known else (only, "", text)


def _after_ban(found: list[Clause]) -> bool:
    return bool(found) and found[-1].mood in ("ban", "pause")


def _is_talk(text: str, verb: str, rest: str, carried: Mood | None) -> bool:
    if verb:
        return bool(QUESTION.match(text) or (AS_NOUN.match(rest) and not rest.startswith(("what", "if", "when"))))
    return bool(SUBJECT.match(text) or QUESTION.match(text) or CONDITION.match(text)) and carried != "pause"


def _carried(found: list[Clause], pieces: list[_Piece], index: int) -> Mood | None:
    """The mood that a clause with no lead takes from the one before it."""
    if not found:
        return None
    before, joiner = found[-1], pieces[index].joiner
    if joiner == "because":
        return "talk"
    if before.mood not in ("ban", "pause", "waive"):
        return before.mood if joiner in ("and", "or") or (before.mood != "talk" and joiner in (",", "then")) else None
    if joiner in ("or", "nor") or (joiner == "and" and (not before.rest or before.mood == "pause")):
        return before.mood
    if joiner == ",":
        closing = next((piece for piece in pieces[index + 1 :] if piece.joiner != ","), None)
        bare = " " not in pieces[index].text
        if closing and not LEAD.match(closing.text) and (closing.joiner in ("or", "nor") or (bare and not before.rest)):
            return before.mood
        return "talk" if bare else None
    # "Don't edit the tests and push" can be read both ways, so it does neither.
    return "talk" if joiner == "and" else None


def _shared_objects(found: list[Clause]) -> list[Clause]:
    """In "don't edit or delete the tests", the object is that of both verbs. So is a closing "without asking"."""
    for index in range(len(found) - 2, -1, -1):
        clause, following = found[index], found[index + 1]
        if clause.mood != following.mood or following.joiner not in (",", "and", "or", "nor"):
            continue
        if not clause.rest and (clause.verb not in ("commit", "push", "deploy", "merge") or clause.mood == "ban"):
            found[index] = evolve(
                clause, rest=following.rest, quote=following.quote if clause.quote in following.quote else clause.quote
            )
        elif clause.quote in following.quote and (asking := WITH_ASKING.search(" " + following.rest)):
            found[index] = evolve(clause, rest=clause.rest + asking[0], quote=following.quote)
    return found


def _with_approval(clause: Clause) -> Clause:
    condition = (
        WITH_ASKING if clause.mood == "ban" else AFTER_APPROVAL if clause.mood in ("request", "permit") else None
    )
    if condition and (found := condition.search(" " + clause.rest)):
        return evolve(clause, mood="pause", rest=clause.rest[: found.start()].strip())
    return clause


def _quote(sentence: Sentence, start: int, end: int) -> str:
    words = unseal(sentence.text[start:end]).strip().removeprefix("but ").removeprefix("and ").strip("* ")
    return f"{unseal(sentence.heading)}: {words}" if sentence.heading else words
