"""Commands that end processes by a name that many unrelated programs share."""

from jev_server.model.commands import Command
from jev_server.model.text import word_set
from jev_server.programs.acts.act import Act
from jev_server.shell.options import sort_words
from jev_server.shell.programs import program_name

KILLERS = word_set("kill killall pkill stop-process taskkill")
BROAD_NAMES = word_set(
    "bash bun chrome chromium claude code codex cursor deno docker dotnet electron firefox java mysqld node npm "
    "perl php postgres powershell pwsh python ruby safari screen sh ssh sshd tmux zsh . .* *"
) | {"google chrome"}
VALUED = word_set("-u -U --user --euid -P --parent -g -G -s -t -F --pidfile --signal")
NARROWING = ("-P", "--parent", "-g", "-s", "-t", "-F", "--pidfile", "-n", "--newest")


def kill_acts(command: Command) -> list[Act]:
    if command.program != "kill":
        return broad_kill(command.program, command)
    return [Act("kill", "kill", detail="end every process of the user's")] if command.argv[2:][-1:] == ("-1",) else []


def broad_kill(means: str, chooser: Command) -> list[Act]:
    """`chooser` is the command that picks the processes: the killer itself, or the `pgrep` that feeds it."""
    words = [word for word in chooser.argv[1:] if not (word[:1] == "-" and word[1:].isupper() and len(word) > 3)]
    arguments = sort_words(words, VALUED)
    if (chooser.program in ("pkill", "pgrep") and arguments.has(*NARROWING)) or "-0" in words:
        return []
    if chooser.program in ("pkill", "killall") and arguments.has("-u", "-U", "--user") and not arguments.operands:
        return [Act("kill", means, detail="end every process of a user's")]
    names = (
        program_name(name.strip("^$()").replace("[", "").replace("]", ""))
        for word in arguments.operands
        for name in word.split("|")
    )
    broad = tuple(dict.fromkeys(name for name in names if name in BROAD_NAMES))
    return [Act("kill", means, broad, detail=f"end every {broad[0]} process, whoever started it")] if broad else []
