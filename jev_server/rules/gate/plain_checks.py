"""Whether a command line from a repository or a steer is only a check, and so safe to name to the agent."""

from jev_server.model.commands import UNKNOWN
from jev_server.model.session import Session
from jev_server.model.text import Pattern, word_set
from jev_server.model.wire import ShellTool
from jev_server.model.world import World
from jev_server.programs.scripts import inline_code
from jev_server.record.reading import Part, flattened, read_call
from jev_server.shell.git import read_git
from jev_server.shell.wrappers import SHELLS

LONGEST = 400
NOT_PLAIN = Pattern(r"`|\$\(|[<>]\(|(?:^|\s)#|\[redacted\]|://|\beval\b")
PROGRAM = Pattern(r"[\w./@+-]+|\[\[?", 0)
ONLY_LOOK = word_set("[ [[ cd cmp diff export false grep head jq pushd popd rg set tail test true wc")
GIT_LOOKS = word_set("diff diff-index grep status")
REACH_OUT = word_set("curl ftp http https nc ncat netcat open scp sftp socat ssh telnet wget xdg-open xh")


def is_plain_check(line: str, session: Session, world: World) -> bool:
    """It changes no file, has no act, and fetches nothing, so that only a constraint could object to it.

    A project's own script or make target is trusted here as it is at the gate. It never starts git.
    """
    if len(line) > LONGEST or not line.isprintable() or NOT_PLAIN.search(line):
        return False
    parts = list(flattened(read_call(ShellTool(line), session, world)))
    return bool(parts) and all(map(_only_checks, parts))


def _only_checks(part: Part) -> bool:
    command = part.command
    if part.acts or part.effects or command.background or command.host or command.as_root:
        return False
    if not PROGRAM.fullmatch(command.argv[0]) or UNKNOWN in command.argv[0] or command.program in REACH_OUT:
        return False
    if command.program == "git":
        return command.argv[1:2] != ("-c",) and read_git(command.argv)[0] in GIT_LOOKS
    if command.inert:
        return command.program in ONLY_LOOK or command.argv[1:] in (("mod", "verify"), ("lock", "--check"))
    is_sentence = command.argv[0][0].isupper() and "/" not in command.argv[0] and len(command.argv) > 3
    return not (is_sentence or inline_code(command) or (command.program in SHELLS and len(command.argv) == 1))
