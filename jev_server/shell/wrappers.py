"""Programs that run another command, and where in their words it starts."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from jev_server.model.commands import UNKNOWN
from jev_server.model.text import Pattern, word_set
from jev_server.shell.options import sort_words

ASSIGNMENT = Pattern(r"[a-z_]\w*=")
SHELLS = word_set("ash bash dash fish ksh sh zsh")
WINDOWS_SHELLS = word_set("cmd powershell pwsh")


class Wrapper(NamedTuple):
    valued: str = ""
    """Its options that take a value."""
    skip: int = 0
    """How many operands come before the command."""
    folder: str = ""
    """Its options that name the folder to run in."""
    script: str = ""
    """Its options whose value is a script."""
    idle: str = ""
    """Its options with which it runs nothing."""
    joins: bool = False
    """It hands its words to a shell."""
    place: Literal["here", "container", "host"] = "here"


class Inner(NamedTuple):
    """Either `argv` or `script`."""

    argv: Sequence[str] = ()
    script: str | None = None
    folder: str | None = None
    elsewhere: bool = False
    host: str | None = None
    parameters: Sequence[str] = ()
    """For a script: `$0`, `$1` and so on."""
    settings: Sequence[str] = ()
    """For a script: its shell's options, as `set` takes them."""


CONTAINER = Wrapper(
    "-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network --net --platform "
    "--entrypoint -m --memory --cpus --gpus -l --label -h --hostname --add-host --cap-add --device --shm-size --index "
    "--pull --restart --security-opt --tmpfs --ulimit --volumes-from --link --ipc",
    skip=1,
    place="container",
)
POD = Wrapper("-n --namespace -c --container --context --kubeconfig", skip=1, place="host")
UV = Wrapper(
    "--with --with-requirements --with-editable --from -p --python --extra --group --only-group --package --project "
    "--env-file --index --index-url",
    folder="--directory",
)
NODE = Wrapper("-p --package -w --workspace --filter --prefix", script="-c --call")
CONDA = Wrapper("-n --name -p --prefix", folder="--cwd")
WRAPPERS = {
    **dict.fromkeys(word_set("builtin busybox caffeinate chronic coproc nohup rtk setsid unbuffer winpty"), Wrapper()),
    **dict.fromkeys(("cross-env", "bundle exec", "pipenv run", "pdm run", "rye run"), Wrapper()),
    **dict.fromkeys(("pyenv exec", "rbenv exec", "asdf exec", "composer exec", "dotenv run", "corepack"), Wrapper()),
    **dict.fromkeys(("uv run", "uv tool run", "uvx"), UV),
    **dict.fromkeys(
        ("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bun x"), NODE
    ),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), CONDA),
    **{
        f"{engine} {verb}": CONTAINER
        for engine in ("docker", "podman", "docker compose", "docker container", "docker-compose", "podman-compose")
        for verb in ("exec", "run")
    },
    **dict.fromkeys(("kubectl exec", "oc exec"), POD),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper("-s --signal -k --kill-after", skip=1)),
    **dict.fromkeys(
        ("sudo", "doas"), Wrapper("-u --user -g --group -p -C -h -r -t -U", folder="-D --chdir", idle="-l")
    ),
    **dict.fromkeys(("su", "runuser"), Wrapper("-s --shell -u -g", skip=1, script="-c --command")),
    **dict.fromkeys(("taskset", "chrt", "gosu", "direnv exec", "rustup run", "aws-vault exec"), Wrapper(skip=1)),
    **dict.fromkeys(("rtk proxy", "rtk test", "rtk lint", "rtk err", "rtk summary"), Wrapper()),
    "poetry run": Wrapper("-P --project", folder="-C --directory"),
    "env": Wrapper("-u --unset", folder="-C --chdir", script="-S --split-string"),
    "command": Wrapper(idle="-v -V"),
    "exec": Wrapper("-a"),
    "eval": Wrapper(joins=True),
    "time": Wrapper("-f --format -o --output"),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n"),
    "stdbuf": Wrapper("-i -o -e"),
    "strace": Wrapper("-e -o -p -s"),
    "flock": Wrapper("-w --timeout -E", skip=1, script="-c --command"),
    "watch": Wrapper("-n --interval", joins=True),
    "script": Wrapper(skip=1, script="-c --command"),
    "xvfb-run": Wrapper("-s --server-args -n -e -f"),
    "sshpass": Wrapper("-p -f"),
    "wsl": Wrapper("-d --distribution -u --user"),
    "pipx run": Wrapper("--spec --python"),
    "pixi run": Wrapper("-e --environment"),
    "nix-shell": Wrapper("-p", skip=99, script="--run --command"),
    "ssh": Wrapper("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", skip=1, joins=True, place="host"),
    "heroku run": Wrapper("-a --app", joins=True, place="host"),
}
# The command starts after `--`, whatever comes before.
AFTER_DASHES = {"mise": ("exec", "x"), "doppler": ("run",), "op": ("run",), "infisical": ("run",), "dotenvx": ("run",)}
BEFORE_SUBCOMMAND = word_set(
    "-f --file -p --project-name --profile --env-file --project-directory --context -H -n --namespace --kubeconfig "
    "-C --dir --directory --project --filter -F --prefix --cwd -P"
)
PREFIXES = {name.rsplit(" ", drop)[0] for name in WRAPPERS for drop in (1, 2) if " " in name}
WRAPPING = {*WRAPPERS, *PREFIXES, *AFTER_DASHES, *SHELLS, *WINDOWS_SHELLS, "trap"}
STACKABLE = {*WRAPPERS, "xargs"}
MOST_WRAPPERS = 16
XARGS_VALUED = word_set("-a -d -E -I -J -L -n -P -s -j --jobs --max-args --max-procs --delimiter --arg-file")


def unwrap(program: str, argv: Sequence[str], stdin: str | None) -> Inner | None:
    words = argv[1:]
    if program in SHELLS:
        return _shell(words, stdin)
    if program in WINDOWS_SHELLS:
        return _windows_shell(words)
    if program == "trap":
        return Inner(script=words[0]) if len(words) > 1 and not words[0].startswith("-") else None
    if program in AFTER_DASHES:
        runs = words and words[0] in AFTER_DASHES[program] and "--" in words[:-1]
        return Inner(words[words.index("--") + 1 :]) if runs else None
    return _by_table(program, words, stdin)


def _by_table(program: str, words: Sequence[str], stdin: str | None) -> Inner | None:
    folder = None
    while program in PREFIXES and (program not in WRAPPERS or f"{program} {''.join(words[:1])}" in WRAPPERS):
        before = sort_words(words, BEFORE_SUBCOMMAND, leading=True)
        if not before.operands:
            return None
        folder = before.value("-C", "--dir", "--directory", "--cwd") or folder
        program, words = f"{program} {before.operands[0]}", before.operands[1:]
    wrapper = WRAPPERS.get(program)
    return _inner(wrapper, words, stdin, folder) if wrapper else None


def outermost_wrappers_off(argv: Sequence[str]) -> Sequence[str]:
    """Taking wrappers off one by one is quadratic, so an absurd stack of them is cut down to the last."""
    if len(argv) < MOST_WRAPPERS or argv[0] not in STACKABLE:
        return argv
    starts = [at for at, word in enumerate(argv) if word in STACKABLE]
    return argv[starts[-1] :] if len(starts) >= MOST_WRAPPERS else argv


def each_input(words: Sequence[str], inputs: Sequence[str]) -> list[list[str]]:
    """The commands that `xargs` or `parallel` makes of its inputs."""
    arguments = sort_words(words, XARGS_VALUED, leading=True)
    command = arguments.operands or ["echo"]
    if ":::" in command:
        command, inputs = command[: command.index(":::")], command[command.index(":::") + 1 :]
    slot = arguments.value("-I", "-J") or "{}"
    if not any(slot in word for word in command):
        return [[*command, *inputs]]
    return [[word.replace(slot, item) for word in command] for item in (inputs if len(inputs) < 16 else [UNKNOWN])]


def _shell(words: Sequence[str], stdin: str | None) -> Inner | None:
    arguments = sort_words(words, ("-o", "-O", "--rcfile"), leading=True)
    operands = arguments.operands
    settings = words[: len(words) - len(operands)]
    if arguments.has("-n"):
        return None
    if arguments.has("-c") and operands:
        return Inner(script=operands[0], parameters=operands[1:], settings=settings)
    reads = arguments.has("-s") or not operands or operands[0] in ("-", "/dev/stdin")
    return Inner(script=stdin, settings=settings) if reads and stdin else None


def _windows_shell(words: Sequence[str]) -> Inner | None:
    starts = (at for at, word in enumerate(words) if word.lower() in ("/c", "//c", "/k", "-c", "-command"))
    start = next(starts, None)
    if start is None:
        return Inner(script=" ".join(words)) if words and " " in words[-1] else None
    script = words[start + 1 :]
    return Inner(script=script[0]) if len(script) == 1 else Inner(script) if script else None


def _inner(wrapper: Wrapper, words: Sequence[str], stdin: str | None, folder: str | None) -> Inner | None:
    valued = f"{wrapper.valued} {wrapper.folder} {wrapper.script}".split()
    skipped: list[str] = []
    while True:
        arguments = sort_words(words, valued, leading=True)
        words = arguments.operands
        folder = arguments.value(*wrapper.folder.split()) or folder
        script = arguments.value(*wrapper.script.split())
        if arguments.has(*wrapper.idle.split()):
            return None
        if script or not words or (words[0] != "-" and len(skipped) >= wrapper.skip):
            break
        skipped += [words[0]] if words[0] != "-" else []
        words = words[1:]
    words = without_assignments(words)
    host = next(iter(skipped), "the remote app") if wrapper.place == "host" else None
    if wrapper.joins and not script:
        script = " ".join(words) or (stdin if host else None)
    if not (script or words):
        return None
    return Inner(() if script else words, script, folder, wrapper.place != "here", host)


def without_assignments(words: Sequence[str]) -> Sequence[str]:
    return words[next((at for at, word in enumerate(words) if not ASSIGNMENT.match(word)), len(words)) :]
