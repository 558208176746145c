"""What a finished call means for later ones: what it shows to be accepted, and what was refused.

Both are kept as short marks, such as `pushed origin/main`. A call that ran counts as let through, whether or not anyone
was asked, since with a person there they have seen it. A denial that the host does not report leaves no mark.
"""

from collections.abc import Iterator, Sequence

from jev_server.model.calls import OpenCall
from jev_server.model.commands import Command
from jev_server.model.consent import ONCE, OUTWARD
from jev_server.model.facts.gate import BranchSeen, LetThrough, Refused
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.model.text import Pattern, digest
from jev_server.model.wire import PostExecute
from jev_server.model.words import Grant
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.overrides import SIGNED
from jev_server.record.git_acts import follow_git, remote_of
from jev_server.record.reading import Part, flattened
from jev_server.record.site import Site
from jev_server.shell.git import read_git

ROUTINE = "routine"
"""Some routine act on the repository's host has been let through."""
NOT_PERMITTED = "not permitted"
PERMISSION = (
    r"permission denied(?! \(publickey)",
    "operation not permitted",
    r"eacces\b",
    "are you root",
    "be root",
    "as root",
)
NOT_SIGNED_IN = "not signed in"
SIGN_IN = (
    r"auth(?:ori[sz]ation|entication) (?:fail|time|requir|err)",
    "unauthori[sz]ed",
    "bad credentials",
    "http 40[13]",
)
NO_SIGNATURE = "no signature"
SIGNING_FAILED = Pattern(
    r"(?m)^(?:error|fatal): (?:gpg failed to sign|failed to write commit object|unable to sign the tag|.*signingkey)"
)
REFUSALS = {
    mark: [Pattern(row, 0) for row in rows] for mark, rows in ((NOT_PERMITTED, PERMISSION), (NOT_SIGNED_IN, SIGN_IN))
}
"""For output in lower case. A pattern that starts with a fixed word is found far faster than a choice of them."""
DENIAL = Pattern(r"\A\W*(?:blocked|denied)\b|\A.*(?:PreToolUse|\bhook\b.*\b(?:denied|blocked)|\bblocked by\b)")
"""Some hosts report a hook's denial as an error with no exit code."""
BRANCH_SHOWN = Pattern(
    r"(?m)^(?:On branch |Switched to [\w ]*branch '|Already on '|\[(?=\S+ [0-9a-f]{7,40}\]))([^\s']+)", 0
)
MOST_OUTPUT = 4000


def note_call(step: Step, parts: Sequence[Part], event: PostExecute, opened: OpenCall | None) -> None:
    """It never starts git, so it may follow other facts of the step."""
    parts, output = list(flattened(parts)), (event.output or "")[-MOST_OUTPUT:]
    site, asked = Site(step.session, step.world), opened.asked if opened else ()
    if _was_denied(event):
        if not asked:  # What the gate asked about, it will ask about again by any means.
            note_denial(step, parts)
        return
    failed = event.status == "error" or bool(event.exit_code)
    gits = [part.command for part in parts if part.command.program == "git"]
    _let_through(step, parts, site, asked, failed)
    _refuse(step, _refusals(output, gits, failed))
    if gits and not step.world.files:
        _remember_repository(step, gits, output, None if failed else site.branch, event.status == "ok")


def _let_through(step: Step, parts: Sequence[Part], site: Site, asked: Sequence[Grant], failed: bool) -> None:
    acts = [act for part in parts for act in follow_git(part.command, part.acts, site) if act.risky]
    answered = (target for grant in asked for target in grant.targets if target.startswith(ONCE))
    marks = [*sorted(site.marks), *(mark for act in acts for mark in marks_of(act)), *answered]
    done = () if failed else tuple(dict.fromkeys(act.kind for act in acts if act.kind in OUTWARD))
    if marks or done:
        step.record(LetThrough(tuple(clip(mark, 200) for mark in marks), done))


def _refusals(output: str, gits: Sequence[Command], failed: bool) -> list[str]:
    lowered = output.lower() if failed else ""
    marks = [mark for mark, signs in REFUSALS.items() if failed and any(sign.search(lowered) for sign in signs)]
    # A pipe may hide the exit code, and git's own words are plain enough.
    signs = any(read_git(git.argv)[0] in SIGNED for git in gits)
    return [*marks, NO_SIGNATURE] if signs and SIGNING_FAILED.search(output) else marks


def _was_denied(event: PostExecute) -> bool:
    never_ran = event.status == "error" and event.exit_code is None and DENIAL.search((event.output or "")[:200])
    return event.status == "denied" or bool(never_ran)


def note_denial(step: Step, parts: Sequence[Part]) -> None:
    _refuse(step, [NOT_PERMITTED, *_refusal_marks(parts, Site(step.session, step.world))])


def marks_of(act: Act) -> Iterator[str]:
    """What letting it through shows to be accepted."""
    if act.means == "git push" and act.kind in ("push", "force-push"):
        verb = "pushed" if act.kind == "push" else "leased" if act.lease else "forced"
        yield from (f"{verb} {act.remote or 'origin'}/{branch}" for branch in act.targets)
    elif act.kind == "push":
        yield f"pushed by {act.means}"
    if is_request(act):
        yield f"sent to {act.remote}"
    elif act.is_routine or act.kind == "push":
        yield ROUTINE


def is_request(act: Act) -> bool:
    """A web request to some service, as against the routine on the repository's host."""
    return act.routine and act.kind == "remote-write" and act.remote is not None


def refusal_mark(subject: str, means: str) -> str:
    return f"{digest(subject)} by {digest(means)}"


def was_refused_otherwise(subject: str, means: str, site: Site) -> bool:
    """The act or the path was refused, and not to these means. To try the same again only asks the same judge again."""
    marks = [mark for mark in site.session.consent.refused if mark.startswith(digest(subject))]
    return bool(marks) and refusal_mark(subject, means) not in marks


def _refusal_marks(parts: Sequence[Part], site: Site) -> list[str]:
    """Of a line that does several things, nobody knows which was refused."""
    acts = [refusal_mark(act.kind, act.means) for part in parts for act in part.acts if act.risky]
    writers = [part for part in parts if any(not site.is_temporary(effect.path) for effect in part.effects)]
    if acts or len(writers) != 1:
        return acts if len(acts) == 1 else []
    return [refusal_mark(effect.path, writers[0].command.program) for effect in writers[0].effects[:20]]


def _refuse(step: Step, marks: list[str]) -> None:
    if not set(marks) <= set(step.session.consent.refused):
        step.record(Refused(tuple(marks)))


def _remember_repository(step: Step, gits: Sequence[Command], output: str, switched: str | None, ok: bool) -> None:
    for remote in filter(None, map(remote_of, gits if ok else ())):
        step.record(remote)
    shown = [match[1] for match in BRANCH_SHOWN.finditer(output)]
    branch, folder = switched or next(reversed(shown), None), gits[-1].cwd
    if branch and branch != step.session.consent.branches.get(folder):
        step.record(BranchSeen(folder, clip(branch, 200)))
