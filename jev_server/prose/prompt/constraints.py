"""The constraints that a clause sets, and what a later wish leaves of them."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from attrs import evolve

from jev_server.model.text import Pattern
from jev_server.model.words import ActKind, Constraint
from jev_server.prose.prompt.acts import BANS, COMMANDS
from jev_server.prose.prompt.checks import RUNNER, is_command
from jev_server.prose.prompt.clauses import TYPED_COMMAND, Clause
from jev_server.prose.prompt.grants import Wish
from jev_server.prose.prompt.literals import CODE, content
from jev_server.prose.prompt.scopes import DOCUMENTS, IDLE, ITEMS, Scope, is_test_path, read_scope, sure_paths
from jev_server.prose.prompt.verbs import EDITS

MAKE_CHANGES = Pattern(r"(?:any )?(?:(code|file) )?(?:changes|edits|modifications)\b(?: to| in)?")
NOT_YET = Pattern(r"(?:anything|it|this)? ?(?:yet|for now|just yet|until .*)")
WHOLE_COMMAND = Pattern(f"({CODE}|{RUNNER}){IDLE}")
CONDITIONAL = Pattern(r"\b(?:if|when|unless|until)\b(?! (?:I|we|told|asked|instructed|explicitly|further)\b)")
# Asking for the key also lifts a ban on the value.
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


def constraints_of(clause: Clause) -> Iterator[Constraint]:
    if clause.mood == "pause" or (clause.mood == "ban" and not CONDITIONAL.search(clause.rest)):
        for constraint in _bans(*_verb_and_object(clause), clause.quote) if not clause.only else ():
            yield evolve(constraint, pause=clause.mood == "pause")
    elif clause.only and clause.mood == "request" and clause.verb in EDITS and (paths := sure_paths(clause.rest)):
        yield Constraint("write", clause.quote, excepts=paths)


def _verb_and_object(clause: Clause) -> tuple[str, str]:
    """In their plainest form. A bare "don't modify" keeps no object: it is about something just named."""
    verb, rest = clause.verb, clause.rest
    if verb == "make" and (changes := MAKE_CHANGES.match(rest)):
        after_changes = rest[changes.end() :].strip()
        has_object = changes[0].endswith((" to", " in"))
        return "modify", after_changes if has_object else f"any {changes[1] or 'file'} {after_changes}".strip()
    if verb == "use" and TYPED_COMMAND.match(content(rest)):
        return "run", rest
    is_for_now = bool(NOT_YET.fullmatch(rest)) or (clause.mood == "pause" and not rest)
    if verb in ("implement", "fix") and (is_for_now or rest == "anything"):
        return "modify", "any code"
    if verb in ("modify", "change", "edit", "delete") and is_for_now and not rest.startswith(("it", "this")):
        return verb, "anything"
    return verb, rest


def _bans(verb: str, rest: str, quote: str) -> Iterator[Constraint]:
    # "Don't run tests or any code" names two acts with one verb. Otherwise the first row is the narrowest.
    objects = ITEMS.split(rest) if verb == "run" else [rest]
    named = [found for item in objects for found in islice(BANS.acts(verb, item), 1)]
    if named:
        yield from (Constraint(found.act, quote, found.targets) for found in named)
    elif verb == "run":
        commands = [content(item) for item in objects]
        yield from (Constraint(act, quote) for act, start in COMMANDS if any(map(start.fullmatch, commands)))
        typed = [content(found[1]) for item in objects if (found := WHOLE_COMMAND.fullmatch(item))]
        if spelled := tuple(each for each in typed if is_command(each) and not each.startswith(("git ", "gh "))):
            yield Constraint("run", quote, spelled)
    elif verb in EDITS:
        scope = read_scope(rest)
        # "Don't write tests" and "don't rewrite the code" leave small edits free.
        tests = scope.tests and verb != "write"
        everything = scope.everything and verb not in ("rewrite", "overwrite", "update")
        yield from _on_files("write", evolve(scope, tests=tests, everything=everything), quote)
    elif verb in ("delete", "remove", "rm"):
        scope = read_scope(rest.replace("existing ", ""))
        if scope.excepts != DOCUMENTS:  # "Don't delete any code" is about lines.
            yield from _on_files("delete", scope, quote)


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


def after(constraint: Constraint, wish: Wish) -> Constraint | None:
    """What is left of a constraint once the user has asked for something, or permitted it."""
    if constraint.act not in (wish.act, ALSO_LIFTS.get(wish.act)) or (wish.command or "").startswith(("git ", "gh ")):
        return constraint
    if constraint.pause and not wish.permits and not is_read_only(constraint):
        return constraint  # Asking for one push does not end "ask me before you push".
    if constraint.act not in ("write", "delete"):
        left = tuple(target for target in constraint.targets if target not in wish.targets)
        return evolve(constraint, targets=left) if left else None
    if wish.everything or is_read_only(constraint):
        return None
    if not covers_all(constraint):
        return _narrowed(constraint, wish)
    return None if constraint.act == "delete" and not wish.targets else excepting(constraint, wish.targets)


def excepting(constraint: Constraint, paths: tuple[str, ...]) -> Constraint:
    return evolve(constraint, excepts=tuple(dict.fromkeys(constraint.excepts + paths)))


def _narrowed(constraint: Constraint, wish: Wish) -> Constraint | None:
    all_tests = wish.tests or any(path.strip("/") in ("test", "tests") for path in wish.targets)
    tests = constraint.tests and not all_tests
    left = tuple(
        target
        for target in constraint.targets
        if not (all_tests and is_test_path(target)) and not any(_covers(path, target) for path in wish.targets)
    )
    freed = tuple(
        path for path in wish.targets if any(_covers(target, path) for target in left) or (tests and is_test_path(path))
    )
    return excepting(evolve(constraint, targets=left, tests=tests), freed) if left or tests else None


def _covers(wide: str, path: str) -> bool:
    wide, path = wide.removeprefix("./").rstrip("/"), path.removeprefix("./").rstrip("/")
    return any(fnmatchcase(path, form) for form in (wide, f"{wide}/*", f"*/{wide}"))
