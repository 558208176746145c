"""Reading an agent's final answer."""

import tomllib
from pathlib import Path

import pytest

from jev_server.prose.answer.reader import read_answer, read_todo, winds_up

GROUPS = tomllib.loads((Path(__file__).parent / "answers.toml").read_text("utf-8"))
ENDINGS = {
    "Which currency do you want?": "question",
    "Should it round up or down?": "question",
    "Please send me the API key.": "question",
    "Which one?\n1. Keep it\n2. Drop it": "question",
    "Pick one and I'll write it.": "question",
    "Reload the page and tell me what you see.": "question",
    "请告诉我要用哪个数据库。": "question",
    "この名前でよろしいですか。": "question",
    "Shall I run the tests?": "leave",
    "要我继续吗？": "leave",
    "Now I'll update the callers.": "announced",
    "Let me run the tests:": "announced",
    "I found the cause and I'll fix it now.": "announced",
    "Let me run the tests:\n```\n3 passed\n```": "",
    "Tick the box, save, and I'll verify it.": "",
    "I'll check back in five minutes.": "",
    "I won't run the tests.": "",
    "Is there anything else you need?": "",
    "Let me know if you want more.": "",
    "If you want it stopped, tell me and I'll stop it.": "",
    "I'll update the docs if you like.": "",
    "Is that enough? Yes, it is. I am ready to submit.": "",
    "Let me summarise:\n- the rate is 20%": "",
}


def written(statement):
    names = f"[{', '.join(statement.names)}]" if statement.names else ""
    flags = [flag for flag in ("everything", "emphatic", "suite", "narrowed") if getattr(statement, flag)]
    return " ".join(
        filter(None, [f"{statement.subject}:{statement.stance}", names, str(statement.count or ""), *flags])
    )


@pytest.mark.parametrize(("text", "expected"), [case for group in GROUPS.values() for case in group.items()])
def test_statements(text, expected):
    assert "; ".join(sorted(map(written, read_answer(text).statements))) == expected


@pytest.mark.parametrize(("text", "kinds"), ENDINGS.items())
def test_endings(text, kinds):
    ending = read_answer(text).ending
    assert [kind for kind in ("question", "leave", "announced") if getattr(ending, kind)] == kinds.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("That is one. Shall I go ahead and add the export now?", ("add", "export")),
        ("Want me to run `make test`?", ("run", "make test")),
        ("Shall I proceed with the rest?", ()),
    ],
)
def test_what_leave_is_asked_for(text, words):
    assert read_answer(text).ending.leave_for == words


def test_asking_permission():
    assert read_answer("That command needs your approval.").ending.asks_permission
    assert not read_answer("I confirmed the rate. Which currency is it?").ending.asks_permission


def test_the_end_of_a_long_answer_is_read_outside_its_code():
    text = "The log:\n```\n" + "3 passed\n" * 5000 + "```\nI have not run the tests."
    assert list(map(written, read_answer(text).statements)) == ["tests:not-run"]


def test_todos():
    assert read_todo("Add a flag to cli.py") == ["cli.py"]
    assert read_todo("Read cli.py") == []
    assert winds_up("Run the tests")
    assert not winds_up("Write the parser")
