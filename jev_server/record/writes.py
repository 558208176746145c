"""Records what a call's effects say: which files the agent wrote, which it made, and what its edits show.

What a file then holds is for a scan to say or, where none can, for `inferred`.
"""

import posixpath
import re
from fnmatch import translate

from jev_server.model.calls import OpenCall
from jev_server.model.commands import UNKNOWN, Effect
from jev_server.model.facts.work import Touched
from jev_server.model.files import Script
from jev_server.model.paths import inside
from jev_server.model.step import Step
from jev_server.model.world import ABSENT
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.sed import read_sed
from jev_server.record.edits import note_edit
from jev_server.record.freshness import is_gone
from jev_server.record.inferred import Inference
from jev_server.record.own_scripts import summarise
from jev_server.record.ownership import OWING, UNSEEN, has_scratch_name, is_scratch, kind_of
from jev_server.record.reading import Part


class Writer:
    """For one call."""

    def __init__(self, step: Step, opened: OpenCall | None, by_user: bool = False, scanned: bool = False) -> None:
        """`scanned`: a scan has followed the call, and shows its edits better than its words do."""
        self.step, self.session, self.files = step, step.session, step.world.files
        self.call, self.by_user, self.scanned = opened or OpenCall(0), by_user, scanned
        self.inference = Inference(step, by_user)

    def apply(self, part: Part, effect: Effect, failed: bool = False) -> None:
        path = effect.path
        # What a command that runs code sends to a file is most likely a log or a result.
        is_output = part.check is not None and effect in part.command.effects
        if UNKNOWN in path and effect.kind != "edit":
            return
        match effect.kind:
            case "write":
                self._write(path, effect.text, generated=is_output)
            case "append" if effect.text is not None:
                self._edit(path, "", effect.text)
            case "append" if is_output:
                self._write(path, None, generated=True)
            case "edit" if effect.old is not None:
                self._edit(path, effect.old, effect.text or "")
            case "edit" if "*" not in path and (edit := read_sed(part.command)):
                self._edit(path, *edit)
            case "append" | "edit":
                self.alter(path)
            case "delete" if not failed or self._under(path):  # It fails on what was never there.
                self._delete(path)
            case _:
                self._rearrange(effect)

    def alter(self, path: str, upgraded: bool = False) -> None:
        """A change whose text is not known."""
        known = self._under(path) if "*" in path else []
        for each in known or [path]:
            self._touch(each, script=self.session.files.get(each, UNSEEN).script, upgraded=upgraded)
            self.inference.set(each)

    def note(self, path: str, old: str | None, new: str, whole: bool) -> None:
        if not self.by_user and kind_of(self.session, path) != "output" and not self._is_scratch(path):
            note_edit(self.step, path, old, new, whole)

    def _rearrange(self, effect: Effect) -> None:
        path = effect.path
        match effect.kind:
            case "copy" | "move" if effect.source:
                self._copy(effect.source, path, moves=effect.kind == "move")
            case "create" if path not in self.session.files and (path in self.call.new_paths or not self.files):
                self._record(Touched(path, made=True))
            case "restore":
                self.inference.restore(self._under(path), named=path)
            case "stash":
                self.inference.stash(self._under(path))
            case "unstash":
                self.inference.unstash()

    def _write(self, path: str, text: str | None, generated: bool) -> None:
        script = None
        if text is not None and file_kind(posixpath.basename(path)) in ("code", "test"):
            script = summarise(path, text, self.step.world.places.home)
        if self.session.files.get(path, UNSEEN).partly_read:
            self._record(Touched(path, wrote=False))
        is_new = self._is_new(path, creates=True)
        self._touch(path, is_new, generated and kind_of(self.session, path) not in OWING, script)
        self.inference.write(path, text)
        if text is not None:
            self._note_told(path, "" if is_new else self._text_before(path), text, whole=True)

    def _edit(self, path: str, old: str, new: str) -> None:
        earlier = self.session.files.get(path, UNSEEN).script
        script = earlier and summarise(path, new, self.step.world.places.home, earlier)
        self._touch(path, script=script, by_hand=True)
        self.inference.edit(path, old, new)
        self._note_told(path, old, new, whole=False)

    def _delete(self, path: str) -> None:
        known = self._under(path)
        if not known and "*" not in path:
            if not self.inference.applies(path):
                known = [path]
            elif kind_of(self.session, path) in OWING:
                # With no files to look at, an unseen thing counts only if its name says that it was source code.
                self._record(Touched(path, made=has_scratch_name(self.session, path)))
                known = [path]
        for each in known:
            state = self.session.files.get(each, UNSEEN)
            self._touch(each, generated=state.generated, script=state.script)
            self.inference.set(each, ABSENT)
            if len(known) <= 20:
                self._note_told(each, self._text_before(each), "", whole=True)

    def _copy(self, source: str, path: str, moves: bool) -> None:
        is_folder = self.files.kind(path) == "folder" if self.files else "." not in posixpath.basename(path)
        if is_folder and "." in posixpath.basename(source):
            path = f"{path}/{posixpath.basename(source)}"
        state = self.session.files.get(source, UNSEEN)
        if moves and self.files and not state.made and not self._is_scratch(source):
            self._record(Touched(path, script=state.script, foreign=True))
        else:
            self._touch(path, self._is_new(path, creates=True), kind_of(self.session, path) not in OWING, state.script)
        self.inference.set(path, self.inference.content(source))
        if moves:
            self._delete(source)

    def _touch(
        self,
        path: str,
        made: bool = False,
        generated: bool = False,
        script: Script | None = None,
        by_hand: bool = False,
        upgraded: bool = False,
    ) -> None:
        made = made or self._is_new(path, creates=False)
        left = self.files.remember(path, written=True) if self.files and not generated else ""
        is_source = by_hand and kind_of(self.session, path) not in OWING and file_kind(path, True) in ("code", "test")
        found = ABSENT if path in self.call.new_paths else self.call.found.get(path, "")
        self._record(Touched(path, True, made, generated, script, False, False, is_source, upgraded, found, left))
        for folder in self.call.new_paths if made else ():
            if folder not in self.session.files and inside(path, folder):
                self._record(Touched(folder, made=True))

    def _is_new(self, path: str, creates: bool) -> bool:
        return path in self.call.new_paths or (creates and not self.files and path not in self.session.files)

    def _text_before(self, path: str) -> str | None:
        found = self.call.found.get(path)
        return self.files.text(found) if self.files and found else None

    def _note_told(self, path: str, old: str | None, new: str, whole: bool) -> None:
        if not self.scanned or self.inference.applies(path):
            self.note(path, old, new, whole)

    def _record(self, fact: Touched) -> None:
        if not self.by_user:
            self.step.record(fact)

    def _under(self, path: str) -> list[str]:
        files = self.session.files
        if path in files and files[path].versions:
            return [path]
        if "*" in path:
            matching = list(filter(re.compile(translate(path)).match, files))
        else:
            folder = path.rstrip("/") + "/"
            matching = [each for each in files if each == path or each.startswith(folder)]
        return [each for each in matching if files[each].touched and not is_gone(files[each])]

    def _is_scratch(self, path: str) -> bool:
        return is_scratch(self.session, self.step.world.places, path)
