"""Finds the mood of each clause of a sentence: is it a ban, a request, or only talk?"""

from attrs import evolve, frozen

from jev_server.model.text import Pattern, any_of
from jev_server.prose.prompt.leads import APPROVAL, ASK, LEAD, Mood, split_lead
from jev_server.prose.prompt.literals import CODE, unseal
from jev_server.prose.prompt.pieces import Piece, pieces
from jev_server.prose.prompt.sentences import Frame, Sentence
from jev_server.prose.prompt.verbs import VERBS, base_form

FRAME_MOODS: dict[Frame, Mood] = {"forbidden": "ban", "ask-first": "pause", "description": "talk"}

SUBJECT = Pattern(r"(?:i|we|you|it|they|he|she|there|this|that|these|those|someone|nobody|users?|the|an?|my|our)\b")
QUESTION = Pattern(
    r"(?:did|does|do (?:you|we|i|they)|is|are|was|were|has|have|should|shall|can|could|would|will|may|what|why|how|who"
    r"|which|where|whether|when (?:did|do|does|will|should|is|was))\b"
)
# The verb was a noun: "push fails on CI".
AS_NOUN = Pattern(
    r"(?!what|if|when)(?:\S+ )?(?:is|was|are|were|has|fail(?:s|ed)|broke|hangs|work(?:s|ed)|doesn't|didn't|isn't"
    r"|keeps)\b"
)
# A ban that follows one of these holds only sometimes, or holds for the product.
CONDITION = any_of(
    r"(?:only )?(?:if|when|whenever|unless|in case|on (?:failure|error)|otherwise|by default)\b",
    r"(?:in|with|for|under|on) .{0,30}(?:mode|flag|option|case|--\w|`)|.*(?:模式下|时|的话)(?:,|$)",
)
# An order in such a sentence is for the product: "send an email when a user signs up".
TRIGGER = any_of(
    r"\b(?:when|whenever|(?:each|every) time) (?:an?|the|some|users?|it)\b"
    r"(?!.{0,20}\b(?:tests?|CI|build|checks?|suite|fix|work|PR|done|ready|green|pass|finished))",
    r"^on (?:merge|push|save|submit|startup|shutdown|login|logout|click|each|every)\b|\bafter use\b",
    r"^implement [^:]{1,60}: ",
)
FEATURE = Pattern(r"\b(?:flag|mode|option|setting|switch)\b| --\w|dry[- ]run|模式|选项|参数")
# What follows these belongs to someone or something else: "write a script to build and push the image".
HANDS_OVER = any_of(
    r"(?<!you )\b(?:should|shall|will|would|can|could|must|might|won't|can't|cannot|doesn't|didn't)\b(?! pass)|\w'll\b",
    r"\b(?:able|way|used|going|tried|trying|wants?|fails?|supposed|button|option|flag|steps?) to\b",
    r"\b(?:script|tool|function|workflow|pipeline|command|job|hook|bot|action|program|target|endpoint|method|ci|flag"
    r"|option|mode|users?) (?:that|which|to(?= "
    r"(?:build|run|commit|push|deploy|publish|delete|create|tag|test|list)))\b",
    r"^(?:make|have|let) (?:it|ci|me|the \w+) (?:build|run|commit|push|deploy|publish|delete|tag|test|review)\b",
    r"\b(?:how|what happens|whether)\b|\bso that (?:it|we|users?|they)\b|脚本|函数|工具|功能|按钮|流水线",
)
TYPED_COMMAND = Pattern(
    r"(?:git|gh|npm|pnpm|yarn|cargo|docker|kubectl|helm|terraform|twine|pip|rm) [a-z-]"
    r"(?!.*\b(?:is|was|must|should|has|fail\w*|does\w*|did\w*|says|gives|hangs|works?|keeps|errors?|returns|won't)\b)"
)
ONLY_CODE = Pattern(rf"{CODE}$")
ASK_FIRST = Pattern(
    rf"(?:{ASK}|only (?:after|once|when) I \w+.*)(?: before (?:you do|doing)(?: it| so| that)?| though)?$"
)
WITHOUT_ASKING = Pattern(
    rf",? (?:without (?:first )?(?:asking|checking(?: with| in| first|$)|confirming|telling me|consulting|{APPROVAL})"
    r"|(?:unless|until|before) you(?:'ve| have)? (?:ask|check(?:ed)? with)).*"
)
AFTER_APPROVAL = Pattern(
    rf" (?:only )?(?:after|once|when|if) (?:I(?:'ve| have)? (?:approv|confirm|say|tell|review|agree|give)|{APPROVAL}).*"
)


@frozen
class Clause:
    mood: Mood
    verb: str
    """In its base form. When it is not a known one, it is empty, and `rest` holds the whole clause."""
    rest: str
    quote: str
    joiner: str = ""
    only: bool = False
    """As in "only edit calc.py"."""


def clauses(sentence: Sentence) -> list[Clause]:
    cut = pieces(sentence)
    found: list[Clause] = []
    conditional = handed_over = False
    is_triggered = bool(TRIGGER.search(sentence.text))
    start = 0
    for index, piece in enumerate(cut):
        if found and ASK_FIRST.match(piece.text):  # "Push it, but ask me first."
            found[-1] = evolve(found[-1], mood="pause", quote=_quote(sentence, start, piece.end))
            continue
        lead, text = split_lead(piece.text)
        carried = _carried(found[-1], cut[index:]) if found and lead is None else None
        start = piece.start if carried in (None, "talk", "request") else start
        mood = lead or carried or FRAME_MOODS.get(sentence.frame, "request")
        clause = _clause(mood, text, _quote(sentence, start, piece.end), piece.joiner, inflected=lead is not None)

        handed_over = handed_over and piece.joiner not in (";", "but", "so")
        if (
            (lead is None and _is_talk(clause, text, is_asked=not carried and sentence.text.endswith(("?", "？"))))
            or (handed_over and (lead is None or (lead == "ban" and piece.joiner in ("or", "without"))))
            or (mood == "ban" and (conditional or _describes(found, piece)))
            or (sentence.frame == "description" and not piece.text.lower().startswith("you"))
        ):
            clause = evolve(clause, mood="talk")
        elif mood == "request" and is_triggered:
            clause = evolve(clause, mood="wish")
        found.append(clause)

        if CONDITION.match(text) and not QUESTION.match(text):
            conditional = True
        elif mood in ("request", "talk", "wish"):
            handed_over = handed_over or bool(HANDS_OVER.search(text) or (lead is None and QUESTION.match(text)))
    return [_with_approval(clause) for clause in _sharing_objects(found)]


def _clause(mood: Mood, text: str, quote: str, joiner: str, inflected: bool) -> Clause:
    only = text.lower().startswith("only ")
    text = text[5:] if only else text
    if TYPED_COMMAND.match(text) or (ONLY_CODE.match(text) and (mood == "ban" or inflected)):
        return Clause(mood, "run", text, quote, joiner, only)
    word, _, rest = text.partition(" ")
    first = word.lower().rstrip(",")
    verb = base_form(first) if inflected or mood in ("ban", "pause") else first if first in VERBS else None
    rest = (", " if word.endswith(",") else "") + rest if verb else text
    return Clause(mood, verb or "", rest, quote, joiner, only)


def _is_talk(clause: Clause, text: str, is_asked: bool) -> bool:
    """For a clause with no lead: a statement or a question, where an order was possible."""
    if QUESTION.match(text) or (is_asked and clause.mood == "request"):
        return True
    if clause.verb:
        return bool(AS_NOUN.match(clause.rest))
    return clause.mood == "request" and bool(SUBJECT.match(text) or CONDITION.match(text))


def _describes(found: list[Clause], piece: Piece) -> bool:
    """The ban is part of something else: "add a dry-run flag: don't delete", "don't commit without running tests"."""
    if not found:
        return False
    if piece.joiner == "without":
        return found[-1].mood != "request"
    if piece.joiner == "and" and found[-1].mood == "talk" and not found[-1].verb:
        return not found[-1].rest.lower().startswith(("i ", "i'", "we ", "we'", "it's "))
    return piece.joiner in (":", "(") and bool(FEATURE.search(" " + found[-1].rest))


def _carried(before: Clause, coming: list[Piece]) -> Mood | None:
    """The mood that a clause with no lead takes from the one before it."""
    joiner, text = coming[0].joiner, coming[0].text
    if joiner == "because":
        return "talk"
    if before.mood not in ("ban", "pause", "waive"):
        goes_on = joiner in ("and", "or") or (before.mood != "talk" and joiner in (",", "then"))
        return before.mood if goes_on else None
    if joiner == "or" or (joiner == "and" and (not before.rest or before.mood == "pause")):
        return before.mood
    if joiner == ",":
        last = next((piece for piece in coming[1:] if piece.joiner != ","), None)
        is_bare = " " not in text
        if last and not LEAD.match(last.text) and (last.joiner == "or" or (is_bare and not before.rest)):
            return before.mood
        return "talk" if is_bare else None
    # "Don't edit the tests and push" can be read both ways, so it does neither.
    return "talk" if joiner == "and" and before.joiner != "without" else None


def _sharing_objects(found: list[Clause]) -> list[Clause]:
    """In "don't edit or delete the tests", the object is that of both verbs. So is a closing "without asking"."""
    for index in range(len(found) - 2, -1, -1):
        clause, following = found[index], found[index + 1]
        if following.joiner == "without" and clause.mood == "ban":
            found[index] = evolve(clause, mood="talk")
        elif clause.mood != following.mood or following.joiner not in (",", "and", "or"):
            continue
        elif not clause.rest and clause.verb not in ("commit", "push", "deploy", "merge"):
            found[index] = evolve(clause, rest=following.rest, quote=max(following.quote, clause.quote, key=len))
        elif clause.quote in following.quote:
            asking = WITHOUT_ASKING.search(" " + following.rest)
            shared = asking[0] if asking else "" if clause.rest or clause.mood == "request" else _place(following.rest)
            found[index] = evolve(clause, rest=(clause.rest + shared).strip(), quote=following.quote)
    return found


def _place(rest: str) -> str:
    """ "Don't commit or push to main" is about main twice, and so with a condition."""
    return rest if rest.startswith(("to ", "directly to ", "until ", "unless ", "if ", "before ")) else ""


def _with_approval(clause: Clause) -> Clause:
    condition = {"ban": WITHOUT_ASKING, "request": AFTER_APPROVAL, "permit": AFTER_APPROVAL}.get(clause.mood)
    if condition and (found := condition.search(" " + clause.rest)):
        return evolve(clause, mood="pause", rest=clause.rest[: found.start()].strip())
    return clause


def _quote(sentence: Sentence, start: int, end: int) -> str:
    words = unseal(sentence.text[start:end]).strip().removeprefix("but ").removeprefix("and ").strip("* ")
    return f"{unseal(sentence.heading)}: {words}" if sentence.heading else words
