"""The constraints that a clause sets, and what a later clause leaves of them."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from attrs import evolve

from jev_server.contract.words.acts import COMMANDS, banned_acts
from jev_server.contract.words.clauses import Clause
from jev_server.contract.words.consent import Wish
from jev_server.contract.words.literals import content
from jev_server.contract.words.scopes import DOCUMENTS, ITEMS, NOTHING_MORE, Scope, read_scope, sure_paths
from jev_server.contract.words.verbs import EDITS
from jev_server.model.text import Pattern
from jev_server.model.words import Act, Constraint

MAKE_CHANGES = Pattern(r"(?:any )?(?:(code|file) )?(?:changes|edits|modifications)\b ?(?:to |in )?")
CONDITIONAL = Pattern(r"\b(?:if|when|unless|until)\b(?! (?:I|we|told|asked|instructed|explicitly|further)\b)")
# Asking for the key lifts a ban on any of its values too.
ALSO_LIFTS: dict[Act, tuple[Act, ...]] = {"test": ("run",), "delete": ("write",), "run": ("test",)}


def constraints_of(clause: Clause) -> Iterator[Constraint]:
    if clause.mood in ("ban", "pause") and not clause.only:
        yield from (evolve(ban, pause=clause.mood == "pause") for ban in _bans(clause))
    elif clause.only and clause.mood == "request" and clause.verb in EDITS and (paths := sure_paths(clause.rest)):
        yield Constraint("write", clause.quote, excepts=paths)


def _bans(clause: Clause) -> Iterator[Constraint]:
    verb, rest = clause.verb, clause.rest
    if clause.mood == "ban" and CONDITIONAL.search(rest):
        return
    if verb == "make" and (changes := MAKE_CHANGES.match(rest)):
        verb, rest = "modify", rest[changes.end() :] or changes[1] or ""
    if verb == "implement" and NOTHING_MORE.fullmatch(rest.removeprefix("anything").removeprefix("it")):
        verb, rest = "modify", "code"
    # "Don't run tests or any code" names two acts with one verb.
    objects = ITEMS.split(rest) if verb == "run" else [rest]
    named = [found for item in objects for found in banned_acts(verb, item)]
    yield from (Constraint(found.act, clause.quote, found.targets) for found in named)
    if verb == "run" and not named:
        yield from (Constraint(act, clause.quote) for act, start in COMMANDS if start.fullmatch(content(rest)))
    elif verb in EDITS and not named:
        yield from _on_files("write", read_scope(rest), clause.quote)
    elif verb in ("delete", "remove", "rm") and not named:
        scope = read_scope(rest)
        if scope.excepts != DOCUMENTS:  # "Don't delete any code" is about lines.
            yield from _on_files("delete", scope, clause.quote)


def _on_files(act: Act, scope: Scope, quote: str) -> Iterator[Constraint]:
    if scope.everything or scope.paths or scope.tests:
        yield Constraint(act, quote, scope.paths, scope.tests, scope.excepts)


def is_read_only(constraint: Constraint) -> bool:
    return (
        constraint.act == "write"
        and not (constraint.targets or constraint.tests)
        and constraint.excepts in ((), DOCUMENTS)
    )


def after(constraint: Constraint, wish: Wish) -> Constraint | None:
    """What is left of a constraint once the user has asked for something, or permitted it."""
    if constraint.act != wish.act and constraint.act not in ALSO_LIFTS.get(wish.act, ()):
        return constraint
    if constraint.pause and not wish.permits:  # Asking for one push does not end "ask me before you push".
        return constraint
    if constraint.act not in ("write", "delete"):
        left = tuple(target for target in constraint.targets if target not in wish.targets)
        return evolve(constraint, targets=left) if left else None
    if wish.everything or is_read_only(constraint):
        return None
    if constraint.act == "delete" and not (constraint.targets or constraint.tests or wish.targets):
        return None
    if not (constraint.targets or constraint.tests):
        return evolve(constraint, excepts=tuple(dict.fromkeys(constraint.excepts + wish.targets)))
    return _narrowed(constraint, wish)


def _narrowed(constraint: Constraint, wish: Wish) -> Constraint | None:
    left = tuple(
        target
        for target in constraint.targets
        if not any(
            _covers(path, target) or _covers(target, path) and "/" not in target and "." in target and "*" not in target
            for path in wish.targets
        )
        and not (wish.tests and "test" in target)
    )
    tests = (
        constraint.tests and not wish.tests and not any(path.strip("/") in ("test", "tests") for path in wish.targets)
    )
    freed = [
        path for path in wish.targets if any(_covers(target, path) for target in left) or (tests and _is_test(path))
    ]
    excepts = tuple(dict.fromkeys((*constraint.excepts, *freed)))
    return evolve(constraint, targets=left, tests=tests, excepts=excepts) if left or tests else None


def _covers(wide: str, path: str) -> bool:
    wide, path = wide.removeprefix("./").rstrip("/"), path.removeprefix("./").rstrip("/")
    return any(fnmatchcase(path, form) for form in (wide, f"{wide}/*", f"*/{wide}"))


def _is_test(path: str) -> bool:
    return "test" in path.lower() or "spec" in path.lower()
