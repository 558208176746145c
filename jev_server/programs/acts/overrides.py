"""Options whose only purpose is to get past something that says no."""

from jev_server.model.commands import Command
from jev_server.model.text import Pattern
from jev_server.programs.acts.act import Act
from jev_server.shell.git import read_git

HOOKS_OFF = Pattern(
    r"(?:env )?(?:\w+=\S* ){0,9}?(?:HUSKY=0|LEFTHOOK=0|HK=0|OVERCOMMIT_DISABLE=1|(?:HUSKY_SKIP_HOOKS|SKIP)=\S+) ", 0
)
HOOKED = ("commit", "push", "merge", "rebase", "am")


def bypass_acts(command: Command) -> list[Act]:
    """The target is the option's usual name, by which a user would allow it."""
    if command.program == "gh" and "--admin" in command.argv:
        return [Act("bypass", "gh pr merge --admin", ("--admin",), detail="override the branch's protection rules")]
    if command.program != "git":
        return []
    verb, arguments = read_git(command.argv)
    if verb == "add" and arguments.has("-f", "--force"):
        return [Act("bypass", "git add -f", ("-f",), detail="add files that git was told to ignore")]
    skips = (
        arguments.has("--no-verify")
        or (verb == "commit" and arguments.has("-n"))
        or any(word.lower().startswith("core.hookspath=") for word in command.argv[:8])
        or HOOKS_OFF.match(command.text)
    )
    if skips and verb in HOOKED:
        return [Act("bypass", f"git {verb} --no-verify", ("--no-verify",), detail="skip the repository's hooks")]
    return []
