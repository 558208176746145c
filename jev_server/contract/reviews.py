"""The reviews and the sign-off that a change calls for, by its risk."""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.contract.risk import REVIEWS
from jev_server.contract.work import Work
from jev_server.model.paths import inside
from jev_server.model.replies import Level, Obligation, Standing
from jev_server.model.wire import ReviewKind
from jev_server.record.freshness import differs_since
from jev_server.record.ownership import kind_of

NAMES: dict[ReviewKind, str] = {
    "diff": "a review of the diff",
    "independent": "an independent review",
    "security": "a security review",
    "signoff": "a sign-off",
}


def owed_reviews(work: Work, trivial: bool) -> Iterator[Owed]:
    wanted: dict[ReviewKind, tuple[Level, list[str]]] = {}
    for path, risk in work.risks.items():
        for kind in REVIEWS[risk]:
            wanted.setdefault(kind, ("strict" if work.strict else "advisory", []))[1].append(path)
    ordinary = [path for path in work.evidence.owed if path not in work.risks and kind_of(work.session, path) != "test"]
    if work.strict and ordinary and not trivial:
        wanted.setdefault("diff", ("recoverable", []))[1].extend(ordinary)
    return (Owed(_review(work, kind, *wanted[kind])) for kind in NAMES if kind in wanted)


def _review(work: Work, kind: ReviewKind, level: Level, paths: list[str]) -> Obligation:
    unmet = {path: status for path in paths if (status := _status(work, kind, path)) != "satisfied"}
    if not unmet:
        return Obligation(kind, level, "satisfied", f"{work.evidence.short(paths)} has had {NAMES[kind]}")
    files = work.evidence.short(unmet)
    if kind not in work.session.signals.reviews:
        message = f"{files} calls for {NAMES[kind]}, which this host cannot give"
        return Obligation(kind, level, "suppressed", message, reason="no-reviewer")
    status = next(iter(unmet.values()))
    how = {"failed": "did not pass", "stale": "has changed since"}.get(status, "has not had")
    return Obligation(kind, level, status, f"{files} {how} {NAMES[kind]}", "git diff" if kind == "diff" else None)


def _status(work: Work, kind: ReviewKind, path: str) -> Standing:
    for review in reversed(work.session.reviews):
        stands_in = kind == "diff" and review.kind in ("independent", "security") and review.passed
        if (review.kind == kind or stands_in) and any(inside(path, each) for each in review.paths or (path,)):
            if differs_since(work.evidence.files[path], review.clock):
                return "stale"
            return "satisfied" if review.passed else "failed"
    return "pending"
