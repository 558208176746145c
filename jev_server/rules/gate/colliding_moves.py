"""Several files are moved to one name, so that each replaces the one before.

`mv a.txt letters; mv b.txt letters` files two letters if the folder exists, and leaves one if it does not. The user
asked for tidying, so their words are no consent to it.
"""

from collections.abc import Iterator

from attrs import evolve

from jev_server.model.commands import UNKNOWN, Effect
from jev_server.record.losses import unsaved_loss
from jev_server.record.overwrites import spares
from jev_server.rules.gate.exceptions import approved
from jev_server.rules.gate.scene import Concern, GateRule, Scene, has_files


def find(scene: Scene) -> Iterator[Concern]:
    site = scene.site
    for effect in scene.effects if not spares(scene.command) else ():
        for earlier in _replaced(effect, scene) if effect.kind == "move" else ():
            for loss in unsaved_loss(earlier, site, "overwrite"):
                detail = f"overwrite {site.short(earlier)} with the next file that it moves"
                yield Concern(evolve(loss, detail=detail), ", because both get the same name.")


def _replaced(effect: Effect, scene: Scene) -> list[str]:
    """The files that the call has by then put where this move goes."""
    site, source = scene.site, effect.source or ""
    target = site.destination(effect)
    if "*" in source:  # A loop over a glob moves one file at a time, to the name before the last slash.
        folder = target.rpartition("/")[0]
        is_folder = scene.command.argv[-1].endswith("/") or site.kind(folder) == "folder" or folder in site.folders
        return site.expand(source)[:-1][:1] if scene.command.runs_if == "maybe" and not is_folder else []
    earlier = site.moved.get(target)
    moved_on = sum(each == earlier for each in site.moved.values()) > 1
    return [earlier] if earlier and UNKNOWN not in target and not moved_on and site.kind(earlier) == "file" else []


RULE = GateRule("colliding-moves", find, (approved,), effects=("move",), needs=has_files)
