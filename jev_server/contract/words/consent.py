"""What a clause asks for, what the agent's question offers, and whether a reply accepts it."""

from collections.abc import Iterator

from attrs import evolve, frozen

from jev_server.contract.words.acts import COMMANDS, requested_acts
from jev_server.contract.words.clauses import COMMAND, Clause, clauses
from jev_server.contract.words.literals import CODE, content, seal, unseal
from jev_server.contract.words.pasted import without_blocks
from jev_server.contract.words.scopes import TESTS, leading_paths, mentioned_paths, read_scope
from jev_server.contract.words.sentences import Sentence, sentences
from jev_server.contract.words.verbs import CHANGES, DELETES, EDITS
from jev_server.model.text import Pattern, any_of
from jev_server.model.words import Act, Grant

# One cannot be done without the others.
IMPLIES: dict[Act, tuple[Act, ...]] = {"force-push": ("push",), "push": ("commit",)}
NEW_PULL_REQUEST = Pattern(r"(?:open|create|raise|make|submit|send|put|file|commit) .*\b(?:PR|MR|request)")
SPELLED_OUT = Pattern(rf"(?:^|\b(?:with|using|via|running|run|command|and|then) |, )({CODE})")
END_OF_COMMAND = Pattern(r",| (?:and|to|for|so|now|please|first|when|if|in|on|again)\b")
SLASH_COMMAND = Pattern(r"/(?:[\w-]+:)?([a-z][\w-]*)(?: |$)")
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
    r"(?:me |up |out |down )?(?:\S+ ){0,3}?(?:plan|summary|list|proposal|overview|explanation|outline|suggestions?"
    r"|recommendations?|answer|findings|analysis|sense|sure|note of|方案|计划)\b|(?:sure|me|back)\b"
)
GO_AHEAD = Pattern(
    r"go (?:ahead|for it|with)\b|proceed\b|do (?:it|that|this|so|them|both|all|the|option|step|\d)|carry (?:it )?out\b"
    r"|(?:execute|run|start) (?:on |with )?(?:the|this|that|your) (?:plan|work|implementation)|start (?:cod|implement)ing"
)
FILE_OBJECT = Pattern(r"(?:\S+ ){0,3}?(?:files?|folders?|director(?:y|ies))\b|(?:it|them|these|those|both)$")
SETTINGS = Pattern(r"(?:.*/)?jev\.toml|.*jev-server/config\.toml")

YES = any_of(
    r"(?:y|yes|yeah|yea|yep|yup|sure|ok|okay|alright|of course|absolutely|definitely|affirmative|approved?|confirm(?:ed)?"
    r"|go ahead|go for it|go on|go|do it|do that|do so|please do|proceed|sounds good|ship it|let['’]s do (?:it|that)|👍)(?![\w'’-])",
    r"(?:好的?|是的?|可以|行|对|嗯+|要|同意|确认|没问题|批准|去吧|做吧|推吧|继续)[啊吧的呀]?(?![\u4e00-\u9fff])",
)
PLEASANTRY = Pattern(r"(?:[\s,.!，。！-]|please|thanks|thank you|great|good|perfect|looks good|lgtm|now|谢谢)*")
RESERVATION = any_of(
    r"\b(?:no|not|don['’]?t|never|wait|hold|later|first|before|instead|only|just|but|except|after|until|unless|i['’]ll|myself)\b",
    r"[不别先等只但?？]",
)
OFFER = any_of(
    r"\b(?:(?:shall|should|may|can) (?:I|we)|(?:do you |would you )?(?:want|like) (?:me )?to|(?:ok|okay|ready|safe) (?:for me )?to"
    r"|(?:ok|okay|alright) if I|permission to|(?:confirm|approve) (?:that )?I (?:should|can|may)) (?:proceed (?:to|with|and) )?",
    r"(?:是否需要|是否要|要不要|需不需要|是否|需要|要|可以)我?(?:现在|帮你|继续)*",
)
SAY_THE_WORD = Pattern(r"\b(?:let me know|tell me|say the word|please confirm)\b|请确认")
VAGUE_OFFER = Pattern(r"(?:proceed|go ahead|continue|do (?:it|that|so)|run (?:it|this|that))\W*$|^[吗？?]+$")
INTENTION = Pattern(
    r"\b(?:I(?:['’]ll| will| would|['’]d| need to| am about to|['’]m about to| plan to| can)|(?:this|that|it) will|next step is to) "
)
REFUSED_OPTION = Pattern(r",? or (?:would|do|should|shall|leave|keep|wait|not|hold)\b.*|还是.*")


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
    if clause.mood in ("request", "permit", "wish"):
        for wish in _wishes(clause):
            yield evolve(wish, permits=clause.mood == "permit", grants=wish.grants and clause.mood != "wish")


def _wishes(clause: Clause) -> Iterator[Wish]:
    verb, rest = clause.verb, clause.rest
    named = list(requested_acts(verb, rest))
    for found in named:
        yield Wish(found.act, found.targets)
        yield from (Wish(act, found.targets if act == "push" else ()) for act in IMPLIES.get(found.act, ()))
        if found.act == "pull-request" and NEW_PULL_REQUEST.match(f"{verb} {rest}"):
            yield from (Wish("push"), Wish("commit"))
    for command in _commands(verb, rest):
        yield Wish("run", command=command)
        yield from (Wish(act, grants=False) for act, start in COMMANDS if start.match(command))
    if verb in ("install", "commit") and not named:
        yield Wish("install" if verb == "install" else "commit")
    elif verb in ("run", "rerun", "execute") and not named:
        yield Wish("run", grants=False)
    if not named:
        yield from _on_files(verb, rest)


def _on_files(verb: str, rest: str) -> Iterator[Wish]:
    scope = read_scope(rest)
    everything = scope.everything and bool(rest) and not scope.excepts and "any" in rest.lower()
    tests = bool(TESTS.match(rest))
    if verb in DELETES and (
        (paths := leading_paths(rest.removeprefix("up ").removeprefix("out "))) or tests or FILE_OBJECT.match(rest)
    ):
        yield Wish("delete", paths, tests, everything, grants=bool(paths))
    elif verb in ("discard", "revert", "restore", "reset", "undo") and (paths := mentioned_paths(rest)):
        yield from (Wish("discard", paths, grants="change" in rest or paths == scope.paths), Wish("write", paths))
    elif verb in CHANGES | DELETES and (mentioned_paths(rest) or not ONLY_WORDS.match(rest)):
        paths = scope.paths or mentioned_paths(rest)
        # "Fix the tests" is most often a request to fix the code.
        yield Wish("write", paths, tests and verb in EDITS | {"adjust", "correct"}, everything, grants=bool(paths))
        if any(SETTINGS.fullmatch(path) for path in paths):
            yield Wish("settings")
    elif GO_AHEAD.match(f"{verb} {rest}"):
        yield Wish("write", grants=False)


def _commands(verb: str, rest: str) -> Iterator[str]:
    if not verb or verb in (
        "explain",
        "describe",
        "document",
        "replace",
        "write",
        "add",
        "tell",
        "show",
        "find",
        "fix",
    ):
        return
    spelled = [
        content(match[1])
        for match in SPELLED_OUT.finditer(rest)
        if match.start() or verb in ("run", "execute", "use", "do", "rerun", "try")
    ]
    yield from (command for command in spelled if " " in command or verb in ("run", "execute"))
    if verb == "run" and not spelled and COMMAND.match(rest):
        yield unseal(END_OF_COMMAND.split(rest)[0]).strip("\"'")


def slash_wishes(text: str) -> Iterator[Wish]:
    """`/commit-push-pr` names three acts. `/review-pr` names none, for it has a word that is no act."""
    if command := SLASH_COMMAND.match(text.lstrip().partition("\n")[0]):
        words = set(command[1].lower().replace("_", "-").split("-")) - SLASH_FILLERS
        if words <= SLASH_WORDS.keys():
            words -= {"pr"} if "merge" in words else set()
            yield from (Wish(act) for word in sorted(words) for act in SLASH_WORDS[word])


def accepts(reply: str) -> bool:
    """It is a yes, with nothing after it that takes it back or turns to another matter."""
    reply = PLEASANTRY.compiled.sub("", reply[:300], count=1)
    yes = YES.match(reply)
    if not yes:
        return False
    rest = PLEASANTRY.compiled.sub("", reply[yes.end() :], count=1)
    if yes[0].lower() in ("ok", "okay", "alright", "go", "好", "好的", "嗯", "行") and rest:
        return accepts(rest)  # "Ok, now fix the README" only acknowledges.
    return not RESERVATION.search(rest.partition(". ")[0].partition("but don")[0].partition("but no ")[0])


def offered(answer: str) -> tuple[Grant, ...]:
    """The acts that the agent's closing question asks leave for."""
    closing = [sentence.text for sentence in sentences(seal(without_blocks(answer[-4000:]))) if sentence.text][-5:]
    grants: list[Grant] = []
    for index, text in enumerate(closing):
        is_question = text.rstrip("*) ").endswith(("?", "？"))
        if index < len(closing) - 3 or not (is_question or SAY_THE_WORD.search(text)):
            continue
        offer = OFFER.search(text)
        asked = REFUSED_OPTION.sub("", text[offer.end() :] if offer else text).rstrip("*)?？ ")
        earlier = closing[max(index - 2, 0) : index]
        if VAGUE_OFFER.match(asked.lower()):  # "I will push to main. Shall I proceed?"
            asked = next((line[plan.end() :] for line in earlier[::-1] if (plan := INTENTION.search(line))), asked)
        grants += _offered_in(asked, " ".join(earlier))
    return tuple(dict.fromkeys(grants))


def _offered_in(asked: str, earlier: str) -> Iterator[Grant]:
    found = clauses(
        Sentence(f"can you {asked}" if asked.isascii() and asked.partition(" ")[0].endswith("ing") else asked)
    )
    if any(clause.joiner == "or" for clause in found):  # A yes picks neither.
        return
    for wish in (wish for clause in found for wish in wishes_of(clause)):
        if wish.act == "delete" and not wish.targets and not wish.tests:
            yield Grant("delete", mentioned_paths(earlier))
        elif wish.act == "write" and wish.tests:
            yield Grant("write", wish.targets or ("tests/",))
        elif wish.grants or wish.act == "write":
            yield wish.grant()
