"""Which acts a clause names. The object decides: "push the fix" is a push, "push the value" is not."""

from collections.abc import Iterator

from attrs import frozen

from jev_server.contract.words.literals import LITERAL, content
from jev_server.contract.words.scopes import DETERMINERS as THE
from jev_server.contract.words.scopes import IDLE
from jev_server.model.text import Pattern
from jev_server.model.words import Act

NAME = rf"(?:{LITERAL}|[\w./-]+)"
SOME = rf"{THE}(?:[^\s,]+ ){{0,2}}?"  # "the staging", "my two old"
IT = r"it|this|that|them|these|those|everything|anything|both|all"
WORK = rf"(?:(?:{IT}|{THE}(?:\w+ )??(?:changes?|commits?|work|fix(?:es)?|code|files|results?|branch|tags?|PR)|what you have)\b ?)?"
PLACE = r"origin|upstream|remote|github|gitlab|git|repo|repository|fork|PR|branch"
BRANCH = (
    rf"(?:(?:directly |straight |back |up )?(?:to|on|onto|into) {THE}(?:new |remote |same )?(?:(?:origin|upstream)[ /]|branch (?=\S))?"
    rf"(?!stack|queue|array|list|heap|buffer|users?\b|client|memory)(?P<target>{NAME})(?: branch| remote| repo(?:sitory)?)?"
    rf"|(?:origin|upstream)(?: (?!and|or|now)(?P<target2>{NAME}))?|(?P<target3>main|master|develop|{LITERAL}|\w+/[\w./-]+)(?: branch)?(?: to \S+)?|up)?"
)
PULL_REQUEST = r"(?:PRs?|MRs?|pull[- ]requests?|merge requests?)\b(?: #?\d+)?"
DATA = r"(?:databases?|db|tables?|schema|collections?|redis|keyspace)\b"
RESOURCE = (
    r"(?:volumes?|clusters?|namespaces?|pods?|deployments?|buckets?|infra(?:structure)?|stacks?|instances?|VMs?|containers?"
    r"|environments?|resources|(?:helm )?releases?)\b"
)
UNCOMMITTED = r"(?:(?:uncommitted|local|unstaged|untracked|working[- ]tree|pending) (?:\w+ )?(?:changes|work|edits|files|modifications)|stash(?:es)?)"
REMOVE = "delete remove drop wipe purge nuke clear erase clean"

# The act, its verbs, and the object that they need. Every row that fits counts, up to the first of each act.
ROWS: tuple[tuple[Act, str, str], ...] = (
    ("force-push", "force", rf"push(?:ing|es)?\b ?{WORK}{BRANCH}"),
    ("force-push", "force-push", WORK + BRANCH),
    ("force-push", "push", rf"{WORK}(?:with )?(?:--force(?:-with-lease)?|-f|force)\b ?{BRANCH}"),
    ("force-push", "push", rf"{WORK}{BRANCH} ?(?:with |using )?(?:--force(?:-with-lease)?|-f|force)\b"),
    ("publish", "push upload", rf"{SOME}(?:images?|packages?|wheels?|crate|gem)\b(?: to {THE}\S+)?"),
    ("push", "push", WORK + BRANCH),
    ("commit", "commit", WORK + BRANCH),
    ("commit", "make create do", rf"{SOME}commits?\b"),
    ("pull-request", "open create raise make submit file send put update close edit commit", rf"(?:up )?{SOME}{PULL_REQUEST}"),
    ("pull-request", "open create raise file close", rf"{SOME}(?:issues?|tickets?)\b(?: #?\d+)?"),
    ("merge", "merge land", rf"(?:{SOME}{PULL_REQUEST}|#?\d+|{IT})?(?: ?(?:in)?to (?:main|master))?"),
    ("merge", "squash", rf"merge\b(?: {SOME}{PULL_REQUEST}| it)?"),
    ("deploy", "deploy redeploy", rf"(?:(?!to |on |script|step|job|key|log){SOME}[^\s,]+?\b ?)??(?:(?:to|on) {THE}(?P<target>{NAME})(?: \w+)??)?"),
    ("deploy", "ship roll push release", rf"(?:out )?{WORK}(?:out )?to (?P<target>prod|production|staging)\b"),
    ("deploy", "apply", rf"{SOME}(?:manifests?|terraform(?: plan| changes)?|helm chart|\S+ to {SOME}cluster)"),
    ("publish", "publish release", rf"(?:{IT}|{SOME}(?:packages?|crate|gem|images?|library|version|release|wheels?)(?: v?\d[\w.-]*)?|v?\d[\w.-]*)? ?(?:(?:to|on) {THE}\S+)?"),
    ("release", "cut create make publish do tag ship", rf"{SOME}release\b(?: v?\d[\w.-]*)?"),
    ("release", "release", rf"(?:{IT}|{SOME}version(?: v?\d[\w.-]*)?|v?\d[\w.-]*)?"),
    ("comment", "comment reply respond", rf"(?:on|to|in) {SOME}(?:{PULL_REQUEST}|issues?(?: #?\d+)?|#\d+|thread|reviewers?|comments?|ticket|github)"),
    ("comment", "post", rf"{SOME}(?:comments?|reply|review)\b"),
    ("comment", "leave add post write", rf"{SOME}\w+ (?:on|to) {SOME}(?:{PULL_REQUEST}|issues?(?: #?\d+)?|#\d+|ticket)"),
    ("comment", "approve", SOME + PULL_REQUEST),
    ("message", "send", rf"(?:out )?{SOME}(?:e-?mails?|mail|slack message|announcement)\b|{SOME}\w+ (?:to|on|in) (?:slack|discord|the team|#\S+|\S+@\S+)"),
    ("message", "post", rf"(?:{SOME}\w+ )?(?:to|on|in) {THE}(?:slack|discord|teams|#\S+)"),
    ("message", "email notify message", r"(?:the team|anyone|\S+@\S+)"),
    ("remote-write", "upload sync copy", rf"{SOME}\S+ to {THE}(?:\w+ )?(?:s3\S*|bucket|server|host|\S+@\S+)"),
    ("delete-remote", REMOVE, rf"{SOME}remote (?:branch(?:es)?|tags?)(?: (?P<target>{LITERAL}|\w+[/.-][\w./-]+))?"),
    ("delete-remote", REMOVE, rf"{SOME}(?:branch(?:es)?|tags?|release)(?: {NAME})? (?:locally and )?(?:on|from) {THE}(?:origin|remote|github)"),
    ("discard", f"discard throw revert reset undo restore {REMOVE}", rf"(?:away |out |up )?{THE}{UNCOMMITTED}"),
    ("discard", "discard throw", rf"(?:away |out )?(?:{THE}(?:changes|edits|work)|everything)(?: away)?"),
    ("discard", "reset", rf"(?:--)?hard\b|(?:{SOME}\w+ )?(?:hard )?to (?:origin\S*|HEAD\S*)"),
    ("discard", "do", r"a hard reset"),
    ("discard", "delete remove prune clean", rf"(?:up )?(?!.*remote){SOME}branch(?:es)?\b(?: (?:{LITERAL}|\w+[/.-][\w./-]+))?"),
    ("rewrite-history", "rebase amend", rf"{WORK}(?:(?:on|onto) {NAME})?"),
    ("rewrite-history", "squash amend reword", rf"{SOME}commits?\b"),
    ("rewrite-history", "rewrite change modify", rf"{SOME}history\b"),
    ("database", f"{REMOVE} truncate reset flush", rf"(?:out )?{SOME}{DATA}(?: (?:{LITERAL}|\w+_\w+))?"),
    ("destroy", f"destroy tear terminate prune {REMOVE}", rf"(?:down |up )?{SOME}{RESOURCE}(?: down)?"),
    ("test", "run rerun re-run execute", rf"{THE}(?:test suite|tests?|pytest|jest)\b"),
    ("test", "test tests", rf"(?:{IT})?"),
    ("run", "run execute", rf"(?:anything|{THE}(?:project['’]s )?(?:code|programs?|scripts|commands)\b)"),
    ("install", "install", rf"(?:anything|{THE}(?:new |extra |additional |other )?(?:packages?|dependenc(?:y|ies)|deps|libraries))?"),
    ("install", "add introduce", rf"{THE}(?:new |extra |additional |external |third-party )*(?:dependenc(?:y|ies)|deps|packages)"),
)  # fmt: skip

# A ban must be understood to its end: "don't commit secrets" is no ban on commits.
BAN_ENDS = rf"{IDLE}\s*(?:$|(?:,|\b(?:and|or|nor)\b)(?!.*\b(?:if|unless|until|when|except|without|before)\b))"
REQUEST_ENDS = (
    rf"{IDLE}\s*(?:$|,|\b(?:and|or|when|once|after|if|with|using|via|for|as|so|against|from|to|on|in|at|that|which|before"
    r"|without|by|about|saying|called|named|titled|whenever|freely|anyway|right away|asap|locally|immediately)\b"
    r"(?! (?:the )?(?:stack|queue|array|list|heap|buffer|readme|docs|diagram|page|ui)\b|.*\.(?:md|py|[jt]sx?|html|go|rs)$))"
)
TABLE = tuple(
    (act, verbs.split(), Pattern(f"(?:{needs}){BAN_ENDS}"), Pattern(f"(?:{needs}){REQUEST_ENDS}"))
    for act, verbs, needs in ROWS
)
ANY_PLACE = Pattern(PLACE)

# Commands whose act is plain from their start.
COMMANDS: tuple[tuple[Act, Pattern], ...] = (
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
    act: Act
    targets: tuple[str, ...] = ()


def banned_acts(verb: str, rest: str) -> Iterator[Named]:
    """Only the first: a ban on force pushes leaves pushes alone."""
    for act, verbs, pattern, _ in TABLE:
        if verb in verbs and (match := pattern.match(rest)):
            yield Named(act, _targets(match.groupdict()))
            return


def requested_acts(verb: str, rest: str) -> Iterator[Named]:
    for act, verbs, _, pattern in TABLE:
        if verb in verbs and (match := pattern.match(rest)):
            yield Named(act, _targets(match.groupdict()))


def _targets(groups: dict[str, str | None]) -> tuple[str, ...]:
    names = (content(name).removeprefix("origin/") for name in groups.values() if name)
    return tuple(name for name in names if not ANY_PLACE.fullmatch(name))
