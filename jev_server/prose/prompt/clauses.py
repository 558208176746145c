"""The clauses of a sentence, and the mood of each: does it forbid, ask, or only talk?

A clause takes its mood from its opening words, else from the clause before it, else from its list. One that can be
read both ways is talk.
"""

from attrs import Factory, define, evolve, frozen

from jev_server.prose.negation import CONDITION
from jev_server.prose.prompt.commands import is_typed
from jev_server.prose.prompt.parts import Mood, Part, opening_of, parts_of
from jev_server.prose.prompt.sentences import ListKind, Sentence
from jev_server.prose.prompt.vocabulary import after, base_form, is_blank, prefixed, row, verbs
from jev_server.prose.tokens import Span

ASKING: tuple[Mood, ...] = ("request", "permit", "suggest")
LIST_MOODS: dict[ListKind, Mood] = {"forbidden": "forbid", "ask-first": "ask-first", "description": "talk"}


@frozen
class Clause:
    mood: Mood
    verb: str
    """In its base form. It is empty when the clause starts with no known verb."""
    words: Span
    """In plain English, from the verb on."""
    quote: str
    joiner: str = ""
    """What ties it to the clause before: "and", "then", ",", "without" and so on."""
    only: bool = False
    """As in "only edit calc.py"."""

    @property
    def rest(self) -> Span:
        return self.words[1:] if self.verb else self.words


def read_clauses(sentence: Sentence) -> list[Clause]:
    reading = _Reading(sentence, parts_of(sentence))
    for index in range(len(reading.parts)):
        reading.take(index)
    found = reading.found
    if row("trigger").find(sentence.span):
        found = [evolve(clause, mood="suggest") if clause.mood == "request" else clause for clause in found]
    return [_with_approval(clause) for clause in _sharing_objects(found)]


@define
class _Reading:
    """The clauses of a sentence so far, and what they mean for the next."""

    sentence: Sentence
    parts: list[Part]
    found: list[Clause] = Factory(list)
    quote_start: int = 0
    conditional: bool = False
    handed_over: bool = False
    """What follows is for someone else to do, such as the program that is asked for."""

    def take(self, index: int) -> None:
        part, found = self.parts[index], self.found
        if found and row("ask-last").at(part.words):  # "Push it, but ask me first."
            found[-1] = evolve(found[-1], mood="ask-first", quote=_quote(self.sentence, self.quote_start, part.end))
            return
        opened, words = opening_of(part.words)
        carried = _carried(found[-1], self.parts[index:]) if found and opened is None else None
        if carried in (None, "talk", "request"):
            self.quote_start = part.start
        mood = opened or carried or LIST_MOODS.get(self.sentence.frame.kind, "request")
        quote = _quote(self.sentence, self.quote_start, part.end)
        clause = _clause(mood, words, quote, part.joiner, opened is not None)
        # In "Wiki (stage only, do not commit)", the brackets speak of one thing.
        self.conditional |= part.joiner == "(" and index == 1 and _is_label(found[0])
        self.handed_over &= part.joiner not in (";", "but", "so")
        is_talk = self._is_described(mood, part) or (not opened and self._is_remark(clause, part, words, carried))
        found.append(evolve(clause, mood="talk") if is_talk else clause)
        if index + 1 < len(self.parts):
            self._look_ahead(part, words, mood, opened)

    def _is_described(self, mood: Mood, part: Part) -> bool:
        if mood == "forbid" and (self.conditional or _describes(self.found, part, self.handed_over)):
            return True
        return self.sentence.frame.kind == "description" and part.words.keys[0] != "you"

    def _is_remark(self, clause: Clause, part: Part, words: Span, carried: Mood | None) -> bool:
        if self.handed_over or _is_statement(clause, not carried and self.sentence.is_question):
            return True
        return len(words) == 1 and part.joiner == "," and _is_in_brackets(self.sentence, part)

    def _look_ahead(self, part: Part, words: Span, mood: Mood, opened: Mood | None) -> None:
        if _is_condition(words):
            self.conditional = True
        elif mood in ("request", "talk", "suggest") and not self.handed_over:
            self.handed_over = _hands_over(self.sentence.span[part.start : part.end], words, opened)


def _clause(mood: Mood, words: Span, quote: str, joiner: str, is_opened: bool) -> Clause:
    only = row("only").at(words)
    words = only.after if only else words
    first = words.keys[0] if words else ""
    if is_typed(words) or (words.keys == ("<code>",) and (mood == "forbid" or is_opened)):
        return Clause(mood, "run", prefixed("run", words), quote, joiner, bool(only))
    verb = base_form(first) if is_opened or mood in ("forbid", "ask-first") else first if first in verbs() else None
    words = prefixed(verb, words[1:]) if verb and verb != first else words
    return Clause(mood, verb or "", words, quote, joiner, bool(only))


def _is_in_brackets(sentence: Sentence, part: Part) -> bool:
    """A list of bare words there only names things: "each call (create, update, release)"."""
    before = sentence.span.keys[: part.start]
    return before.count("(") > before.count(")")


def _is_label(clause: Clause) -> bool:
    return clause.mood == "request" and not clause.verb and len(clause.words) < 4


def _is_condition(words: Span) -> bool:
    words = words[1:] if words.keys[:1] == ("only",) else words
    return bool(CONDITION.at(words) or row("circumstance").at(words)) and not row("question").at(words)


def _is_statement(clause: Clause, is_asked: bool) -> bool:
    """For a clause with no opening words: a statement or a question, where an order was possible."""
    if row("question").at(clause.words) or (is_asked and clause.mood == "request"):
        return True
    if clause.verb:
        return bool(row("after-noun").at(clause.rest))
    has_subject = row("subject").at(clause.words) or (
        "," not in clause.words.keys and row("other-subject").at(clause.words)
    )
    return clause.mood == "request" and bool(has_subject or _is_condition(clause.words))


def _hands_over(written: Span, words: Span, opened: Mood | None) -> bool:
    is_question = opened is None and row("question").at(words)
    return bool(is_question or row("hands-over").find(words) or row("for-the-product").find(written))


def _describes(found: list[Clause], part: Part, handed_over: bool) -> bool:
    """It is part of something else: "add a dry-run flag: don't delete", "don't commit without running tests"."""
    if not found:
        return False
    if part.joiner in ("or", "without"):
        return handed_over or (part.joiner == "without" and found[-1].mood != "request")
    if part.joiner == "and" and found[-1].mood == "talk" and not found[-1].verb:
        return found[-1].words.keys[:1] not in (("i",), ("we",)) and found[-1].words.keys[:2] != ("it", "'s")
    return part.joiner in (":", "(") and bool(row("feature").find(found[-1].words))


def _carried(before: Clause, coming: list[Part]) -> Mood | None:
    """The mood that a clause with no opening words takes from the one before it."""
    joiner = coming[0].joiner
    if joiner == "because":
        return "talk"
    if before.mood not in ("forbid", "ask-first", "waive"):
        goes_on = joiner in ("and", "or") or (before.mood != "talk" and joiner in (",", "then"))
        return before.mood if goes_on else None
    if joiner == ",":
        return _carried_over_comma(before, coming)
    if joiner == "or" or (joiner == "and" and (not before.rest or before.mood == "ask-first")):
        return before.mood
    # "Don't edit the tests and push" can be read both ways, so it does neither.
    return "talk" if joiner == "and" and before.joiner != "without" else None


def _carried_over_comma(before: Clause, coming: list[Part]) -> Mood | None:
    if not before.verb and is_blank(after("idle", before.words)):
        return before.mood  # "Do not, under any circumstances, push."
    last = next((part for part in coming[1:] if part.joiner != ","), None)
    is_bare = len(coming[0].words) == 1
    if last and not opening_of(last.words)[0] and (last.joiner == "or" or (is_bare and not before.rest)):
        return before.mood
    return "talk" if is_bare else None


def _sharing_objects(found: list[Clause]) -> list[Clause]:
    """In "don't edit or delete the tests", the object is that of both verbs. So is a closing "without asking"."""
    for index in range(len(found) - 2, -1, -1):
        clause, following = found[index], found[index + 1]
        if following.joiner == "without" and clause.mood == "forbid":
            found[index] = evolve(clause, mood="talk")
        elif clause.mood == following.mood and following.joiner in (",", "and", "or"):
            words = Span(clause.words.source, clause.words.tokens + _shared(clause, following.rest).tokens)
            quote = following.quote if clause.quote in following.quote else clause.quote
            found[index] = evolve(clause, words=words, quote=quote)
    return found


def _shared(clause: Clause, rest: Span) -> Span:
    if not clause.rest and clause.verb not in ("commit", "push", "deploy", "merge", "rebase"):
        return rest
    if asking := row("without-asking").find(rest):
        return rest[asking.start :]
    # "Don't commit or push to main" is about main twice, and so with a condition.
    return rest if not clause.rest and clause.mood != "request" and row("shared-place").at(rest) else rest[:0]


def _with_approval(clause: Clause) -> Clause:
    name = {"forbid": "without-asking", "request": "after-approval", "permit": "after-approval"}.get(clause.mood)
    found = row(name).find(clause.words) if name else None
    return evolve(clause, mood="ask-first", words=found.before) if found else clause


def _quote(sentence: Sentence, start: int, end: int) -> str:
    text = sentence.span[start:end].text.rstrip(".!。！")
    is_lent = sentence.frame.words and sentence.frame.kind != "checks"
    return f"{sentence.frame.words}: {text}" if is_lent else text
