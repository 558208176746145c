"""Changes to the user's settings file. Their comments, order and layout stay as they are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from jev_server.model.codec import InvalidInput
from jev_server.store.places import config_file, make_private
from jev_server.store.settings import LENDING_HOSTS, load_settings, real_folder

JUDGING_HOSTS = ("claude", "codex", *LENDING_HOSTS)


def add_entry(key: str, entry: str, project: str | None) -> bool:
    """False if it was there already. No project means everywhere."""
    with _editing(project) as table:
        entries = table.setdefault(key, [])
        if absent := entry not in entries:
            table[key].append(entry)
    return absent


def remove_entry(key: str, entry: str, project: str | None) -> bool:
    """False if it was not there."""
    with _editing(project) as table:
        present = entry in table.get(key, ())
        while entry in table.get(key, ()):
            table[key].remove(entry)
        if present and not table[key]:
            del table[key]
    return present


def switch_project(project: str, *, off: bool) -> None:
    with _editing(project) as table:
        if off:
            table["off"] = True
        else:
            table.pop("off", None)


def use_host_judge(host: str) -> str:
    """What to tell the user."""
    with _editing(None) as document:
        document.setdefault("judge", {})
        judge = document["judge"]
        provider = str(judge.get("provider", "builtin")).strip().lower()
        if provider not in ("builtin", "host"):
            raise InvalidInput(
                f"{config_file()} already chooses the {provider} judge: take its [judge] table out first"
            )
        if provider == "builtin":
            judge.update(provider="host", hosts=[host])
        elif host not in judge.get("hosts", [host]):
            judge["hosts"].append(host)
    return (
        f"The model of {host} now judges its stops. Each judgment is one call that spends your quota there, and shows "
        "it the turn's request, diff and ends of outputs. `jev-server status` shows the cost."
    )


def drop_host_judge(host: str) -> None:
    if config_file().exists():
        with _editing(None) as document:
            if host in (hosts := document.get("judge", {}).get("hosts", ())):
                hosts.remove(host)
                if not hosts and document["judge"].keys() <= {"provider", "hosts"}:
                    del document["judge"]


@contextmanager
def _editing(project: str | None) -> Iterator[Any]:
    """A project's table, or the whole document. A file with a mistake in it is refused, and left as it is."""
    import tomlkit

    load_settings()
    path = config_file().resolve()  # It may be a link into the user's dotfiles.
    before = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    document = tomlkit.parse(before.replace("\r\n", "\n"))
    if project is None:
        yield document
    else:
        if "projects" not in document:
            document["projects"] = tomlkit.table(is_super_table=True)
        name = next((name for name in document.unwrap()["projects"] if real_folder(name) == project), project)
        projects: Any = document["projects"]
        projects.setdefault(name, {})
        yield projects[name]
        if not projects[name]:
            del projects[name]
        if not document.unwrap().get("projects", True):
            del document["projects"]
    if document.unwrap() != tomlkit.parse(before).unwrap():
        draft = make_private(path.parent) / f".{path.name}.{os.getpid()}"
        draft.touch(path.stat().st_mode if path.exists() else 0o600)
        draft.write_text(tomlkit.dumps(document), "utf-8", newline="\r\n" if "\r\n" in before else "\n")
        draft.replace(path)
