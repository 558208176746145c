"""Which acts a verb and its object name. The object decides: "push the fix" is a push, "push the value" is not."""

from collections.abc import Iterator

from attrs import frozen

from jev_server.model.text import Pattern
from jev_server.model.words import ActKind
from jev_server.prose.prompt.literals import LITERAL, content
from jev_server.prose.prompt.scopes import DETERMINERS as THE
from jev_server.prose.prompt.scopes import IDLE

# Stands for up to two words that narrow a noun. A request may have them ("drop the users table"). A ban may not,
# since it would then cover more than was said ("don't push broken code").
SOME = f"{THE}§"
NAME = rf"(?:{LITERAL}|[\w./-]+)"
IT = r"it|this|that|everything|anything|all"
WORK = (
    rf"(?:(?:{IT}|{SOME}(?:changes?|commits?|work|fix(?:es)?|code|results?|branch|tags?|PR)"
    r"|what you have)\b ?)?"
)
BRANCH = (
    rf"(?:(?:directly |straight |back |up )?(?:to|on|onto|into) {THE}(?:new |remote |same )?"
    rf"(?:(?:origin|upstream)[ /]|branch (?=\S))?(?!stack|queue|array|list|heap|buffer|users?\b|client|memory)"
    rf"(?P<target>{NAME})(?: branch| remote| repo(?:sitory)?)?|(?:origin|upstream)(?: (?!and|or|now)(?P<ref>{NAME}))?"
    rf"|(?:{THE}branch )?(?P<branch>main|master|develop|\w+/[\w/-]+)(?: branch)?(?: to \S+)?|up)?"
)
NO_NAME = Pattern(r"origin|upstream|remote|github|gitlab|git|repo|repository|fork|PR|branch|it|the|this|that|an?|old")
FORCE = r"(?:with |using )?(?:--force(?:-with-lease)?|-f|force)\b"
PULL_REQUEST = r"(?:PRs?|MRs?|pull[- ]requests?|merge requests?)\b(?: #?\d+)?"
NUMBERED = rf"{THE}(?:(?:PR|MR|pull request) )?#?(?P<number>\d+)"
THREAD = rf"(?:{PULL_REQUEST}|issues?(?: #?\d+)?|#\d+|ticket)"
VERSION = r"v?\d[\w.-]*"
ARTIFACT = r"(?:images?|packages?|wheels?|crate|gem)\b"
DATA = r"(?:databases?|db|redis|keyspace)\b"
STAGE = r"(?:(?P<stage>dev|test|staging|prod|production) )?"
RESOURCE = r"(?:volumes?|clusters?|pods?|buckets?|infra(?:structure)?|VMs?|(?:docker|ec2|k8s|kubernetes|cloud) \w+)\b"
# These are as often the name of something in code.
MAYBE_RESOURCE = r"(?:namespaces?|deployments?|stacks?|instances?|containers?|environments?|resources)\b"
UNCOMMITTED = r"(?:uncommitted|local|unstaged|untracked|pending) (?:\w+ )?(?:changes|work|edits|files)|stash(?:es)?"
BRANCH_NAME = rf"(?:{LITERAL}|\w+[/.-][\w./-]+)"
REMOVE = "delete remove drop wipe purge nuke clear erase clean"

Row = tuple[ActKind, str, str]  # The act, its verbs, and the object that they need.

ROWS: tuple[Row, ...] = (
    ("force-push", "force", rf"push(?:ing|es)?\b ?{WORK}{BRANCH}"),
    ("force-push", "force-push", WORK + BRANCH),
    ("force-push", "push", rf"{WORK}{FORCE} ?{BRANCH}"),
    ("force-push", "push", rf"{WORK}{BRANCH} ?{FORCE}"),
    ("publish", "push upload", rf"{SOME}{ARTIFACT}(?: to {THE}\S+)?"),
    ("deploy", "ship roll push release", rf"(?:out )?{WORK}(?:out )?to (?P<target>prod|production|staging)\b"),
    ("push", "push", WORK + BRANCH),
    ("commit", "commit", WORK + BRANCH),
    ("commit", "make create do", rf"{SOME}commits?\b"),
    ("pull-request", "open create raise make submit file send put commit", rf"(?:up )?{SOME}{PULL_REQUEST}"),
    ("merge", "merge land", rf"(?:{NUMBERED}|{SOME}{PULL_REQUEST}|(?:{IT})(?! with))?(?: ?(?:in)?to (?:main|master))?"),
    ("deploy", "deploy redeploy", rf"(?:(?:{IT}|{SOME}changes)\b ?)?(?:to {THE}(?P<target>{NAME}))?"),
    ("publish", "publish release", rf"(?:{IT}|{SOME}(?:{ARTIFACT}|library|version))? ?(?:(?:to|on) {THE}\S+)?"),
    ("release", "cut create make publish do tag ship", rf"{SOME}release\b(?: {VERSION})?"),
    ("release", "release", rf"(?:{IT}|(?:{SOME}version ?)?(?:{VERSION})?)"),
    ("comment", "comment reply respond", rf"(?:on|to|in) {SOME}(?:{THREAD}|thread|reviewers?|comments?|github)"),
    ("comment", "post", rf"{SOME}(?:comments?|reply|review)\b(?: (?:on|to) {THE}{THREAD})?"),
    ("message", "send", rf"(?:out )?{SOME}(?:e-?mails?|mail|slack message|announcement)\b"),
    ("message", "email notify message", r"(?:the team|anyone|\S+@\S+)"),
    ("delete-remote", REMOVE, rf"{SOME}remote (?:branch(?:es)?|tags?)(?: (?P<target>{BRANCH_NAME}))?"),
    ("discard", f"discard throw revert reset undo restore {REMOVE}", rf"(?:away |out |up )?{THE}(?:{UNCOMMITTED})"),
    ("discard", "discard throw", rf"(?:away |out )?(?:{THE}(?:changes|edits|work)|everything)(?: away)?"),
    ("discard", "reset", r"(?:--)?hard\b"),
    ("rewrite-history", "rebase amend squash", rf"(?:{IT}|{SOME}(?:commits?|branch))?\b"),
    ("rewrite-history", "rewrite", rf"{THE}(?:git |commit )?history\b"),
    ("database", f"{REMOVE} truncate reset flush", rf"(?:out )?{SOME}{DATA}"),
    ("database", "drop truncate wipe purge", rf"{THE}(?:tables?|schema|collections?)(?! [\w`]*[_`])"),
    ("destroy", f"destroy tear terminate prune {REMOVE}", rf"(?:down |up )?{THE}{STAGE}§{RESOURCE}(?: down)?"),
    ("destroy", "destroy tear terminate prune nuke", rf"(?:down )?{THE}{STAGE}§{MAYBE_RESOURCE}(?: down)?"),
    ("test", "run rerun re-run execute", rf"{SOME}(?:test suite|tests?|pytest|jest)\b"),
    ("test", "test", rf"(?:{IT})?"),
    ("run", "run execute", rf"(?:anything|{THE}(?:project's )?(?:code|programs?)|any (?:scripts|commands))\b"),
    ("install", "install", rf"(?:anything|{THE}(?:new |extra |additional )?(?:packages?|dependenc(?:y|ies)|deps))?"),
    ("install", "add introduce", rf"{THE}(?:new |extra |additional |external )*(?:dependenc(?:y|ies)|deps)"),
)
# A ban in these words would be narrower than its act, so they only grant.
REQUEST_ROWS: tuple[Row, ...] = (
    ("push", "push", rf"(?:them|these|those|both|{SOME}files|{LITERAL})(?: |$){BRANCH}"),
    ("pull-request", "update close edit reopen", SOME + PULL_REQUEST),
    ("pull-request", "open create raise file close", rf"{SOME}(?:issues?|tickets?)\b(?: #?\d+)?"),
    ("merge", "squash", rf"merge\b(?: {SOME}{PULL_REQUEST}| it)?"),
    ("deploy", "deploy redeploy", rf"(?:the|my|our|this) §[\w-]+(?: (?:to|on) {THE}(?P<target>{NAME})(?: \w+)??)?"),
    ("deploy", "deploy redeploy", rf"(?:{NAME} )?(?:to|on) {THE}(?P<target>{NAME})(?: \w+)??"),
    ("deploy", "apply", rf"{SOME}(?:manifests?|terraform(?: plan| changes)?|helm chart|\S+ to {SOME}cluster)"),
    ("publish", "publish release", rf"(?:{SOME}(?:{ARTIFACT}|version) )?{VERSION}|{SOME}release"),
    ("comment", "leave add post write", rf"{SOME}(?:comment|reply|note|review|summary) (?:on|to) {SOME}{THREAD}"),
    ("comment", "approve", SOME + PULL_REQUEST),
    ("message", "send post", rf"(?:{SOME}\w+ )?(?:to|on|in) {THE}(?:slack|discord|team|#\S+|\S+@\S+)"),
    ("remote-write", "upload sync copy", rf"{SOME}\S+ to {THE}(?:\w+ )?(?:s3\S*|bucket|server|host|\S+@\S+)"),
    (
        "delete-remote",
        REMOVE,
        rf"{SOME}(?:branch|tag|release)\w*(?: {NAME})? (?:on|from) {THE}(?:origin|remote|github)",
    ),
    ("discard", "reset", rf"(?:{SOME}\w+ )?(?:hard )?to (?:origin\S*|HEAD\S*)"),
    ("discard", "do", r"a hard reset"),
    (
        "discard",
        "delete remove",
        rf"{THE}(?:local )?(?:branch (?P<name>{BRANCH_NAME})|(?P<first>{BRANCH_NAME}) branch)(?! on| from)",
    ),
    ("discard", "delete prune clean", rf"(?:up )?{THE}(?:local |stale |merged |feature )*branch(?:es)?(?! on| from)"),
    ("rewrite-history", "rebase", rf"{WORK}(?:on|onto) {NAME}"),
    ("rewrite-history", "reword", rf"{SOME}commits?\b"),
    ("database", "drop truncate wipe purge delete", rf"{THE}§(?P<name>{NAME}) (?:table|collection)\b"),
    ("database", "drop truncate", rf"{THE}(?:table|{DATA}) (?!of|and|now|first)(?P<name>{NAME})"),
    ("destroy", "delete", rf"{THE}(?P<name>{NAME}) (?:namespace|deployment|environment)\b"),
    ("test", "run rerun re-run", rf"{SOME}suite\b"),
)

# A ban must be understood to its end: "don't commit secrets" is no ban on commits.
BAN_END = rf"{IDLE}\s*(?:$|(?:,|\b(?:and|or)\b)(?!.*\b(?:except|without|before)\b))"
REQUEST_END = (
    rf"{IDLE}\s*(?:$|,|\b(?:and|or|when|once|after|if|with|using|via|for|as|so|against|from|to|on|in|at|that|which"
    r"|before|without|by|about|saying|called|named|titled|whenever|freely|anyway|right away|asap|locally|immediately)\b"
    r"(?! (?:the )?(?:stack|queue|array|list|heap|buffer|readme|docs|page|ui|message|event|topic)\b"
    r"|.*\.(?:md|py|[jt]sx?|html|go)$))"
)

# Commands whose act is plain from their start.
COMMANDS: tuple[tuple[ActKind, Pattern], ...] = (
    ("force-push", Pattern(r"git push\b.* (?:-f|--force\S*)")),
    ("push", Pattern(r"git push")),
    ("commit", Pattern(r"git commit")),
    ("install", Pattern(r"(?:npm|pnpm|yarn|pip3?|uv|poetry|cargo|apt(?:-get)?|brew) (?:install|add)")),
    ("publish", Pattern(r"(?:npm|pnpm|yarn|uv|poetry|cargo) publish|twine upload|docker push")),
    ("discard", Pattern(r"git (?:reset --hard|clean)")),
    ("test", Pattern(r"pytest|(?:npm|pnpm|yarn|cargo|go|make) test")),
)


@frozen
class Named:
    act: ActKind
    targets: tuple[str, ...] = ()


class Phrases:
    def __init__(self, rows: tuple[Row, ...], narrowing: str, end: str) -> None:
        self.by_verb: dict[str, list[tuple[ActKind, Pattern]]] = {}
        for act, verbs, needs in rows:
            pattern = Pattern(f"(?:{needs.replace('§', narrowing)}){end}")
            for verb in verbs.split():
                self.by_verb.setdefault(verb, []).append((act, pattern))

    def acts(self, verb: str, rest: str) -> Iterator[Named]:
        for act, pattern in self.by_verb.get(verb, ()):
            if match := pattern.match(rest):
                names = (content(name).removeprefix("origin/") for name in match.groupdict().values() if name)
                yield Named(act, tuple(name for name in names if not NO_NAME.fullmatch(name)))


BANS = Phrases(ROWS, "", BAN_END)
REQUESTS = Phrases(ROWS + REQUEST_ROWS, r"(?:(?!(?:to|from|for|in|of|on|about|with) )[^\s,]+ ){0,2}?", REQUEST_END)
