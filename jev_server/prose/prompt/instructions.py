"""Reads standing instructions: a project's CLAUDE.md or AGENTS.md, or the body of a command or a skill.

Such a text is mostly description, and nobody is there to explain it, so it is read more strictly than a message. Text
under a condition, an example or a phase sets nothing. A check needs a moment, or words such as "must pass". Only the
nearest heading and lead-in are looked at, so a scope that was set further up is missed.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, filterfalse

from attrs import evolve

from jev_server.model.text import Pattern
from jev_server.model.words import ActKind, Constraint, DueCheck, Moment, Words
from jev_server.prose.markdown import Block
from jev_server.prose.negation import CONDITION, NEGATION, is_negated, opens_with_condition
from jev_server.prose.prompt.checks import check_phrases
from jev_server.prose.prompt.clauses import Clause
from jev_server.prose.prompt.commands import acts_in, commands_in, is_known_check
from jev_server.prose.prompt.constraints import covers_all, is_read_only
from jev_server.prose.prompt.passage import MOST, first_few, grants_beside, own_constraints, read_requests
from jev_server.prose.prompt.pasted import untagged_blocks
from jev_server.prose.prompt.requests import Request
from jev_server.prose.prompt.sentences import Sentence, fenced_lines, read_sentences
from jev_server.prose.prompt.topics import hosts_in
from jev_server.prose.prompt.vocabulary import row
from jev_server.prose.tokens import Span

MOST_CHARS = 200_000
MOST_MIDDLE_CHARS = 40_000
MOST_FENCES = 60
MOST_SINGLE_PURPOSE = 80  # In sentences.
MOMENTS: tuple[Moment, ...] = ("finish", "commit", "push")
SHELLS = ("", "bash", "sh", "shell", "zsh", "console")
PLACEHOLDER = Pattern(
    r"<[\w ./|-]{1,60}>|\{\{?[\w .-]{1,60}\}\}?|\[[\w .-]{1,60}\]|\$[\w({]|\.\.\.(?<!/\.\.\.)|path/to", 0
)
# A command that does one of these stands for its act. Any other covers only itself, since its target matters.
WHOLE_ACTS: tuple[ActKind, ...] = ("commit", "pull-request", "comment", "publish", "release")
UNASKED: tuple[ActKind, ...] = ("write", "test", "run", "install")
ROUTINE_ACTS: tuple[ActKind, ...] = ("commit", "push", "pull-request", "comment")
REMOTE_ACTS = ("push", "pull-request", "comment", "merge", "release")


def read_instructions(text: str) -> Words:
    text = text[:MOST_CHARS]
    blocks = untagged_blocks(text)
    said = list(read_sentences([block for block in blocks if block.is_prose], MOST_MIDDLE_CHARS))
    fences = list(filter(_is_shell, blocks))[:MOST_FENCES]
    general, clauses, requests = _read_prose(said)
    constraints = [each for each in own_constraints(clauses, []) if _is_for_all_of(said, each)]
    requests += chain.from_iterable(map(_called_for, filterfalse(_only_shows, fences)))
    grants = grants_beside(filter(_needs_consent, requests), constraints)
    due = first_few(chain(*map(_due_in, general), *map(_due_in_fence, fences)), most=2 * MOST)
    return Words(
        constraints=tuple(evolve(each, for_now=False) for each in constraints),
        grants=grants,
        checks=first_few(check.command for check in due if check.before == "finish"),
        due=first_few(check for check in due if check.before != "finish"),
        named=first_few(hosts_in(text)),
        intents=("about-remote",) if any(grant.act in REMOTE_ACTS for grant in grants) else (),
    )


def _read_prose(said: list[Sentence]) -> tuple[list[Sentence], list[Clause], list[Request]]:
    """The sentences that always hold, their clauses, and the steps that any sentence calls for."""
    general, clauses, requests = list[Sentence](), list[Clause](), list[Request]()
    for sentence, is_general in _with_generality(said):
        own, asked, _ = read_requests([sentence])
        requests += _steps(asked, sentence, is_general and bool(own and own[0].verb))
        if is_general:
            general.append(sentence)
            clauses += own
    return general, clauses, requests


def _is_for_all_of(said: list[Sentence], constraint: Constraint) -> bool:
    """In a text that asks for changes, a constraint on every file belongs to one role or step of it."""
    return constraint.act == "delete" or not covers_all(constraint) or (is_read_only(constraint) and _only_reads(said))


def _only_reads(said: list[Sentence]) -> bool:
    """It is short enough to have one purpose, and nowhere speaks of making a change or of a later stage."""
    return len(said) <= MOST_SINGLE_PURPOSE and not any(
        not is_negated(each.span, found.start)
        for each in said
        for found in row("goes-on-to-change").find_all(each.span)
    )


def _is_shell(block: Block) -> bool:
    return block.kind == "fence" and block.info.lower() in SHELLS


@lru_cache(maxsize=256)
def _has(name: str, text: str) -> bool:
    return bool(row(name).find(Span(text[-300:])))


def _is_narrow(block: Block) -> bool:
    return _has("narrow-scope", block.heading) or _has("narrow-scope", block.lead)


def _only_shows(block: Block) -> bool:
    """It is a list of commands that exist, an example, or something not to do."""
    is_warning = block.kind == "fence" and NEGATION.find(Span(block.lead[-300:]))
    return bool(is_warning) or _has("only-shows", block.heading) or _has("only-shows", block.lead)


def _steps(asked: list[Request], sentence: Sentence, is_general: bool) -> list[Request]:
    """An act that cannot be taken back needs an order: no title, no remark, and no step that is taken sometimes."""
    if not asked or _only_shows(sentence.block):
        return []
    is_title = len(sentence.span) < 3 or sentence.block.kind == "heading"
    is_plain = is_general and not is_title and not CONDITION.find(sentence.span)
    return [each for each in asked if each.act in ROUTINE_ACTS or (is_plain and (each.is_order or each.command))]


def _with_generality(said: list[Sentence]) -> Iterator[tuple[Sentence, bool]]:
    """Each sentence, and whether it always holds. A condition covers the rest of its paragraph."""
    conditional = None
    for sentence in said:
        if opens_with_condition(sentence.span) and _is_conditional(sentence.span):
            conditional = sentence.block
        yield sentence, sentence.block is not conditional and not _is_narrow(sentence.block)


def _is_conditional(span: Span) -> bool:
    """ "When you are done" is a moment, and no condition."""
    return any(not row("before-finish").at(span, found.start) for found in CONDITION.find_all(span))


def _moment(span: Span) -> Moment | None:
    return next((moment for moment in MOMENTS if row(f"before-{moment}").find(span)), None)


def _moment_above(block: Block) -> Moment | None:
    """A lead-in that names no moment may still only introduce the list of its heading: "Run:"."""
    lead = Span(block.lead[-300:])
    if NEGATION.find(lead) or row("runs-by-itself").find(lead):
        return None
    is_bare = not lead or row("run-these").find(lead)
    return _moment(lead) or (_moment(Span(block.heading[:300])) if is_bare else None)


def _due_in(sentence: Sentence) -> Iterator[DueCheck]:
    if "<code>" not in sentence.span.keys:
        return
    own, above = _moment(sentence.span), _moment_above(sentence.block)
    if _is_conditional(sentence.span):
        return
    for found in check_phrases(sentence, in_list=above is not None):
        # "Verify with X" and "run X after your schema change" tell how, and not when.
        is_how_to = found["how"] or found.span.keys[0] == "run"
        if moment := own or above or (None if is_how_to or sentence.block.number else "finish"):
            yield from (DueCheck(code, moment) for code in found["commands"].of_kind("code") if _is_plain_check(code))


def _due_in_fence(fence: Block) -> Iterator[DueCheck]:
    if not _is_narrow(fence) and (moment := _moment_above(fence)):
        yield from (DueCheck(line, moment) for line in fenced_lines(fence) if _is_plain_check(line))


def _is_plain_check(code: str) -> bool:
    return not PLACEHOLDER.search(code) and is_known_check(code)


def _needs_consent(request: Request) -> bool:
    acts = acts_in(request.command) if request.command else (request.act,)
    return any(act not in UNASKED for act in acts)


def _called_for(fence: Block) -> Iterator[Request]:
    script = "\n".join(fenced_lines(fence))
    for command in commands_in(PLACEHOLDER.sub(lambda found: found[0] if found[0][0] == "$" else "$X", script)):
        for act in acts_in(command.text):
            if act in WHOLE_ACTS or (
                act == "push" and "$" in command.text and "force-push" not in acts_in(command.text)
            ):
                yield Request(act)
            elif len(command.text) < 200:
                yield Request(act, command=command.text)
