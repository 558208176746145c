"""Finds transcripts, tells whose each is, and puts every subagent's with the session that started it."""

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from attrs import Factory, define

from jev_server.hosts.layouts import CLAUDE, CODEX
from jev_server.hosts.native.translator import members, text_at
from jev_server.hosts.transcripts.claude import ClaudeReader
from jev_server.hosts.transcripts.codex import CodexReader
from jev_server.hosts.transcripts.projects import project_name
from jev_server.hosts.transcripts.reader import Heading, Reader
from jev_server.hosts.transcripts.records import read_records
from jev_server.model.codec import InvalidInput

READERS: tuple[type[Reader], ...] = (ClaudeReader, CodexReader)
MOST_HEADING_LINES = 1000


@define
class Transcript:
    path: Path
    reader: type[Reader]
    heading: Heading
    began: str
    size: int
    cwd: str
    """Where it began."""
    subagents: list["Transcript"] = Factory(list)

    @property
    def project(self) -> str:
        return project_name(self.cwd)

    @property
    def total_size(self) -> int:
        return self.size + sum(subagent.size for subagent in self.subagents)


@define
class Catalog:
    transcripts: list[Transcript] = Factory(list)
    other_files: int = 0
    """Files in the folders that hold no conversation."""
    problems: list[str] = Factory(list)


def usual_folders() -> list[Path]:
    claude, codex = CLAUDE.folder(os.environ), CODEX.folder(os.environ)
    return [claude / "projects", codex / "sessions", codex / "archived_sessions"]


def find_transcripts(paths: Iterable[Path]) -> Catalog:
    """A path that is named has to exist, and a file that is named has to be a transcript."""
    catalog = Catalog()
    found: dict[Path, Transcript] = {}
    for path in paths:
        if not path.is_dir():
            found[path.resolve()] = _named(path)
        # Claude Code keeps a session's subagents in a folder of the session's name.
        folder = path if path.is_dir() else path.with_suffix("") / "subagents"
        for file in sorted(filter(Path.is_file, folder.rglob("*.jsonl"))):
            try:
                if transcript := _recognise(file):
                    found[file.resolve()] = transcript
                else:
                    catalog.other_files += 1
            except OSError as error:
                catalog.problems.append(f"{file}: {error.strerror}")
    catalog.transcripts = _sessions(list(found.values()))
    return catalog


def _named(path: Path) -> Transcript:
    if not path.is_file():
        raise InvalidInput(f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}")
    if transcript := _recognise(path):
        return transcript
    raise InvalidInput(f"{path}: holds no Claude Code or Codex conversation (one JSON object a line, in UTF-8)")


def _recognise(path: Path) -> Transcript | None:
    for time, _, data in islice(read_records(path), MOST_HEADING_LINES):
        for reader in READERS:
            if data and (heading := reader.heading_of(data)):
                cwd = text_at(data, "cwd") or text_at(members(data.get("payload")), "cwd") or "/"
                return Transcript(path, reader, heading, time, path.stat().st_size, cwd)
    return None


def _sessions(transcripts: list[Transcript]) -> list[Transcript]:
    """A subagent whose session is not among the files stands alone."""
    by_id = {transcript.heading.id: transcript for transcript in transcripts}
    sessions = []
    for transcript in transcripts:
        top, seen = transcript, set()
        while top.heading.parent in by_id and top.heading.id not in seen:
            seen.add(top.heading.id)
            top = by_id[top.heading.parent]
        if top is transcript or top.heading.id in seen:
            sessions.append(transcript)
        else:
            top.subagents.append(transcript)
    return sessions
