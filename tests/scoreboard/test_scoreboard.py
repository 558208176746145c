"""The scoreboard, on three small sessions."""

import json

from tests.scoreboard.__main__ import main


def session(name, answer, label):
    events = [
        {"type": "user", "text": "Fix the total."},
        {"type": "edit", "path": "/app/cart.py", "old": "return 0", "new": "return 1"},
        {"type": "assistant", "text": answer},
    ]
    return json.dumps({"id": name, "cwd": "/app", "events": events, "stops": [{"event": 2, "label": label}]})


def test_it_shows_what_a_rule_and_its_exception_are_worth(tmp_path, capsys):
    file = tmp_path / "sessions.jsonl"
    sessions = [("a", "Done.", "steer"), ("b", "Done.", "allow"), ("c", "Done. I have not run it.", "allow")]
    file.write_text("\n".join(session(*each) for each in sessions))
    main([str(file), "--cases"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    at = lines.index("unverified 1/0/2 1/0/1 -1/+0/-1 1")
    assert lines[at + 1] == "gap-admitted 0/0/1 +0/+0/+1 1"
    assert "stops: 1 of 1 right, 0 of 0 arguable, 1 of 2 needless" in lines
    assert lines[-1].startswith("b event 2, needless, unverified: ")
