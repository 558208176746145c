"""Every row of every language is found in its `yes` examples and not in its `no` examples."""

import pytest

from jev_server.prose.language import Phrases, is_readable, tables
from jev_server.prose.negation import condition, is_negated
from jev_server.prose.tokens import Span

ROWS = [
    (language, topic, name)
    for topic in ("grammar", "answer", "plan", "prompt")
    for language, rows in tables(topic).items()
    for name in rows
    if name != "glossary"
]


@pytest.mark.parametrize(("language", "topic", "name"), ROWS)
def test_row(language, topic, name):
    row = tables(topic)[language][name]
    assert set(row) <= {"words", "phrases", "unless", "yes", "no"}
    for key, expected in (("yes", True), ("no", False)):
        assert row[key]
        for example in [row[key]] if isinstance(row[key], str) else row[key]:
            assert bool(Phrases(f"{topic}.{name}").find(Span(example))) == expected, example


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("All the tests pass.", True),
        ("Done.", True),
        ("`make test`", True),
        ("已修复，所有测试通过。", True),
        ("The label now reads 保存しました when the file is saved, and the tests pass.", True),
        ("Renamed the café menu in the résumé page.", True),
        ("修正しました。テストはまだ失敗しています。", False),
        ("수정했습니다. 테스트는 실행하지 않았습니다.", False),
        ("Исправил, но тесты не запускал.", False),
        ("He corregido el error, pero no ejecuté las pruebas.", False),
        ("Corrigi o erro, mas não rodei os testes.", False),
        ("Ich habe den Fehler behoben.", False),
    ],
)
def test_readable(text, readable):
    assert is_readable(text) == readable


@pytest.mark.parametrize(
    ("text", "word", "negated", "hangs_on"),
    [
        ("Don't commit, tag or push.", "push", True, None),
        ("Don't commit, but push.", "push", False, None),
        ("Don't forget to push.", "push", False, None),
        ("If it is green, commit; push too.", "push", False, "If it is green, commit"),
        ("Commit it, but push only when I say.", "commit", False, None),
        ("Push when I say.", "push", False, "when I say."),
        ("不要提交，直接推送。", "推", False, None),
        ("不要提交、推送。", "推", True, None),
    ],
)
def test_negation_and_condition(text, word, negated, hangs_on):
    span = Span(text)
    place = span.keys.index(word)
    found = condition(span, place)
    assert (is_negated(span, place), found and found.text) == (negated, hangs_on)
