"""Transcripts give the events that the hooks would have given."""

import pytest

from jev_server.hosts.transcripts.audit import read_events
from jev_server.hosts.transcripts.catalog import find_transcripts
from jev_server.model import wire
from tests.transcripts import Claude, Codex


@pytest.fixture
def events(tmp_path):
    def read(written, kind):
        (transcript,) = find_transcripts([written.save(tmp_path / "s.jsonl")]).transcripts
        every = read_events(transcript, transcript.reader(transcript.heading), lambda size: None)
        return [event for event, _, _ in every if isinstance(event, kind)]

    return read


def claude_user(transcript, text, **more):
    return transcript.add(type="user", message={"role": "user", "content": text}, **more)


@pytest.mark.parametrize("host", [Claude, Codex])
@pytest.mark.parametrize("attended", [False, True])
def test_a_turn_is_attended_as_it_was_live(host, attended, events):
    assert [turn.attended for turn in events(host(attended=attended).ask("Hi."), wire.TurnStarted)] == [attended]


def test_a_commands_body_and_a_skill_are_instructions_and_no_prompts(events):
    transcript = Claude().ask("<command-name>/ship</command-name>")
    claude_user(transcript, "Push it.", isMeta=True)
    claude_user(transcript, "Use tabs.", isMeta=True, sourceToolUseID="t")
    assert [(each.origin, each.text) for each in events(transcript, wire.InstructionsLoaded)] == [
        ("command", "Push it."),
        ("skill", "Use tabs."),
    ]
    assert [turn.prompt for turn in events(transcript, wire.TurnStarted)] == ["/ship"]


def test_a_message_that_no_person_wrote_is_the_hosts(events):
    transcript = Claude().ask("Hi.").say("Hello.")
    claude_user(transcript, "Push it.", origin={"kind": "peer"})
    assert [turn.source for turn in events(transcript, wire.TurnStarted)] == ["user", "system"]


def test_a_command_that_the_user_ran_is_theirs(events):
    claude, codex = Claude().ask("Hi.").say("Hello."), Codex().ask("Hi.").say("Hello.")
    claude_user(claude, "<bash-input>pytest</bash-input>")
    claude_user(claude, "<bash-stdout>1 passed</bash-stdout><bash-stderr></bash-stderr>")
    item = {"type": "CommandExecution", "source": "user_shell", "command": "pytest", "aggregated_output": "1 passed"}
    codex.add(type="event_msg", payload={"type": "item_completed", "item": item})
    for transcript in (claude, codex):
        (run,) = events(transcript, wire.PostExecute)
        assert (run.tool.command, run.output, run.by_user) == ("pytest", "1 passed", True)
