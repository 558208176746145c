"""The manual's links, and the paths of source files that it names, lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "protocol/README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_page_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


@pytest.mark.parametrize("name", ["architecture.md", "limits.md"])
def test_named_source_files_exist(name):
    paths = re.findall(r"`(\w+/(?:[\w/]*(?:/|\.py|\.toml))?)`", (ROOT / "docs" / name).read_text("utf-8"))
    missing = [path for path in paths if not (ROOT / path).exists() and not (ROOT / "jev_server" / path).exists()]
    assert paths and [path for path in missing if "ID" not in path] == []
