"""What a clause asks for or permits."""

from collections.abc import Iterator

from attrs import evolve, frozen

from jev_server.model.text import Pattern
from jev_server.model.words import ActKind, Grant
from jev_server.prose.negation import is_negated
from jev_server.prose.prompt.acts import requested_acts
from jev_server.prose.prompt.clauses import ASKING, Clause
from jev_server.prose.prompt.commands import acts_in, is_command
from jev_server.prose.prompt.paths import is_test_path, leading_paths, mentioned_paths, read_scope
from jev_server.prose.prompt.vocabulary import row, words_of
from jev_server.prose.tokens import Span

# What an act cannot be done without. These lift constraints; the gate knows how far they are granted.
NEEDS: dict[ActKind, tuple[ActKind, ...]] = {"push": ("commit",), "pull-request": ("push", "commit")}
ANY_OBJECT: tuple[ActKind, ...] = ("commit", "install")  # These verbs name their act whatever their object.
SHIPPING: tuple[ActKind, ...] = ("pull-request", "push", "commit")
SLASH_COMMAND = Pattern(r"\s*[/$](?:[\w-]+:)?([a-z][\w-]*)(?:\s|$)")
SLASH_WORDS: dict[str, tuple[ActKind, ...]] = {
    "commit": ("commit",),
    "push": ("push", "commit"),
    "pr": SHIPPING,
    "ship": SHIPPING,
    "deploy": ("deploy",),
    "publish": ("publish",),
    "release": ("release",),
    "merge": ("merge",),
}
# Rows whose words stand for one command, and so allow less than its whole act.
COMMAND_WORDS: dict[str, tuple[ActKind, str]] = {
    "keep-a-side": ("discard", "git checkout --theirs ."),
    "delete-branches": ("discard", "git branch -D"),
    "delete-worktrees": ("discard", "git worktree remove --force"),
    "commit-everything": ("share", "git add -A"),
}
BYPASS_FLAGS = frozenset(("--no-verify", "--no-gpg-sign"))
SETTINGS = Pattern(r"(?:.*/)?jev\.toml|.*jev-server/config\.toml")


@frozen
class Request:
    """Something asked for or permitted. It lifts constraints, whether or not it is exact enough to be a grant."""

    act: ActKind
    targets: tuple[str, ...] = ()
    tests: bool = False
    everything: bool = False
    permits: bool = False
    command: str | None = None
    is_grant: bool = True
    lasting: bool = False
    is_order: bool = False
    """The act itself was named, and the agent is plainly told to do it."""
    own_branch: bool = False

    def grant(self) -> Grant:
        return Grant(self.act, self.targets, self.command, self.lasting, own_branch=self.own_branch)


def requests_of(clause: Clause) -> Iterator[Request]:
    if clause.mood not in ASKING:
        return
    permits = clause.mood == "permit"
    on_acts = list(_on_acts(clause.words, permits)) if clause.verb else []
    for each in (*(on_acts or _on_files(clause, permits)), *_on_commands(clause), *_on_means(clause.words)):
        is_grant, is_order = each.is_grant and clause.mood != "suggest", each.is_order and clause.mood == "request"
        yield evolve(each, permits=permits, is_grant=is_grant, is_order=is_order)


def slash_requests(text: str) -> Iterator[Request]:
    """`/commit-push-pr` names three acts. `/review-pr` names none, for it has a word that is no act."""
    if command := SLASH_COMMAND.match(text):
        words = set(command[1].lower().replace("_", "-").split("-")) - words_of("slash-filler")
        if words <= SLASH_WORDS.keys():
            words -= {"pr"} if "merge" in words else set()
            yield from (Request(act) for word in sorted(words) for act in SLASH_WORDS[word])


def command_requests(command: str) -> Iterator[Request]:
    yield Request("run", command=command)
    yield from (Request(act, is_grant=False) for act in acts_in(command))


def with_needs(request: Request) -> Iterator[Request]:
    yield request
    yield from (Request(act, is_grant=False) for act in NEEDS.get(request.act, ()) if not request.permits)
    if request.act == "force-push":
        yield evolve(request, act="push", is_order=False)


def _on_acts(words: Span, permits: bool) -> Iterator[Request]:
    named = list(requested_acts(words))
    for act in ANY_OBJECT:
        if words.keys[0] == act and "".join(words.keys[:2]).isascii() and all(each.act != act for each in named):
            yield Request(act)
    for found in named:
        is_of_files = found.act == "discard" and not found.targets and row("own-changes").find(words)
        targets = mentioned_paths(words) if is_of_files else found.targets
        own_branch = found.act in ("push", "force-push") and not targets and "branch" in words.keys
        request = Request(found.act, targets, permits=permits, is_order=True, own_branch=own_branch)
        yield from with_needs(request) if found.is_new else [request]
    if row("ship-it").at(words):
        yield from map(Request, reversed(SHIPPING))


def _on_means(words: Span) -> Iterator[Request]:
    """Words about how an act is to be done, which allow more than the act alone would."""
    if (bypass := row("bypass").find(words)) and not is_negated(words, bypass.start):
        yield Request("bypass", (bypass.labels[0][0],))
    elif (flags := BYPASS_FLAGS.intersection(words.of_kind("code"))) and not is_negated(words, len(words) - 1):
        yield Request("bypass", tuple(sorted(flags)))
    for name, (act, command) in COMMAND_WORDS.items():
        if (found := row(name).find(words)) and not is_negated(words, found.start):
            yield Request(act, command=command)


def _on_files(clause: Clause, permits: bool) -> Iterator[Request]:
    verb, reference = clause.verb, row("reference").find(clause.rest)
    if verb in words_of("edit-verb", "change-verb", "delete-verb", "undo-verb"):
        yield from _on_objects(verb, reference.before if reference else clause.rest, permits)
    elif row("go-ahead").at(clause.words) or (not verb and _is_other_order(clause.words)):
        yield Request("write", is_grant=False)
    elif verb in ("run", "rerun", "execute") and clause.rest.keys[:1] != ("<code>",):
        yield Request("run", is_grant=False)


def _is_other_order(words: Span) -> bool:
    found = row("other-order").at(words)
    return found is not None and len(verb := found["verb"].keys[0]) > 3 and not verb.endswith(("s", "ed", "ing"))


def _on_objects(verb: str, rest: Span, permits: bool) -> Iterator[Request]:
    scope = read_scope(rest)
    everything = (scope.everything and not scope.excepts) or (permits and bool(row("said-before").at(rest)))
    tests = bool(row("the-tests").at(rest) or row("some-test").at(rest))
    write = Request("write", scope.paths or mentioned_paths(rest), tests, everything)
    if deletion := _deletion(verb, rest, write):
        yield deletion
    elif verb in words_of("undo-verb") and write.targets:
        is_exact = bool(scope.paths or {"change", "changes", "edits"} & {*rest.keys})
        yield Request("discard", write.targets, is_grant=is_exact)
        yield Request("write", write.targets)
    elif verb in words_of("edit-verb", "change-verb", "delete-verb"):
        yield from _change(verb, rest, write, permits)


def _deletion(verb: str, rest: Span, write: Request) -> Request | None:
    if verb not in words_of("delete-verb") or _is_from_within(rest):
        return None
    paths = leading_paths(rest[1:] if rest.keys[:1] in (("up",), ("out",)) else rest)
    is_of_files = paths or write.tests or row("some-files").at(rest)
    return evolve(write, act="delete", targets=paths, is_grant=bool(paths)) if is_of_files else None


def _change(verb: str, rest: Span, write: Request, permits: bool) -> Iterator[Request]:
    paths, tests = write.targets, write.tests and verb not in ("add", "create", "write")
    if not paths and row("only-words").at(rest):
        return
    if verb in words_of("mend-verb") and not permits and not row("tests-themselves-meant").find(rest):
        paths, tests = tuple(path for path in paths if not is_test_path(path)), False
    yield evolve(write, targets=paths, tests=tests, is_grant=bool(paths))
    if any(map(SETTINGS.fullmatch, paths)):
        yield Request("settings")


def _is_from_within(rest: Span) -> bool:
    """ "Remove debug.log from .gitignore" deletes no file."""
    found = row("from-within").find(rest)
    return found is not None and not "".join(found.after.keys[:1]).endswith("/")


def _on_commands(clause: Clause) -> Iterator[Request]:
    if "<code>" not in clause.words.keys:
        return
    listed = row("commands").at(clause.rest) if clause.verb in words_of("run-verb") else None
    spelled = listed.span.of_kind("code") if listed else []
    if clause.verb in words_of("doing-verb", "delete-verb", "undo-verb"):
        spelled += [code for found in row("means-of").find_all(clause.rest) for code in found.span.of_kind("code")]
    for command in filter(is_command, spelled):
        yield from command_requests(command)
