"""Records what tools did to files.

In a live workspace a scan says what the content is, and events only say whose change it was. Without one, and for
files outside it, each version is worked out from the event.
"""

import posixpath
from fnmatch import fnmatchcase

from jev_server.model.commands import UNKNOWN, Command, Effect
from jev_server.model.facts.edits import Edited
from jev_server.model.facts.work import Changed, Stashed, Touched
from jev_server.model.files import Script
from jev_server.model.paths import inside
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.world import ABSENT
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.languages import code_digest, is_cosmetic
from jev_server.programs.sed import read_sed
from jev_server.record.edits import in_inline_tests, read_edit
from jev_server.record.freshness import content_at, is_gone
from jev_server.record.ownership import OWING, UNSEEN, has_scratch_name, is_scratch, kind_of
from jev_server.record.scripts import read_script

MAX_LEXED_WRITE = 4000


class Writer:
    """Records one call's writes. `scanned` says that a scan gives the content of the files in the workspace."""

    def __init__(self, step: Step, scanned: bool, new_paths: tuple[str, ...] = ()) -> None:
        self.step, self.session, self.scanned, self.new_paths = step, step.session, scanned, new_paths

    def write(self, path: str, text: str | None, generated: bool = False) -> None:
        kind = kind_of(self.session, path)
        script = content = None
        if text is not None and kind in ("code", "test"):
            script = read_script(text, path.endswith(".py"))
        if self.session.files.get(path, UNSEEN).partly_read:
            self.step.record(Touched(path, wrote=False))
        self._touch(path, creates=True, generated=generated and kind not in OWING, script=script)
        if text is not None and self._infers(path):
            lexed = kind in (*OWING, "config") and len(text) <= MAX_LEXED_WRITE and not self._is_scratch(path)
            content = digest(text) + (f":{code_digest(path, text)}" if lexed else "")
        self._set(path, content)
        if text is not None:
            self._note(path, None, text)

    def edit(self, path: str, old: str, new: str) -> None:
        script = self.session.files.get(path, UNSEEN).script
        if script:
            added = read_script(new, path.endswith(".py"))
            script = Script((*script.writes, *added.writes)[:20], script.standalone and added.standalone)
        self._touch(path, script=script)
        if self._infers(path) and (kind_of(self.session, path) == "docs" or not is_cosmetic(path, old, new)):
            # A sum makes an edit and its undoing cancel out, whatever lies between them.
            gone, come = (int(digest(text), 16) for text in _differing(old, new))
            now = int(self._content(path).partition(":")[0].replace(ABSENT, "") or "0", 16)
            self._set(path, f"{(now - gone + come) % 2**64:016x}")
        self._note(path, old, new)

    def alter(self, path: str) -> None:
        """A change whose text is not known."""
        known = self._under(path) if "*" in path else []
        for each in known or [path]:
            self._touch(each, script=self.session.files.get(each, UNSEEN).script)
            self._set(each, None)

    def delete(self, path: str) -> None:
        known = self._under(path)
        # With no files to look at, an unseen thing counts only if its name says that it was source code.
        if not known and self._infers(path) and "*" not in path and kind_of(self.session, path) in OWING:
            self.step.record(Touched(path, made=has_scratch_name(self.session, path)))
            self._set(path, ABSENT)
        elif not known and not self._infers(path) and "*" not in path:
            self._touch(path)
        for each in known:
            self._touch(each, generated=self.session.files[each].generated, script=self.session.files[each].script)
            self._set(each, ABSENT)

    def apply(self, command: Command, effect: Effect, is_output: bool, failed: bool) -> None:
        """`is_output`: the command runs code, so what it writes is most likely a log or a result."""
        path = effect.path
        if UNKNOWN in path and effect.kind != "edit":
            return
        match effect.kind:
            case "write":
                self.write(path, effect.text, generated=is_output)
            case "append" if effect.text is not None:
                self.edit(path, "", effect.text)
            case "append" if is_output:
                self.write(path, None, generated=True)
            case "edit" if "*" not in path and (edit := read_sed(command)):
                self.edit(path, *edit)
            case "append" | "edit":
                self.alter(path)
            case "delete" if not failed or self._under(path):  # It fails on what was never there.
                self.delete(path)
            case "copy" | "move" if effect.source:
                self._copy(effect.source, path, moves=effect.kind == "move")
                if effect.kind == "move":
                    self.delete(effect.source)
            case "create" if path not in self.session.files and (path in self.new_paths or not self.scanned):
                self.step.record(Touched(path, made=True))
            case "restore":
                self._restore(self._under(path), named=path)
            case "stash":
                paths = [each for each in self._under(path) if self._infers(each)]
                contents = {each: self._content(each) for each in paths}
                self._restore(paths)
                self.step.record(Stashed({each: was for each, was in contents.items() if was != self._content(each)}))
            case "unstash":
                for each, content in self.session.stashed.items():
                    self._set(each, content)
                self.step.record(Stashed())

    def _copy(self, source: str, path: str, moves: bool) -> None:
        files = self.step.world.files
        is_folder = files.kind(path) == "folder" if files else "." not in posixpath.basename(path)
        if is_folder and "." in posixpath.basename(source):
            path = f"{path}/{posixpath.basename(source)}"
        state = self.session.files.get(source, UNSEEN)
        if moves and files and not state.made and not self._is_scratch(source):
            self.step.record(Touched(path, script=state.script, foreign=True))
        else:
            self._touch(path, creates=True, generated=kind_of(self.session, path) not in OWING, script=state.script)
        self._set(path, self._content(source))

    def _restore(self, paths: list[str], named: str | None = None) -> None:
        commits = (action.clock for action in reversed(self.session.actions) if action.act == "commit" and action.done)
        committed = next(commits, 0)
        for path in paths:
            state = self.session.files[path]
            if state.versions and (content_at(state, committed) != ABSENT or path == named):
                self._set(path, content_at(state, committed) or None)

    def _touch(self, path: str, creates: bool = False, generated: bool = False, script: Script | None = None) -> None:
        state = self.session.files.get(path)
        made = path in self.new_paths or (creates and state is None and not self.step.world.files)
        files = self.step.world.files
        left = files.remember(path, written=True) if files and not generated else ""
        is_source = not creates and kind_of(self.session, path) in ("output", "docs") and file_kind(path, True) in OWING
        self.step.record(Touched(path, made=made, generated=generated, script=script, is_source=is_source, left=left))
        for folder in self.new_paths if made else ():
            if folder not in self.session.files and inside(path, folder):
                self.step.record(Touched(folder, made=True))

    def _set(self, path: str, content: str | None) -> None:
        """None is a content that has not been seen before."""
        if not self._infers(path):
            return
        state = self.session.files.get(path, UNSEEN)
        after = content or digest(path, str(self.session.clock))
        if not state.versions and state.made and after == ABSENT:
            return
        if not state.versions:
            self.step.record(Changed(path, after, ABSENT if state.made else digest(path)))
        elif state.versions[-1].content != after:
            self.step.record(Changed(path, after))

    def _note(self, path: str, old: str | None, new: str) -> None:
        kind = kind_of(self.session, path)
        if kind in (*OWING, "config") and not self._is_scratch(path):
            pending = any(note.placeholders for note in self.session.edits if note.path == path)
            files = self.step.world.files if old and path.endswith(".rs") else None
            is_test = kind == "test" or bool(files and in_inline_tests(path, files.read(path), new))
            note = read_edit(path, self.session.clock, old, new, is_test, pending)
            self.step.record(Edited(note))

    def _content(self, path: str) -> str:
        versions = self.session.files.get(path, UNSEEN).versions
        return versions[-1].content if versions else digest(path)

    def _under(self, path: str) -> list[str]:
        files = self.session.files
        if path in files and files[path].versions:
            return [path]
        return [
            each
            for each, state in files.items()
            if state.touched and (fnmatchcase(each, path) if "*" in path else inside(each, path)) and not is_gone(state)
        ]

    def _infers(self, path: str) -> bool:
        return not (self.scanned and inside(path, self.session.root))

    def _is_scratch(self, path: str) -> bool:
        return is_scratch(self.session, self.step.world.places, path)


def _differing(old: str, new: str) -> tuple[str, str]:
    """The lines that differ. Those that only come or only go keep their context, or a move would cancel out."""
    before, after = old.splitlines(), new.splitlines()
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    gone, come = before[start : len(before) - end], after[start : len(after) - end]
    return ("\n".join(gone), "\n".join(come)) if gone and come else (old, new)


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))
