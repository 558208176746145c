"""What a clause asks for or permits."""

from collections.abc import Iterator

from attrs import evolve, frozen

from jev_server.model.text import Pattern, any_of
from jev_server.model.words import ActKind, Grant
from jev_server.prose.prompt.acts import COMMANDS, REQUESTS
from jev_server.prose.prompt.checks import is_command
from jev_server.prose.prompt.clauses import TYPED_COMMAND, Clause
from jev_server.prose.prompt.literals import CODE, content, unseal
from jev_server.prose.prompt.scopes import TESTS, is_test_path, leading_paths, mentioned_paths, read_scope
from jev_server.prose.prompt.verbs import ACTS, CHANGES, DELETES

RUNS = ("run", "rerun", "re-run", "execute", "use", "do", "try")
MENDS = ("fix", "make", "get", "resolve", "address", "solve", "repair", "sort")
UNDOES = ("discard", "revert", "restore", "reset", "undo", "throw")

MEANS: dict[ActKind, tuple[ActKind, ...]] = {"push": ("commit",), "pull-request": ("push", "commit")}

NEW_PULL_REQUEST = Pattern(r"(?!update|close|edit|reopen).*\b(?:PR|MR|request)")
LISTED_CODE = Pattern(rf"(?:^|(?:,| and| then) )({CODE})")
CODE_AS_MEANS = Pattern(rf"\b(?:with|using|via|by running|command) ({CODE})")
END_OF_COMMAND = Pattern(r",| (?:and|to|for|so|now|please|first|when|if|in|on|again)\b")
SLASH_COMMAND = Pattern(r"\s*/(?:[\w-]+:)?([a-z][\w-]*)(?:\s|$)")
SLASH_WORDS: dict[str, tuple[ActKind, ...]] = {
    "commit": ("commit",),
    "push": ("push", "commit"),
    "pr": ("pull-request", "push", "commit"),
    "deploy": ("deploy",),
    "publish": ("publish",),
    "release": ("release",),
    "merge": ("merge",),
}
SLASH_FILLERS = frozenset(("git", "gh", "and", "create", "open", "make", "new", "all", "quick", "smart"))
# Such a request is met by the answer, with no change to a file.
ONLY_WORDS = Pattern(
    r"(?:me |up |out |down )?(?:(?:an?|the|your|some) )?(?:\S+ )??(?:plan|summary|list|proposal|overview|explanation"
    r"|outline|suggestions?|recommendations?|answer|findings|analysis|sense|sure|note of)\b|(?:me|back)\b"
)
GO_AHEAD = any_of(
    r"go (?:ahead|for it|with)\b|proceed\b|do (?:it|that|this|so|them|both|all|the|option|step|\d)|carry (?:it )?out\b",
    r"(?:execute|run|start) (?:on |with )?(?:the|this|that|your) (?:plan|work|implementation)",
    r"start (?:cod|implement)ing",
)
# An order for a change whose verb is in no list ("capitalise the title"), or does not come first, as in Chinese.
OTHER_ORDER = any_of(
    r"(?!(?:think|consider|compare|count|search|inspect|examine|study|trace|walk|identify|name|clarify|expand|elaborate"
    r"|outline|estimate|assess|evaluate|audit|print|note|imagine|explore|thank|about|from|with|after|before|love|like"
    r"|ignore|forget|mind|[a-z]+(?:s|ed|ing))\b)[a-z]{4,} (?:the|all) ",
    r"(?:plan )?approved$",
    r"(?=.*[\u4e00-\u9fff])(?!.*(?:不|没|方案|计划|how|analyze|don't|was))(?:\S+ ){1,6}(?:modify|fix|implement|add)\b",
)
SAID_BEFORE = Pattern(r"(?:it|them|(?:that|those|these|the) files?)(?: now| after all| again| too)?$")
SOME_TEST = Pattern(r"(?:(?:the|that|this|those) (?:\w+ ){0,2}?(?:tests?|assertions?)|`?test_\w+)(?![\w./-])")
TESTS_THEMSELVES = Pattern(r"\b(?:too|as well|itself|themselves|instead|wrong|outdated|obsolete|assertions?)\b")
FROM_WITHIN = Pattern(r" from (?!(?:the |this |my )?(?:repo|disk|project|workspace|\S+ (?:folder|dir))|\S*/(?: |$))")
# The files after these are only referred to.
REFERENCE = Pattern(r" (?:like|as in|based on|according to|using|to match|described in|similar to|against) .*")
FILE_OBJECT = Pattern(r"(?:\S+ ){0,3}?(?:files?|folders?|director(?:y|ies))\b|(?:it|them|these|those|both)$")
SETTINGS = Pattern(r"(?:.*/)?jev\.toml|.*jev-server/config\.toml")


@frozen
class Wish:
    """Something asked for or permitted. It lifts constraints, whether or not it is exact enough to be a grant."""

    act: ActKind
    targets: tuple[str, ...] = ()
    tests: bool = False
    everything: bool = False
    permits: bool = False
    command: str | None = None
    grants: bool = True

    def grant(self) -> Grant:
        return Grant(self.act, self.targets, self.command)


def wishes_of(clause: Clause) -> Iterator[Wish]:
    if clause.mood not in ("request", "permit", "wish"):
        return
    permits = clause.mood == "permit"
    on_acts = list(_on_acts(clause.verb, clause.rest, permits))
    for wish in (*(on_acts or _on_files(clause.verb, clause.rest, permits)), *_on_commands(clause.verb, clause.rest)):
        yield evolve(wish, permits=permits, grants=wish.grants and clause.mood != "wish")


def slash_wishes(text: str) -> Iterator[Wish]:
    """`/commit-push-pr` names three acts. `/review-pr` names none, for it has a word that is no act."""
    if command := SLASH_COMMAND.match(text):
        words = set(command[1].lower().replace("_", "-").split("-")) - SLASH_FILLERS
        if words <= SLASH_WORDS.keys():
            words -= {"pr"} if "merge" in words else set()
            yield from (Wish(act) for word in sorted(words) for act in SLASH_WORDS[word])


def command_wishes(command: str) -> Iterator[Wish]:
    yield Wish("run", command=command)
    yield from (Wish(act, grants=False) for act, start in COMMANDS if start.match(command))


def with_means(wish: Wish) -> Iterator[Wish]:
    """The wish, and what it cannot be done without. Those lift bans; the gate knows how far they are granted."""
    yield wish
    yield from (Wish(act, grants=False) for act in MEANS.get(wish.act, ()) if not wish.permits)
    if wish.act == "force-push":
        yield evolve(wish, act="push")


def _on_acts(verb: str, rest: str, permits: bool) -> Iterator[Wish]:
    named = list(REQUESTS.acts(verb, rest))
    for found in named:
        wish = Wish(found.act, found.targets, permits=permits)
        yield from (
            with_means(wish) if found.act != "pull-request" or NEW_PULL_REQUEST.match(f"{verb} {rest}") else [wish]
        )
    if verb in ("install", "commit") and not named:
        yield Wish("install" if verb == "install" else "commit")


def _on_files(verb: str, rest: str, permits: bool) -> Iterator[Wish]:
    rest = REFERENCE.sub("", rest)
    scope = read_scope(rest)
    everything = (scope.everything and not scope.excepts) or (permits and bool(SAID_BEFORE.match(rest)))
    tests = bool(TESTS.match(rest) or SOME_TEST.match(rest))
    paths = scope.paths or mentioned_paths(rest)
    removes_files = verb in DELETES and not FROM_WITHIN.search(rest)
    deleted = leading_paths(rest.removeprefix("up ").removeprefix("out ")) if removes_files else ()
    if removes_files and (deleted or tests or FILE_OBJECT.match(rest)):
        yield Wish("delete", deleted, tests, everything, grants=bool(deleted))
    elif verb in UNDOES and paths:
        yield from (Wish("discard", paths, grants="change" in rest or bool(scope.paths)), Wish("write", paths))
    elif verb in CHANGES | DELETES and (paths or not ONLY_WORDS.match(rest)):
        if verb in MENDS and not permits and not TESTS_THEMSELVES.search(rest):
            # "Fix the tests" is most often a request to fix the code.
            paths, tests = tuple(path for path in paths if not is_test_path(path)), False
        is_new = verb in ("add", "create", "write")
        yield Wish("write", paths, tests and not is_new, everything, grants=bool(paths))
        if any(SETTINGS.fullmatch(path) for path in paths):
            yield Wish("settings")
    elif GO_AHEAD.match(f"{verb} {rest}") if verb else OTHER_ORDER.match(rest):
        yield Wish("write", grants=False)
    elif verb in ("run", "rerun", "execute") and not rest.startswith(("git ", "gh ", "`")):
        yield Wish("run", grants=False)


def _on_commands(verb: str, rest: str) -> Iterator[Wish]:
    spelled = [content(match[1]) for match in LISTED_CODE.finditer(rest)] if verb in RUNS and rest[:1] == "`" else []
    if verb in ACTS | DELETES | {"clean", "revert"}:
        spelled += [content(match[1]) for match in CODE_AS_MEANS.finditer(rest)]
    if verb == "run" and TYPED_COMMAND.match(rest):
        spelled.append(unseal(END_OF_COMMAND.split(rest)[0]))
    for command in filter(is_command, spelled):
        yield from command_wishes(command)
