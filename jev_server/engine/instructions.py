"""Standing instructions: a live workspace's own files, and what the client says was loaded.

Each text is read once, and only what was understood from it is kept. The gate and the contract then weigh that by its
origin. A check in it counts only if it is a plain check, since a steer may tell the agent to run it.
"""

from functools import lru_cache

from attrs import evolve

from jev_server.model.facts.task import Instructed
from jev_server.model.paths import inside, lineage, relative, resolve
from jev_server.model.secrets import clip
from jev_server.model.session import Instructions
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.wire import InstructionsLoaded, Origin
from jev_server.prose.prompt import read_instructions
from jev_server.rules.gate import is_plain_check

PROJECT_FILES = (
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    "QWEN.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
)

_understand = lru_cache(maxsize=64)(read_instructions)


def load_instructions(step: Step, event: InstructionsLoaded) -> None:
    session = step.session
    source = relative(resolve(session.cwd, event.path), session.root) if event.path else None
    _load(step, event.origin, source or f"a {event.origin} text ({digest(event.text)[:6]})", event.text)


def load_project_files(step: Step) -> None:
    """Those of the turn's folder and of the folders above it, up to the project's root."""
    session, files = step.session, step.world.files
    if not files:
        return
    for folder in (folder for folder in lineage(session.cwd) if inside(folder, session.root)):
        for path in (f"{folder}/{name}" for name in PROJECT_FILES):
            source, text = relative(path, session.root), files.read(path)
            if text or source in session.instructions:
                _load(step, "project", source, text or "")


def _load(step: Step, origin: Origin, source: str, text: str) -> None:
    source, mark = clip(source, 200), digest(text)
    known = step.session.instructions.get(source)
    if known and known.digest == mark and origin in ("project", "user"):
        return

    def plain(command: str) -> bool:
        return is_plain_check(command, step.session, step.world)

    words = _understand(text)
    words = evolve(
        words, checks=tuple(filter(plain, words.checks)), due=tuple(due for due in words.due if plain(due.command))
    )
    step.record(Instructed(Instructions(origin, source, mark, words)))
