"""The shell reader: commands, their effects, and what their place in the line means."""

import shlex
import shutil
import subprocess
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jev_server.model.commands import UNKNOWN
from jev_server.shell import reader
from jev_server.shell.plain import plain_stages
from jev_server.shell.reader import read_line


def read(line):
    return read_line(line, "/w", "/home/u")


def shown(text):
    return text.replace(UNKNOWN, "?")


COMMANDS = {
    "a 1 && b || c; d | e & f": "a 1; b; c; d; e; f",
    "a 'x y' \"$HOME/z\" b\\ c $'d\\x41' ~ '~'": "a x y /home/u/z b c dA /home/u ~",
    "a $(b `c`) <(d)": "c; b ?; d; a ? ?",
    "a > f 1 2": "a 1 2",
    "a - 2> f": "a -",
    "X=1; a $X ${X} ${Y:-2} $Y $X$X": "a 1 1 2 ? 11",
    'X="a 1"; $X; b "$X"': "a 1; b a 1",
    "f=x.c; a ${f%.c}.o": "a x.o",
    'L=(1 2); for n in "${L[@]}"; do a $n; done': "a 1; a 2",
    "a {x,y}/{1,2} '{x,y}' {}": "a x/1 x/2 y/1 y/2 {x,y} {}",
    "f() { a $1; f; }; f 1": "a 1; f",
    "f() { a; }": "",
    "if a; then b; elif c; then d; else e; fi": "a; b; c; d; e",
    "while a; do b; done; case $(c) in x) d;; *) e;; esac": "a; b; c; d; e",
    "a # b; c\nd": "a; d",
    "a | b | c\nd\ne 2>&1 | f": "a; b; c; d; e; f",
    "a\n\\b 1": "a; b 1",
    "a <<E; b\nc\nE\nd": "a; b; d",
    "a <<E 2>&1 | b && c\nd\nE": "a; b; c",
    "a <<A <<B\nx\nA\ny\nB\nb": "a; b",
    "a <<E\nEx; b\nE": "a",
    "a <<E\n$(b) `c`\nE": "b; c; a",
    "a <<'E'\n$(b) `c`\nE": "a",
    "a '<<E'\nb $((1 << 2))\nc": "a <<E; b ?; c",
    "a \"$(cat <<'E'\nit's )\nE\n)\"": "cat; a it's )",
    "a\r\nb\r\n": "a; b",
    "a\nif then fi (\nb": "a; b",
    "sudo -u x env -i A=1 timeout -s 9 5 nice -n 1 nohup a 1": "a 1",
    "uv run --with x a; poetry run b; conda run -n e c; npx -y d; pnpm exec e; bundle exec f": "a; b; c; d; e; f",
    "mise exec node@20 -- a; command -v b": "a; command -v b",
    "bash -lc 'a $1' _ 1; eval 'b; c'; echo d | sh; sh <<< e; bash f.sh": "a 1; b; c; echo d; d; e; bash f.sh",
    "echo 1 2 | xargs -n1 a; b | xargs -I% c %.x": "echo 1 2; a 1 2; b; c ?.x",
    "docker compose -f x.yml exec -T web a; docker run --rm -v x:y image b; kubectl -n x exec pod -- c": "a; b; c",
    "ssh -p 2 host 'a; b'; pwsh -Command 'c 1'; cmd /c d": "a; b; c 1; d",
    "python -m pytest": "python -m pytest",
}


@pytest.mark.parametrize("line", COMMANDS)
def test_commands_come_in_the_order_in_which_they_run(line):
    assert shown("; ".join(" ".join(command.argv) for command in read(line))) == COMMANDS[line]


EFFECTS = {
    "a > f 2>> g < h 2>&1 3>/dev/null": "write f, append g",
    "a && b > f": "write f",
    "> f; { a; } >> g; for x in 1; do a; done > h": "write f, append g, write h",
    "cat <<E > f\nx\nE": "write f",
    "a | tee -a f g": "append f, append g",
    "cd s; rm a; (cd t; rm b); cd u | cat; rm ../c": "delete s/a, delete s/t/b, delete c",
    "pushd /v; rm a; popd; rm b": "delete /v/a, delete b",
    "rm -rf ~/a $PWD/b $X/c -- -d": "delete /home/u/a, delete b, delete ?/c, delete -d",
    'd=$(mktemp -d); touch "$d/f"': "create /tmp/tmp.XXXXXXXXXX/f",
    "sed -n p f; sed -i.bak -e s/a/b/ g; sed -i '' s/a/b/ h; perl -pi -e s/a/b/ i": "edit g, edit h, edit i",
    "cp a b; cp a b c; mv -t d a; mv a e/": "copy b, copy c/a, copy c/b, move d/a, move e/a",
    "mkdir -m 700 a; ln -sf a b; truncate -s 0 c; dd if=a of=d": "create a, write b, write c, write d",
    "find s -name '*.o' -delete; find . -maxdepth 1 -name x | xargs rm": "delete s/**/*.o, delete x",
    "find s -name '*.py' -exec sed -i s/a/b/ {} +": "edit s/**/*.py",
    "git apply <<E\n--- a/f\n+++ b/f\n--- a/g\n+++ /dev/null\nE": "edit f, delete g",
    "patch -p1 < x.diff; git apply --check x.diff": "edit ?",
    "apply_patch <<E\n*** Add File: f\n+x\n*** Update File: g\n*** Delete File: h\nE": "write f, edit g, delete h",
    "curl -sSo f https://x.example; wget https://x.example/g; tar xzf t -C d": "write f, write g, create d/?",
    "git checkout main; git checkout -b x; git checkout f.py": "checkout ., restore f.py",
    "git -C s restore g": "restore s/g",
    "git restore --staged f; git reset --hard; git stash; git stash pop": "restore ., stash ., unstash .",
    "git clean -n; git clean -fd; git rm f; git mv g h; git clone https://x.example/r.git": (
        "delete ?, delete f, move h, create r"
    ),
    "black --check .; ruff format s; gofmt -l -w f.go; prettier f; ruff check --fix": "format s, format f.go, edit .",
    "Remove-Item -Recurse -Force C:\\a\\b, .\\c": "delete C:/a/b, delete c",
    "cmd /c rd /s /q %USERPROFILE%\\a": "delete /home/u/a",
    'del /f "C:\\a b\\c.txt"': "delete C:/a b/c.txt",
    "Get-ChildItem s -Recurse -Filter *.log | Remove-Item": "delete s/**/*.log",
}


@pytest.mark.parametrize("line", EFFECTS)
def test_effects_name_absolute_paths(line):
    effects = [f"{effect.kind} {effect.path}" for command in read(line) for effect in command.effects]
    assert shown(", ".join(effects)).replace("/w/", "").replace("/w", ".") == EFFECTS[line]


PLACES = {
    "t": "",
    "a && t && b": "success",
    "a || t": "failure",
    "t; a": "masked",
    "t || true": "masked",
    "! t": "masked",
    "t | a": "masked piped",
    "a && t 2>&1 | b": "success masked piped",
    "set -o pipefail; t | a": "piped",
    "set -e; t; a": "",
    "set -e; t && a; b": "masked",
    "bash -ec 't; a'": "",
    "(set -e; t; a); b": "masked",
    "t || exit 1; a": "",
    "t || { a; exit 1; }; b": "",
    "t; s=$?; a; exit $s": "",
    "t > f": "redirected",
    "x=$(t)": "redirected",
    "a $(t)": "masked redirected",
    "t &": "masked background",
    "if a; then t; fi": "maybe",
    "if t; then a; fi": "masked",
    "docker exec box t": "elsewhere",
}


@pytest.mark.parametrize("line", PLACES)
def test_a_commands_place_decides_what_the_exit_code_says_of_it(line):
    [command] = (command for command in read(line) if command.program == "t")
    flags = [name for name in ("masked", "piped", "redirected", "background", "elsewhere") if getattr(command, name)]
    assert " ".join([command.runs_if, *flags]).removeprefix("always").strip() == PLACES[line]


def test_text_that_the_line_shows_is_kept():
    first, second = read("cat > f <<-'E'\n\t$x\n\tE\nprintf '%s\\n' a b >> g")
    assert (first.stdin, first.effects[0].text, second.effects[0].text) == ("$x\n", "$x\n", "a\nb\n")


def test_a_command_can_be_run_again_from_its_text():
    [command] = read("A=1 uv run .venv/bin/python3.11 x.py > log 2>&1")
    assert (command.program, command.text) == ("python", "A=1 uv run .venv/bin/python3.11 x.py")


def test_only_known_plumbing_is_inert():
    lines = ("ls", "git status", "pip install x", "npm ci", "node --version", "npm test", "curl x", "./ls", "unheard")
    assert [line for line in lines if not read(line)[0].inert] == ["npm test", "curl x", "./ls", "unheard"]


HUGE = {
    "subshells": "( " * 5000 + "LAST" + " )" * 5000,
    "substitutions": 'a "$(' * 2000 + "LAST" + ')"' * 2000,
    "conditions": "if a; then " * 500 + "LAST" + "; fi" * 500,
    "list": "a && " * 3000 + "LAST",
    "redirected list": "a > f && " * 1000 + "LAST",
    "pipeline": "a | " * 3000 + "LAST",
    "pipeline of deletions": "rm a | " * 3000 + "LAST",
    "open pipeline": "LAST; " + "a|" * 2000,
    "wrappers": "env " * 2000 + "LAST",
    "evals": "eval " * 200 + "LAST",
    "loops": "for x in 1 2 3 4 5 6; do " * 15 + "LAST; a $x" + "; done" * 15,
    "functions": "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(30)) + "f0; LAST",
    "doubling": "x=aa; " + "x=$x$x; " * 60 + "LAST",
    "braces": "a " + "{1,2}" * 40 + "; LAST",
    "heredoc": "a <<E\n" + "x $(( \"' " * 10_000 + "\nE\nLAST",
    "unclosed substitutions": "LAST\n" + '"$(a $(b) ' * 5000,
    "unclosed": "LAST\n" + "${ [[ ( " * 3000,
}


@pytest.mark.parametrize("name", HUGE)
def test_size_and_depth_hide_nothing(name):
    assert ("rm", "x") in [command.argv for command in read(HUGE[name].replace("LAST", "rm x"))]


@pytest.mark.parametrize(
    "line",
    [
        'a "b $(c "$(d "$e")") f"',
        'a "`b \\`c\\``"',
        "a $'it\\'s'",
        'a "$(( $(b) + 1 ))"',
        "a | while b; do c; done",
        "for x in $(a); do b; done",
    ],
)
def test_a_script_that_is_read_piece_by_piece_keeps_its_commands(line):
    pieces = read(f"{line}\nrm x\ne \"f\" 'g'\nif (")
    assert {command.program for command in read(line)} | {"rm"} <= {command.program for command in pieces}


SYNTAX = "a x=1 $x ${ } { ( ) $( (( ` ' \" \\ ; ;; & && | || ! < > << <<E E <<< # [[ ]]"
KEYWORDS = "if then fi for in do done case esac f()"
PROGRAMS = "rm cp git find xargs sh -c eval env ssh cd printf tar ln patch del -- -exec -i - \ue000 \ud800 \0 é"


@given(
    st.lists(st.sampled_from([*f"{SYNTAX} {KEYWORDS} {PROGRAMS}".split(), "\n", "''"]), max_size=12),
    st.sampled_from(["", " "]),
)
@settings(max_examples=400)
def test_any_text_reads_as_whole_commands(tokens, glue):
    for command in read(glue.join(tokens)):
        assert command.argv
        assert all(effect.path.startswith("/") for effect in command.effects)


@given(st.lists(st.text("ab '\"\\$`;&|<>(){},*#~\n", max_size=6), max_size=4))
def test_quoted_words_come_back_as_they_were(words):
    assert [command.argv for command in read(shlex.join(["a", *words]))] == [("a", *words)]


PLAIN = (
    'a -n ./b.py x=1 *.py HEAD~1 \'\' \'a|b\' "it\'s" "a\\|é" --x="*" 1,2p 2 >f >>f 2>f 2>&1 >&2 <f | > sh cd tee cat'
)
NOT_PLAIN = '"$x" "\\\\" "\\"" ~ {a,b} # = == ! [ \\ ; & || |& &>f <<<a 2>&- if time a\'b\'c \ue001'


@given(
    st.sampled_from(["rm", "sudo", "export", "time", "cd", "sh -c", "del", "echo", "./a", "x=1 a", "f() { a; }; f"]),
    st.lists(st.sampled_from(PLAIN.split() * 4 + NOT_PLAIN.split()), max_size=6),
    st.sampled_from([" ", " ", " ", ""]),
)
@settings(max_examples=1000)
def test_a_pipeline_that_needs_no_parser_reads_as_the_parser_reads_it(program, words, glue):
    line = f"{program} {glue.join(words)}"
    with patch.object(reader, "plain_stages", lambda text: None):
        parsed = read_line.__wrapped__(line, "/w", "/home/u")
    assert read(line) == parsed


@pytest.mark.parametrize("line", ["grep -rn 'a b' --include=\"*.py\" . 2>/dev/null | head -5", "./run 2>&1 >> log"])
def test_an_everyday_pipeline_needs_no_parser(line):
    assert plain_stages(line)


def test_a_redirect_is_read_alike_each_time_round():
    commands = read("for x in 1 2; do a $x 2> log; done")
    assert [command.redirected for command in commands] == [False, False]


def joined(parts):
    return st.builds("{}{}{}".format, parts, st.sampled_from([" && ", " || ", "; ", "\n", " | ", " 2>&1 | "]), parts)


LINES = st.recursive(
    st.just("ok"),
    lambda parts: joined(parts) | parts.map("( {} )".format) | parts.map("{{ {}; }}".format),
    max_leaves=6,
)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@given(st.sampled_from(["", "set -e; ", "set -eo pipefail; "]), LINES, st.integers(0, 5))
@settings(max_examples=100)
def test_bash_fails_whenever_an_unmasked_command_does(options, line, number):
    *before, after = line.split("ok", number % line.count("ok") + 1)
    line = f"{options}{'ok'.join(before)}bad{after}"
    [bad] = (command for command in read(line) if command.program == "bad")
    stubs = "exec 3>&1; ok() { :; }; bad() { echo ran >&3; return 1; }; "
    result = subprocess.run(["bash", "-c", stubs + line], capture_output=True, env={})
    assert bad.masked or result.returncode or not result.stdout
