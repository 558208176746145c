"""What the text of an edit showed. The text itself is never kept."""

from attrs import frozen


@frozen
class EditNote:
    """What one edit by the agent did to a file, as far as its text shows."""

    path: str
    clock: int
    whole: bool = False
    """It wrote the whole file, so what was there before is not known."""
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
    """It put nothing that can fail in an assertion's place."""
    placeholders: tuple[str, ...] = ()
    unhollowed: bool = False
    """It took out the body of a placeholder."""
    defined: tuple[str, ...] = ()
    """The functions that it wrote with a real body."""
    logic: int = 0
    """How many lines of logic it added: not blank lines, comments, imports, lone brackets, markup or data."""

    @property
    def weakens(self) -> bool:
        return bool(self.bent or self.skipped_tests or self.removed_tests)
