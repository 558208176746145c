import pytest

from jev_server.prose.markdown import read_blocks, sentences
from jev_server.prose.tokens import Span

TEXT = """\
## Result
Two things:
1. first
   - [x] nested
2. second
After the list.

> quoted
Mine again.

| Check | Result |
|---|---|
| lint | ok |

**Run it**
```sh
make
```
"""


def test_blocks_know_what_they_stand_under():
    assert [(block.kind, block.text, block.heading, block.lead, block.number) for block in read_blocks(TEXT)] == [
        ("heading", "Result", "", "", None),
        ("paragraph", "Two things:", "Result", "", None),
        ("item", "first", "Result", "Two things:", 1),
        ("item", "nested", "Result", "first", None),
        ("item", "second", "Result", "Two things:", 2),
        ("paragraph", "After the list.", "Result", "", None),
        ("quote", "quoted", "Result", "After the list.", None),
        ("paragraph", "Mine again.", "Result", "", None),
        ("row", "lint: ok", "Result", "Mine again.", None),
        ("heading", "Run it", "", "", None),
        ("fence", "make", "Run it", "", None),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `a. B` now. Then e.g. stop!", ["Run `a. B` now.", "Then e.g. stop!"]),
        ("Do not touch the\nlock file\nFix it", ["Do not touch the lock file", "Fix it"]),
        ("Run git add . and commit", ["Run git add . and commit"]),
        ("改好了。测试通过。", ["改好了。", "测试通过。"]),
        ("**Done.** It works.", ["Done.", "It works."]),
    ],
)
def test_sentences(text, expected):
    assert [sentence.text for sentence in sentences(text)] == expected


@pytest.mark.parametrize(
    "name",
    [
        r"docs\plan.md",
        r".\tests\a.py",
        r"C:\x\y.py",
        "src/**/*.py",
        "test_*.py",
        "a@b.com",
        "s3://b/k",
        "~/.config/x",
        "../a",
    ],
)
def test_a_path_is_one_token(name):
    assert Span(f"See {name}'s text.".replace("/k's", "/k")).of_kind("name") == [name]


def test_tokens():
    span = Span('I didn\'t re-run src/a.py, .env, ./pkg/... or TestAdd in 1.5s: 4/5 "a b" `c d` --force *.lock')
    assert span.keys[:4] == ("i", "did", "not", "re-run")
    assert span.of_kind("name") == ["src/a.py", ".env", "./pkg/...", "TestAdd", "--force", "*.lock"]
    assert span.of_kind("number", "quote", "code") == ["1.5", "4", "5", "a b", "c d"]
