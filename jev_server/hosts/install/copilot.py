"""Copilot CLI reads every file in its hooks folders, so ours is a file of its own."""

from attrs import evolve, frozen

from jev_server.hosts.install.document import Document
from jev_server.hosts.install.files import read_text
from jev_server.hosts.install.hooks import HookFile
from jev_server.hosts.install.installer import Change, Project
from jev_server.hosts.native.translator import members


@frozen
class OwnFile(HookFile):
    def uninstall(self, project: Project) -> list[Change]:
        changes = super().uninstall(project)
        return [evolve(change, text=None) if (change.text or "").strip() == "{}" else change for change in changes]


COPILOT = OwnFile("copilot", "hooks/jev-server.json", ".github/hooks/jev-server.json")


def problems(project: Project) -> list[str]:
    path = COPILOT.user_folder() / "settings.json"
    settings = members(Document((read_text(path) or "").strip() or "{}", str(path)).value)
    off = [f"Hooks are off. Remove disableAllHooks from {path}."] if settings.get("disableAllHooks") is True else []
    return COPILOT.unreadable(project) + off
