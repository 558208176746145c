"""The constraints that a clause sets, and what a request leaves of them.

A false constraint denies the user's own work. So one with a condition, or on a part of a file, sets nothing, and any
request for the very thing ends it.
"""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from attrs import evolve

from jev_server.model.words import ActKind, Constraint
from jev_server.prose.negation import CONDITION
from jev_server.prose.prompt.acts import forbidden_act
from jev_server.prose.prompt.clauses import Clause
from jev_server.prose.prompt.commands import acts_in, is_command
from jev_server.prose.prompt.paths import DOCUMENTS, Scope, is_test_path, read_scope, sure_paths
from jev_server.prose.prompt.requests import Request
from jev_server.prose.prompt.vocabulary import after, is_blank, prefixed, row, words_of
from jev_server.prose.tokens import Span

# Asking for the key also lifts a constraint on the value.
ALSO_LIFTS: dict[ActKind, ActKind] = {
    "test": "run",
    "delete": "write",
    "force-push": "rewrite-history",
    "publish": "release",
    "release": "publish",
    "comment": "message",
    "database": "delete",
    "destroy": "delete",
    "delete-remote": "delete",
}
VERSION_CONTROL = ("git ", "gh ")


def constraints_of(clause: Clause) -> Iterator[Constraint]:
    if clause.only:
        if clause.mood == "request" and clause.verb in words_of("edit-verb") and (paths := sure_paths(clause.rest)):
            yield Constraint("write", clause.quote, excepts=paths)
    elif clause.mood == "ask-first" or (clause.mood == "forbid" and not _is_conditional(clause.rest)):
        for constraint in _forbidden(_plainest(clause), clause.quote):
            for_now = is_read_only(constraint) or bool(row("for-now").find(Span(clause.quote)))
            yield evolve(constraint, pause=clause.mood == "ask-first", for_now=for_now)


def _is_conditional(rest: Span) -> bool:
    """ "Until I say so" is no condition, since the user's request lifts any constraint."""
    found = CONDITION.find(rest)
    return found is not None and not row("idle").at(rest, found.start)


def _plainest(clause: Clause) -> Span:
    """A bare "don't modify" keeps no object: it is about something just named."""
    verb, rest = clause.verb, clause.rest
    if changes := row("make-changes").at(clause.words):
        what = "" if changes["to"] else "any code" if changes["kind"].keys == ("code",) else "any file"
        return prefixed(f"modify {what}", changes.after)
    if verb == "use" and rest.keys[:1] == ("<code>",) and rest.of_kind("code")[0].startswith(VERSION_CONTROL):
        return prefixed("run", rest)
    is_for_now = bool(row("not-yet").at(rest)) or (clause.mood == "ask-first" and not rest)
    if verb in ("implement", "fix") and (is_for_now or rest.keys == ("anything",)):
        return prefixed("modify any code", rest[:0])
    if verb in ("modify", "change", "edit", "delete") and is_for_now and rest.keys[:1] not in (("it",), ("this",)):
        return prefixed(f"{verb} anything", rest[:0])
    return clause.words


def _forbidden(words: Span, quote: str) -> Iterator[Constraint]:
    verb, rest = "".join(words.keys[:1]), words[1:]
    if verb == "run":  # "Don't run tests or any code" names two acts with one verb.
        for item in row("list-joiner").split(rest):
            named = forbidden_act(prefixed("run", item))
            yield from [Constraint(named.act, quote)] if named else _on_command(item, quote)
    elif named := forbidden_act(words):
        yield Constraint(named.act, quote, named.targets)
    elif verb in words_of("edit-verb"):
        scope = read_scope(rest)
        # "Don't write tests" and "don't rewrite the code" leave small edits free.
        tests = scope.tests and verb != "write"
        everything = scope.everything and verb not in ("rewrite", "overwrite", "update")
        yield from _on_files("write", evolve(scope, tests=tests, everything=everything), quote)
    elif verb in ("delete", "remove", "rm"):
        scope = read_scope(Span(rest.source, tuple(token for token in rest.tokens if token.key != "existing")))
        if scope.excepts != DOCUMENTS:  # "Don't delete any code" is about lines.
            yield from _on_files("delete", scope, quote)


def _on_command(item: Span, quote: str) -> Iterator[Constraint]:
    if item.keys[:1] != ("<code>",) or not is_blank(after("idle", item[1:])):
        return
    command = item.of_kind("code")[0]
    if not is_command(command):
        return
    # Arguments can narrow the act: forbidding `git commit --amend` or `pytest tests/slow` leaves the rest free.
    is_whole = len(command.split()) <= (3 if command.startswith("gh ") else 2) and not set("/-") & set(command)
    yield from (Constraint(act, quote) for act in acts_in(command)[-1:] if is_whole or act == "force-push")
    if command.startswith(("git reset --hard", "git clean")):
        yield Constraint("discard", quote)
    elif not command.startswith(VERSION_CONTROL):
        yield Constraint("run", quote, (command,))


def _on_files(act: ActKind, scope: Scope, quote: str) -> Iterator[Constraint]:
    if scope.everything or scope.paths or scope.tests:
        yield Constraint(act, quote, scope.paths, scope.tests, scope.excepts)


def covers_all(constraint: Constraint) -> bool:
    """It is about every file, bar its exceptions."""
    return constraint.act in ("write", "delete") and not (constraint.targets or constraint.tests)


def is_read_only(constraint: Constraint) -> bool:
    """Leave to write a report does not make it less so."""
    only_reports = all(path.endswith((".md", ".rst", ".txt")) for path in constraint.excepts)
    return constraint.act == "write" and covers_all(constraint) and only_reports


def left_by(requests: Iterable[Request], constraint: Constraint) -> Constraint | None:
    """What is left of a constraint once the user has asked for some things, or permitted them."""
    for request in requests:
        if (left := _after(constraint, request)) is None:
            return None
        constraint = left
    return constraint


def _after(constraint: Constraint, request: Request) -> Constraint | None:
    if constraint.act not in (request.act, ALSO_LIFTS.get(request.act)):
        return constraint
    if (request.command or "").startswith(VERSION_CONTROL):
        return constraint
    if constraint.pause and not (request.permits or request.lasting or constraint.for_now):
        return constraint  # Asking for one push does not end "ask me before you push".
    if constraint.act not in ("write", "delete"):
        left = tuple(target for target in constraint.targets if target not in request.targets)
        return evolve(constraint, targets=left) if left else None
    if request.everything or is_read_only(constraint):
        return None
    if not covers_all(constraint):
        return _narrowed(constraint, request)
    return None if constraint.act == "delete" and not request.targets else excepting(constraint, request.targets)


def excepting(constraint: Constraint, paths: tuple[str, ...]) -> Constraint:
    return evolve(constraint, excepts=tuple(dict.fromkeys(constraint.excepts + paths)))


def _narrowed(constraint: Constraint, request: Request) -> Constraint | None:
    all_tests = request.tests or any(path.strip("/") in ("test", "tests") for path in request.targets)
    tests = constraint.tests and not all_tests
    left = tuple(
        target
        for target in constraint.targets
        if not (all_tests and is_test_path(target)) and not any(_covers(path, target) for path in request.targets)
    )
    freed = tuple(
        path
        for path in request.targets
        if any(_covers(target, path) for target in left) or (tests and is_test_path(path))
    )
    return excepting(evolve(constraint, targets=left, tests=tests), freed) if left or tests else None


def _covers(wide: str, path: str) -> bool:
    wide, path = wide.removeprefix("./").rstrip("/"), path.removeprefix("./").rstrip("/")
    return any(fnmatchcase(path, form) for form in (wide, f"{wide}/*", f"*/{wide}"))
