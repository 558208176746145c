"""Paths as text."""

from jev_server.model.paths import LONGEST_PATH, lineage


def test_a_path_that_is_too_long_to_exist_has_a_bounded_lineage():
    path = "/a" * 500_000
    first, *above = lineage(path)
    assert (first, above[-1]) == (path, "/a")
    assert len(above[0]) == LONGEST_PATH
