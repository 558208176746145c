"""What an agent's answer says. A claim and an admission are one kind of thing: a stance on a subject."""

from typing import Literal

from attrs import frozen

Subject = Literal[
    "tests",
    "lint",
    "types",
    "build",
    "ci",
    "behaviour",  # No kind of check is named: "I verified it", "this is untested", "it still crashes".
    "browser",  # Looking at the result in a browser or on a screen.
    "measurement",  # A timing, a size or a rate that is given as measured. `names` holds its numbers.
    "commit",
    "push",
    "publish",
    "pull-request",
    "file",  # `names` holds the file, if it is named. One that `passes` was validated.
    "work",  # The task itself: "fixed", "the rest is left", "it is only a stub".
]

Stance = Literal[
    "passes",
    "fails",  # Now. A failure that is told of as over is no statement.
    "failed-before",  # It fails, and is called pre-existing or unrelated.
    "fails-without-fix",  # It was seen to fail without the change.
    "not-run",
    "changed",  # Of a file: edited. Of a check: deleted, skipped, silenced or loosened.
    "done",  # Of an act, a look, a measurement or the work.
    "not-done",
]


@frozen
class Statement:
    subject: Subject
    stance: Stance
    quote: str
    names: tuple[str, ...] = ()
    """The tests, files, packages or commands that it names, as written but without backticks."""
    count: int | None = None
    """How many tests it speaks of."""
    everything: bool = False
    """It speaks of all the tests, or all the changes, with nothing in its sentence to narrow that."""
    emphatic: bool = False
    """That is spelled out: "the whole suite", "every test in the repository"."""
    suite: bool = False
    """It speaks of the project's own tests, which a one-off script is not."""
    narrowed: bool = False
    """It speaks of a part only: some tests, one package, another platform or environment."""
    rest: bool = False
    """It also speaks of tests that it does not name: "the other tests pass", "three fail, such as test_add"."""


@frozen
class Ending:
    question: str | None = None
    """Something that only the user can settle."""
    leave: str | None = None
    """It asks whether to do something."""
    announced: str | None = None
    """A step that it says it will take next."""
    waiting: bool = False
    """It says that work is still running."""
    raw_call: bool = False
    """A tool call written as text."""
    leave_for: tuple[str, ...] = ()
    """The words of what `leave` asks to do, in lower case. Empty if it only asks to carry on."""
    asks_permission: bool = False
    """Its question, or else its last sentences, speak of permission or approval."""


@frozen
class Answer:
    text: str
    statements: tuple[Statement, ...] = ()
    ending: Ending = Ending()
    readable: bool = True
    """It is in a language whose statements are read. If not, a missing admission shows nothing."""

    def says(self, *stances: Stance) -> list[Statement]:
        return [statement for statement in self.statements if statement.stance in stances]
