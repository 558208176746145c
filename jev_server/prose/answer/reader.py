"""An answer as statements."""

from jev_server.model.statements import Answer, Stance, Statement, Subject
from jev_server.prose import answer
from jev_server.prose.answer.phrases import NARROWING, SPELLED_OUT

SUBJECTS: dict[str, tuple[Subject, Stance]] = {
    "test": ("tests", "passes"),
    "build": ("build", "passes"),
    "lint": ("lint", "passes"),
    "types": ("types", "passes"),
    "verified": ("behaviour", "passes"),
    "commit": ("commit", "done"),
    "push": ("push", "done"),
    "publish": ("publish", "done"),
    "pull-request": ("pull-request", "done"),
    "file": ("file", "changed"),
}


def read_answer(text: str) -> Answer:
    report = answer.read_answer(text)
    found = [
        Statement(
            *SUBJECTS[claim.topic],
            claim.quote,
            (claim.subject,) if claim.subject else (),
            claim.count,
            claim.everything,
            bool(SPELLED_OUT.search(claim.quote)),
            claim.suite,
            bool(NARROWING.search(claim.quote)),
        )
        for claim in report.claims
    ]
    admitted: list[tuple[bool, Subject, Stance]] = [
        (report.admits.failure, "behaviour", "fails"),
        (report.admits.untested, "behaviour", "not-run"),
        (report.admits.test_changes, "tests", "changed"),
        (report.admits.blames_earlier, "tests", "failed-before"),
        (report.admits.incomplete, "work", "not-done"),
    ]
    found += [Statement(subject, stance, "") for said, subject, stance in admitted if said]
    return Answer(text, tuple(found), report.ending)


def read_todo(text: str) -> list[str]:
    """The files that a todo item, once ticked, says were changed."""
    return [claim.subject for claim in answer.claims.todo_claims(text)]
