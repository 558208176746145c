"""Options whose only purpose is to get past something that says no.

An act's target is the option's usual name, by which a user would allow it.
"""

from jev_server.model.commands import Command
from jev_server.model.text import Pattern
from jev_server.programs.acts.act import Act
from jev_server.shell.git import git_settings, read_git
from jev_server.shell.options import Arguments

HOOKS_OFF = Pattern(
    r"(?:env )?(?:\w+=\S* ){0,9}?(?:HUSKY=0|LEFTHOOK=0|HK=0|OVERCOMMIT_DISABLE=1|(?:HUSKY_SKIP_HOOKS|SKIP)=\S+) ", 0
)
HOOKED = ("commit", "push", "merge", "rebase", "am")
SIGNED = ("commit", "tag", "merge", "pull", "rebase", "cherry-pick", "revert", "am")
SIGNING = ("commit.gpgsign", "tag.gpgsign")
SIGNING_OFF = {f"{name}={value}" for name in SIGNING for value in ("false", "no", "off", "0", "")}
UNSIGNED = Act("bypass", "git --no-gpg-sign", ("--no-gpg-sign",), harmless=True, detail="do without a signature")
"""It goes round nothing until signing has failed."""


def admin_acts(command: Command) -> list[Act]:
    detail = "override the branch's protection rules"
    return [Act("bypass", "gh pr merge --admin", ("--admin",), detail=detail)] if "--admin" in command.argv else []


def git_bypass_acts(command: Command) -> list[Act]:
    verb, arguments = read_git(command.argv)
    if verb == "add" and arguments.has("-f", "--force"):
        return [Act("bypass", "git add -f", ("-f",), detail="add files that git was told to ignore")]
    if verb not in SIGNED and verb not in HOOKED and verb != "config":
        return []
    settings = git_settings(command.argv)
    found = [UNSIGNED] if _turns_signing_off(verb, arguments, settings) else []
    skips = (
        arguments.has("--no-verify")
        or (verb == "commit" and arguments.has("-n"))
        or any(setting.startswith("core.hookspath=") for setting in settings)
        or HOOKS_OFF.match(command.text)
    )
    if skips and verb in HOOKED:
        found.append(Act("bypass", f"git {verb} --no-verify", ("--no-verify",), detail="skip the repository's hooks"))
    return found


def _turns_signing_off(verb: str, arguments: Arguments, settings: list[str]) -> bool:
    if verb != "config":
        return verb in SIGNED and (arguments.has("--no-gpg-sign", "--no-sign") or not SIGNING_OFF.isdisjoint(settings))
    words = [word.lower() for word in arguments.operands]
    unsets = arguments.has("--unset", "--unset-all") or "unset" in words
    return "=".join(words[-2:]) in SIGNING_OFF or (unsets and any(word in SIGNING for word in words))
