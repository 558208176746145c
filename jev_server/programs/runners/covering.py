"""Whether one check takes in another."""

from jev_server.model.checks import Check
from jev_server.model.paths import inside, is_absolute, resolve
from jev_server.model.text import Pattern
from jev_server.programs.runners.families import family_of_check
from jev_server.programs.runners.tasks import is_task, is_usual_task

# Runners that find and run each other's tests.
PYTHON_RUNNERS = frozenset(("pytest", "unittest", "django test", "nose", "nosetests", "nose2", "trial", "bin/test"))
# What sets a test's name off from its file or class: `a.py::Case::test[1]`, `a_spec.rb:12`.
INNER = Pattern(r"\.py(?=::|$)(?:::)?|::|(?=\[)|:(?=\d)", 0)


def covers(wide: Check, narrow: Check) -> bool:
    """A pass of `wide` ran everything that `narrow` does."""
    if wide.kind != narrow.kind or wide.variant != narrow.variant:
        return False
    if wide.kind == "script":
        located = bool(wide.targets) and is_absolute(wide.targets[0])
        return wide.targets == narrow.targets and (located or wide.runner == narrow.runner)
    if not _same_suite(wide, narrow) or not set(wide.excludes) <= set(narrow.excludes):
        return False
    if wide.filters and not (narrow.filters and _selects(wide.filters, narrow.filters)):
        return False
    if wide.shallow:
        return narrow.shallow and set(_places(narrow)) <= set(_places(wide))
    if not wide.targets and inside(narrow.cwd, wide.cwd):
        return True
    outer = _places(wide)
    return all(any(inside(place, folder) for folder in outer) for place in _places(narrow))


def _same_suite(wide: Check, narrow: Check) -> bool:
    if wide.runner == narrow.runner or {wide.runner, narrow.runner} <= PYTHON_RUNNERS:
        return True
    # A task can stand for a plain runner, but not for one of another language: `npm test` says nothing of `pytest`.
    if len({family_of_check(wide), family_of_check(narrow)} - {None}) > 1:
        return False
    usual = is_usual_task(wide), is_usual_task(narrow)
    plain = not is_task(wide), not is_task(narrow)
    return all(usual) or (usual[0] and plain[1]) or (usual[1] and plain[0])


def _selects(wide: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
    """Patterns match part of a name, so `parse` selects what `test_parse_dates` does, and `a|b` what `a` does."""
    if wide == narrow:
        return True
    if len(wide) > 1 or len(narrow) > 1:
        return False
    choices, wanted = (patterns[0].replace(" or ", "|").split("|") for patterns in (wide, narrow))
    return all(any(choice == name or (choice in name and " " not in name) for choice in choices) for name in wanted)


def _places(check: Check) -> list[str]:
    """Each target as a path that goes on into its file, so that modules, files and test ids compare."""
    paths = [
        target if is_absolute(target) else resolve(check.cwd, target.replace(".", "/")) for target in check.targets
    ]
    return [INNER.sub("/", path).rstrip("/") or "/" for path in paths] or [check.cwd]
