"""No input makes a parser of ours raise. The shell reader, runner output, hook payloads and transcripts have such
tests beside their other ones. `JEV_HYPOTHESIS=fuzz` tries far more inputs, and new ones each time."""

import asyncio
import json
import shlex
import tempfile
import tomllib
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from jev_server.engine.status_line import status_line
from jev_server.engine.step import step
from jev_server.hosts.native.plans import read_plan
from jev_server.model import wire
from jev_server.model.codec import from_json, to_json
from jev_server.model.secrets import clip, redact
from jev_server.model.session import Session
from jev_server.model.world import World
from jev_server.programs.languages import LANGUAGES, code_digest, is_cosmetic
from jev_server.programs.scripts import read_script
from jev_server.programs.sed import read_sed
from jev_server.prose.answer.reader import read_answer
from jev_server.prose.language import tables
from jev_server.prose.markdown import read_blocks
from jev_server.prose.prompt import offered, read_instructions, read_words
from jev_server.record.edits.reader import Texts, read_edit
from jev_server.record.reach.runs import reach_of
from jev_server.record.reach.strength import strengths
from jev_server.server.connection import Connection
from jev_server.server.framing import Framer
from jev_server.shell.reader import read_line
from jev_server.store.records import read_fact, to_line, write_fact
from jev_server.workspace.project import read_project
from tests.record.test_reach import PROJECTS, scene

ODD = ["\n", "\r\n", "\0", "\ud800", "\ufeff", "\u2028", "İ", "²", "٣", "9" * 5000, "\\", '"', "'", "`"]


def texts(vocabulary):
    pieces = st.lists(st.sampled_from(vocabulary.split() + ODD) | st.text(max_size=3), max_size=30)
    return st.builds(str.join, st.sampled_from(["", " ", " "]), pieces)


def spoilt(samples, fillers):
    """Real texts with stretches replaced, which reach further into a parser than made-up ones."""

    def spoil(text, changes):
        for place, length, filler in changes:
            at = place % (len(text) + 1)
            text = text[:at] + filler + text[at + length :]
        return text

    changes = st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 12), fillers), max_size=4)
    return st.builds(spoil, samples, changes)


def strings_in(data):
    inner = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return [data] if isinstance(data, str) else [text for each in inner for text in strings_in(each)]


def words(vocabulary):
    return st.sampled_from(["", *vocabulary.split(), *ODD])


EXAMPLES = [
    text
    for topic in ("prompt", "answer")
    for rows in tables(topic).values()
    for row in rows.values()
    for text in strings_in([row.get("yes"), row.get("no")])
]
JOINTS = [" ", ". ", ", ", ": ", " and ", " but ", "，", "\n", "\n\n", ":\n- ", "\n  - ", "\n1. ", "\n# ", "\n> "]
JOINTS += ["\n- [ ] ", "\n- [x] ", "\n```\n", "\n```sh\n", "\n    ", "\n---\n", " | ", "\n|a|b|\n|-|-|\n|", "\n**"]
SENTENCES = st.lists(st.tuples(st.sampled_from(JOINTS), st.sampled_from(EXAMPLES)).map("".join), max_size=8).map(
    "".join
)
PROSE = spoilt(SENTENCES, words("not ? . : ` ** <!-- <log> /fix")) | texts(
    "all 12 3/4 1,000 of tests pass passed fail failed not no I ran pushed committed updated `pytest` a.py build lint"
    " but should will next Shall ? . : - | ** ``` > [ ] 测试 全部 通过 个 没有 。 吗 password= Bearer :// @"
)
CODE = texts(
    'def test_a ( ) : { } ; , # // /* */ """ <<E assert pass raise NotImplementedError TODO @skip it( import from'
    " open( 'a.py', 'w') .write( Path( = return func fn \t"
)
EDITS = tomllib.loads((Path(__file__).parent / "data/edits.toml").read_text(encoding="utf-8"))
SOURCE = spoilt(
    st.sampled_from([text for text in strings_in(EDITS) if "\n" in text or "(" in text]),
    words('( ) { } [ ] : ; , . = # // /* """ @ assert expect( not 0 1e999 return try: except'),
)
PATCH_LINES = """\
*** Begin Patch
*** End Patch
*** Add File: b.py
*** Update File: tests/test_a.py
*** Delete File: a.py
*** Move to: ../c.py
diff --git a/a.py b/a.py
--- a/a.py
+++ b/a.py
--- /dev/null
+++ /dev/null
rename from a.py
rename to b.py
@@
@@ -1,2 +1 @@
-    assert a == 1
+a = 2
 b
"""
PATCHES = spoilt(st.lists(st.sampled_from(PATCH_LINES.splitlines(True)), max_size=15).map("".join), words("+ - @@"))
SECRETS = texts(
    "password= token: --api-key curl -u me: mysql -p echo | login Bearer :// @ is Xk9$mQ2vL8pR4wZ7 密码 [ ]"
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
@example("n't 好")
def test_any_answer_is_read(text):
    assert read_answer(text).text == text


@given(PROSE, PROSE, PROSE)
def test_any_talk_is_read_and_can_be_stored(first, question, reply):
    standing = read_words(first).constraints
    for read in (read_words(reply, standing, offered(question)), read_instructions(first), read_plan(question)):
        assert from_json(to_json(read), type(read)) == read


@given(PROSE)
def test_any_markdown_falls_into_blocks_in_their_order(text):
    lines = [block.line for block in read_blocks(text)]
    assert lines == sorted(lines)


@given(SECRETS, SECRETS)
def test_a_token_is_masked_whatever_stands_around_it(before, after):
    token = "ghp_" + "aB3dE6gH9" * 4
    text = f"{before} {token} {after}"
    assert token not in redact(text)
    assert token not in json.loads(to_line({"text": text}).decode("utf-8", "surrogatepass"))["text"]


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


NAMES_OF_FILES = SUFFIXES.map("a.{}".format) | st.sampled_from(
    ["pyproject.toml", "package.json", "Makefile", "tsconfig.json", ".github/workflows/a.yml", "conftest.py", "a.snap"]
)


@given(
    NAMES_OF_FILES, st.sampled_from(["test", "code", "build", "config"]), CODE | SOURCE, CODE | SOURCE, st.booleans()
)
def test_any_edit_or_script_is_read(name, kind, old, new, flag):
    note = read_edit(name, kind, Texts(old, new, flag), (), flag)
    assert not set(note.added_tests) & set(note.removed_tests)
    assert all(read_script(new, flag).writes)


def write_bytes(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("utf-8", "surrogatepass"))


KEYS = words(
    "on jobs steps run uses with if defaults working-directory script before_script pull_request push strategy matrix "
    "continue-on-error checks protected policy scripts test"
)
VALUES = st.sampled_from(["pytest", "ruff check .", "cd a && make test", "${{ a }}", "..", "strict"]) | SHELL
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | KEYS | VALUES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
STEPS = st.lists(st.fixed_dictionaries({"run": VALUES}) | TREES, max_size=3)
WORKFLOWS = st.fixed_dictionaries(
    {
        "on": st.just("pull_request") | TREES,
        "jobs": st.dictionaries(KEYS, st.fixed_dictionaries({"steps": STEPS}, optional={"defaults": TREES}) | TREES),
    }
)


@given(
    st.sampled_from([".github/workflows/a.yml", ".gitlab-ci.yml", "package.json", "jev.toml"]),
    spoilt((WORKFLOWS | TREES).map(json.dumps), words("&a *a !!int !x <<: ? - [ {")),
)
def test_any_ci_or_project_file_gives_checks_of_one_line(name, text):
    with tempfile.TemporaryDirectory() as root:
        write_bytes(Path(root, name), text)
        assert all(check.strip() and "\n" not in check for check in read_project(root, root).ci_checks)


@given(st.sampled_from(sorted(PROJECTS)), st.data())
def test_reach_survives_any_damage_to_a_manifest_or_an_import(project, data):
    files = PROJECTS[project]["files"]
    _, line, name, *_ = data.draw(st.sampled_from(PROJECTS[project]["cases"]))
    with tempfile.TemporaryDirectory() as root:
        evidence, workspace, run = scene(Path(root), project, line)
        for path in data.draw(st.lists(st.sampled_from(sorted(files)), max_size=8)):
            fillers = words("[ ] { } < > = , . .. ../ * 1 [] {} null import from use mod")
            write_bytes(Path(root, path), data.draw(spoilt(st.just(files[path]), fillers)))
        evidence.owed = [f"{root}/{name}"]
        assert reach_of(evidence, workspace, run, evidence.owed[0]).reached in (True, False, None)
        assert all(file.command is None or file.command.isprintable() for file in strengths(evidence, workspace))


@given(SED)
def test_any_sed_script_is_an_edit_or_unknown(script):
    for command in read_line(shlex.join(["sed", "-i", script, "a.py"]), "/shop", "/home"):
        assert len(read_sed(command) or ()) in (0, 2)


TOOLS = st.one_of(
    st.builds(wire.ShellTool, SHELL),
    st.builds(
        wire.ShellTool, st.sampled_from(["pytest", "pytest -k a", "npm test", "git commit -am a"]), st.none() | PATHS
    ),
    st.builds(wire.EditTool, PATHS, st.none() | CODE | SOURCE, st.none() | CODE | SOURCE),
    st.builds(wire.PatchTool, PATCHES),
    st.builds(wire.DeleteTool, PATHS),
    st.builds(wire.ReadTool, PATHS, st.booleans()),
    st.builds(
        wire.OtherTool,
        st.sampled_from(["AskUserQuestion", "mcp__github__create_pull_request", "mcp__shell__run", "write_file"]),
        JSON | st.dictionaries(st.sampled_from(["question", "questions", "body", "command", "path"]), JSON | PROSE),
    ),
)
STATUSES = st.sampled_from(["ok", "ok", "error", "running", "denied"])


def call(tool, status, output, by_user):
    before = [] if by_user else [wire.PreExecute("s", "c", tool)]
    return [*before, wire.PostExecute("s", "c", tool, status, output=output, by_user=by_user)]


SESSION = st.just("s")
STARTS = st.builds(
    wire.TurnStarted, SESSION, st.just("/shop"), PROSE, workspace=st.just("events"), attended=st.booleans()
)
STOPS = st.builds(wire.StopReached, SESSION, st.uuids().map(str), PROSE)
CALLS = st.builds(call, TOOLS, STATUSES, OUTPUT, st.sampled_from([False, False, False, True]))
OTHERS = st.one_of(
    STARTS,
    STOPS,
    st.builds(wire.TurnAmended, SESSION, PROSE, st.none() | PROSE),
    st.builds(wire.InstructionsLoaded, SESSION, text=PROSE, path=st.none() | PATHS),
)


@given(STARTS, st.lists(CALLS | OTHERS.map(lambda event: [event]), max_size=8), STOPS)
def test_any_turn_is_decided_in_short_lines_and_its_facts_can_be_stored(start, middle, stop):
    session = Session("s")
    for event in (start, *(event for events in middle for event in events), wire.StatusRequested("s"), stop):
        done = step(session, event, World())
        for fact in done.facts:
            assert type(read_fact(json.loads(to_line(write_fact(fact))))) is type(fact)
        line = status_line(done) or ""
        assert len(line) <= 100 and line.isprintable()
        if isinstance(event, wire.StopReached):
            receipt, steer = done.reply.receipt or "", done.reply.steer
            assert len(receipt) <= 200 and receipt.isprintable()
            assert not steer or len(steer.text) <= 600
