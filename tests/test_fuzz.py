"""No input makes a parser of ours raise. The shell reader, runner output, the user's words, hook payloads and
transcripts have such tests beside their other ones."""

import asyncio
import json
import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from jev_server.engine.step import step
from jev_server.model import wire
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.world import World
from jev_server.programs.languages import LANGUAGES, code_digest, is_cosmetic
from jev_server.programs.scripts import read_script
from jev_server.programs.sed import read_sed
from jev_server.prose.answer.reader import read_answer
from jev_server.record.edits.reader import Texts, read_edit
from jev_server.server.connection import Connection
from jev_server.server.framing import Framer
from jev_server.shell.reader import read_line
from jev_server.store.records import read_fact, to_line, write_fact

ODD = ["\n", "\r\n", "\0", "\ud800", "\ufeff", "\u2028", "İ", "²", "٣", "9" * 5000, "\\", '"', "'", "`"]


def texts(vocabulary):
    pieces = st.lists(st.sampled_from(vocabulary.split() + ODD) | st.text(max_size=3), max_size=30)
    return st.builds(str.join, st.sampled_from(["", " ", " "]), pieces)


PROSE = texts(
    "all 12 3/4 1,000 of tests pass passed fail failed not no I ran pushed committed updated `pytest` a.py build lint"
    " but should will next Shall ? . : - | ** ``` > [ ] 测试 全部 通过 个 没有 。 吗 password= Bearer :// @"
)
CODE = texts(
    'def test_a ( ) : { } ; , # // /* */ """ <<E assert pass raise NotImplementedError TODO @skip it( import from'
    " open( 'a.py', 'w') .write( Path( = return func fn \t"
)
SED = texts(r"s / | , 1 $ g a i d \1 & ^ .* [ ] \n \t ; s/a/b/")
SHELL = texts(
    "pytest python -c sed -i s/a/b/ a.py tests/test_a.py rm -rf mv cp mkdir git stash pop checkout commit push . .. / *"
    " > >> | && || ; & cat echo tee cd $X $( ) <<E E log"
)
OUTPUT = texts("1 passed failed in 0.1s FAILED a.py::test Traceback Error: ok not found")
PATHS = st.sampled_from(["a.py", "tests/test_a.py", "", ".", "/", "*", "a.ts"]) | texts("a .py / ..")
SUFFIXES = st.sampled_from([*LANGUAGES, "unknown"])
WIRE = [b"Content-Length:", b" ", b"0", b"2", b"99999999999", b"\r\n", b"\n", b"\r\n\r\n", b"{}", b"a"]


@given(st.lists(st.sampled_from(WIRE) | st.binary(max_size=3), max_size=30))
def test_the_framer_finds_the_same_bodies_however_the_bytes_arrive(pieces):
    whole, framer = list(Framer().feed(b"".join(pieces))), Framer()
    assert [body for piece in pieces for body in framer.feed(piece)] == whole


NAMES = "sessionId tool kind shell cwd prompt callId capabilities workspaceFolders uri rootUri judge clientInfo name"
WORDS = st.sampled_from([*NAMES.split(), "initializationOptions"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@given(st.lists(st.tuples(st.sampled_from(["initialize", "turn/started", "tool/preExecute", "shutdown"]), JSON)))
@settings(max_examples=settings().max_examples // 10)
def test_any_request_gets_one_reply_and_no_internal_error(requests):
    async def converse():
        connection = Connection(sent.append, finish=sent.append)
        for number, (method, params) in enumerate(requests):
            connection.receive(
                json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()
            )
        await asyncio.gather(*connection.tasks)

    sent = []
    asyncio.run(converse())
    replies = [json.loads(body) for body in Framer().feed(b"".join(sent))]
    assert sorted(reply["id"] for reply in replies) == list(range(len(requests)))
    assert all(reply.get("error", {}).get("code") != -32603 for reply in replies), replies


@given(PROSE)
def test_any_answer_is_read(text):
    assert read_answer(text).text == text


@given(PROSE, st.integers(1, 80))
def test_any_text_is_clipped_to_one_short_line(text, most):
    line = clip(text, most)
    assert len(line) <= most and len(line.splitlines()) <= 1


@given(SUFFIXES, CODE, CODE)
def test_any_code_is_lexed(suffix, old, new):
    path = f"a.{suffix}"
    assert code_digest(path, old.replace("\r", "").replace("\n", "\r\n")) == code_digest(path, old.replace("\r", ""))
    assert is_cosmetic(path, old, old)
    assert is_cosmetic(path, old, new) == is_cosmetic(path, new, old)


@given(SUFFIXES, CODE, CODE, st.booleans())
def test_any_edit_or_script_is_read(suffix, old, new, flag):
    note = read_edit(f"a.{suffix}", "test" if flag else "code", Texts(old, new, flag), (), flag)
    assert not set(note.added_tests) & set(note.removed_tests)
    assert all(read_script(new, flag).writes)


@given(SED)
def test_any_sed_script_is_an_edit_or_unknown(script):
    for command in read_line(shlex.join(["sed", "-i", script, "a.py"]), "/shop", "/home"):
        assert len(read_sed(command) or ()) in (0, 2)


TOOLS = st.one_of(
    st.builds(wire.ShellTool, SHELL),
    st.builds(wire.EditTool, PATHS, st.none() | CODE, st.none() | CODE),
    st.builds(wire.DeleteTool, PATHS),
)
STATUSES = st.sampled_from(["ok", "ok", "error", "running", "denied"])


@given(PROSE, st.lists(st.tuples(TOOLS, STATUSES, OUTPUT), max_size=5), PROSE)
def test_any_turn_is_decided_and_its_facts_can_be_stored(prompt, calls, answer):
    events = [wire.TurnStarted("s", "/shop", prompt, workspace="events")]
    for tool, status, output in calls:
        events += [wire.PreExecute("s", "c", tool), wire.PostExecute("s", "c", tool, status, output=output)]
    session = Session("s")
    for event in (*events, wire.StatusRequested("s"), wire.StopReached("s", "1", answer)):
        done = step(session, event, World())
        for fact in done.facts:
            assert type(read_fact(json.loads(to_line(write_fact(fact))))) is type(fact)
    assert not done.reply.steer or len(done.reply.steer.text) <= 600
