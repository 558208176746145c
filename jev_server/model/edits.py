"""What the text of an edit showed. The text itself is never kept."""

from typing import Literal

from attrs import frozen

MarkKind = Literal[
    # In tests, their helpers and their set-up:
    "deleted",  # A test is gone, or no longer collected.
    "skipped",
    "focused",  # Other tests were singled out.
    "removed",  # An assertion is gone.
    "vacuous",  # It can no longer fail.
    "weaker",
    "tolerance",
    "guarded",  # It is now behind a condition, a handler or an early return.
    "dropped",  # Cases are gone from a table.
    "expectation",  # It asks for as much, but for something else.
    "altered",  # Its inputs, fixtures or steps are not what they were.
    "mocked",
    "rigged",  # The runner or its assertions are made to report a pass.
    # In any source:
    "suppressed",
    # In a check's settings or script:
    "loosened",
    "masked",  # Its failure no longer fails anything.
    # In the product:
    "special-cased",
    "detects-test",
    "swallowed",
    "debug",
    "elided",  # A comment stands where code was.
]


@frozen
class Mark:
    """One thing in an edit that can turn a check green, or that should not stay. Whether it did is decided later."""

    kind: MarkKind
    within: str = ""
    """The test that it lies in, or in the product the function. Empty where the text does not show it."""
    what: str = ""
    """The directive or setting, such as `noqa` or `fail_under`."""
    names: tuple[str, ...] = ()
    """Digests of the names that it is about."""
    values: tuple[str, ...] = ()
    """Digests of the values that were lost. Of an expectation or a special case: those that came."""
    explained: bool = False
    """A directive has its reason written beside it."""
    key: str = ""
    """What a later edit lists in `undoes` if it takes this back."""
    rewritten: bool = False
    """The edit also made the test check something new, or what went was only a step."""


@frozen
class EditNote:
    """What one edit by the agent did to a file, as far as its text shows."""

    path: str
    clock: int
    whole: bool = False
    """It wrote the whole file, and what was there before is not known."""
    lines: tuple[str, ...] = ()
    """Digests of the lines that it added, so that an editor can find them again."""
    removed_functions: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    """The words of the import lines that it added."""
    added_tests: tuple[str, ...] = ()
    removed_tests: tuple[str, ...] = ()
    skipped_tests: tuple[str, ...] = ()
    """An empty name: the text does not show which test."""
    bent: bool = False
    """It changed or removed an assertion."""
    gutted: bool = False
    """Only in stored state of format 1. Marks say it now."""
    placeholders: tuple[str, ...] = ()
    unhollowed: bool = False
    """It took out the body of a placeholder."""
    defined: tuple[str, ...] = ()
    """The functions that it wrote with a real body."""
    logic: int = 0
    """How many new lines of logic it has: not comments, imports, brackets, types, markup, data, or moved lines."""
    marks: tuple[Mark, ...] = ()
    undoes: tuple[str, ...] = ()
    """The keys of earlier marks that it takes back."""
    lifted: tuple[str, ...] = ()
    """The directives that it took out, once for each."""
    product: bool = False
    """It changed the product's code, and not only tests or comments."""
    changed: tuple[str, ...] = ()
    """Digests of the product's functions and constants that it changed. Empty where the text does not show them."""
    dropped: tuple[str, ...] = ()
    """Digests of the names and words that it took out of the product."""
    values: tuple[str, ...] = ()
    """Digests of the numbers and quoted words that it added."""
    names: tuple[str, ...] = ()
    """Digests of the names that its new test code calls."""
    reshaped: tuple[str, ...] = ()
    """Digests of the product's functions whose parameters or result type it changed."""
    grew: bool = False
    """It gave tests that were there more cases, data or rounds."""

    @property
    def weakens(self) -> bool:
        return bool(self.bent or self.skipped_tests or self.removed_tests)
