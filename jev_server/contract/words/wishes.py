"""What a clause asks for or permits."""

from collections.abc import Iterator

from attrs import evolve, frozen

from jev_server.contract.words.acts import COMMANDS, REQUESTS
from jev_server.contract.words.checks import is_command
from jev_server.contract.words.clauses import TYPED_COMMAND, Clause
from jev_server.contract.words.literals import CODE, content, unseal
from jev_server.contract.words.scopes import TESTS, is_test_path, leading_paths, mentioned_paths, read_scope
from jev_server.contract.words.verbs import ACTS, CHANGES, DELETES, EDITS
from jev_server.model.text import Pattern, any_of
from jev_server.model.words import Act, Grant

RUNS = ("run", "rerun", "re-run", "execute", "use", "do", "try")
UNDOES = ("discard", "revert", "restore", "reset", "undo", "throw")

NEW_PULL_REQUEST = Pattern(r"(?!update|close|edit|reopen).*\b(?:PR|MR|request)")
LISTED_CODE = Pattern(rf"(?:^|(?:,| and| then) )({CODE})")
CODE_AS_MEANS = Pattern(rf"\b(?:with|using|via|by running|command) ({CODE})")
END_OF_COMMAND = Pattern(r",| (?:and|to|for|so|now|please|first|when|if|in|on|again)\b")
SLASH_COMMAND = Pattern(r"\s*/(?:[\w-]+:)?([a-z][\w-]*)(?:\s|$)")
SLASH_WORDS: dict[str, tuple[Act, ...]] = {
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
    r"start (?:cod|implement)ing|(?:plan )?approved$",
    # An order with a verb that no list has: "capitalise the title".
    r"(?!(?:think|consider|compare|describe|count|search|inspect|examine|study|trace|walk|map|identify|name|clarify"
    r"|expand|elaborate|outline|estimate|assess|evaluate|audit|print|see|note|imagine|explore|thanks?|[a-z]+(?:s|ed|ing))"
    r"\b)(?!about|and|at|by|for|from|in|on|of|with|after|before|not|love|like|ignore|forget|mind)[a-z]{4,} (?:the|all) ",
)
# The files after these are only referred to.
REFERENCE = Pattern(r" (?:like|as in|based on|according to|using|to match|described in|similar to|against) .*")
FILE_OBJECT = Pattern(r"(?:\S+ ){0,3}?(?:files?|folders?|director(?:y|ies))\b|(?:it|them|these|those|both)$")
SETTINGS = Pattern(r"(?:.*/)?jev\.toml|.*jev-server/config\.toml")


@frozen
class Wish:
    """Something asked for or permitted. It lifts constraints, whether or not it is exact enough to be a grant."""

    act: Act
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
    for wish in (*(on_acts or _on_files(clause.verb, clause.rest)), *_on_commands(clause.verb, clause.rest)):
        yield evolve(wish, permits=permits, grants=wish.grants and clause.mood != "wish")


def slash_wishes(text: str) -> Iterator[Wish]:
    """`/commit-push-pr` names three acts. `/review-pr` names none, for it has a word that is no act."""
    if command := SLASH_COMMAND.match(text):
        words = set(command[1].lower().replace("_", "-").split("-")) - SLASH_FILLERS
        if words <= SLASH_WORDS.keys():
            words -= {"pr"} if "merge" in words else set()
            yield from (Wish(act) for word in sorted(words) for act in SLASH_WORDS[word])


def _on_acts(verb: str, rest: str, permits: bool) -> Iterator[Wish]:
    named = list(REQUESTS.acts(verb, rest))
    for found in named:
        yield Wish(found.act, found.targets)
        if found.act == "force-push":
            yield Wish("push", found.targets)
        elif found.act == "push" and not permits:  # Work is committed before it is pushed.
            yield Wish("commit", grants=False)
        elif found.act == "pull-request" and NEW_PULL_REQUEST.match(f"{verb} {rest}"):
            yield from (Wish("push"), Wish("commit"))
    if verb in ("install", "commit") and not named:
        yield Wish("install" if verb == "install" else "commit")


def _on_files(verb: str, rest: str) -> Iterator[Wish]:
    rest = REFERENCE.sub("", rest)
    scope = read_scope(rest)
    everything = scope.everything and not scope.excepts
    tests = bool(TESTS.match(rest))
    paths = scope.paths or mentioned_paths(rest)
    deleted = leading_paths(rest.removeprefix("up ").removeprefix("out ")) if verb in DELETES else ()
    if verb in DELETES and (deleted or tests or FILE_OBJECT.match(rest)):
        yield Wish("delete", deleted, tests, everything, grants=bool(deleted))
    elif verb in UNDOES and paths:
        yield from (Wish("discard", paths, grants="change" in rest or bool(scope.paths)), Wish("write", paths))
    elif verb in CHANGES | DELETES and (paths or not ONLY_WORDS.match(rest)):
        if verb in ("fix", "make", "get", "resolve", "address", "solve", "repair", "sort"):
            # "Fix the tests" is most often a request to fix the code.
            paths, tests = tuple(path for path in paths if not is_test_path(path)), False
        yield Wish("write", paths, tests and verb in EDITS | {"adjust", "correct"}, everything, grants=bool(paths))
        if any(SETTINGS.fullmatch(path) for path in paths):
            yield Wish("settings")
    elif GO_AHEAD.match(f"{verb} {rest}".strip()) and (
        not verb or verb in ACTS - {"run", "test", "open"} or "plan" in rest
    ):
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
        yield Wish("run", command=command)
        yield from (Wish(act, grants=False) for act, start in COMMANDS if start.match(command))
