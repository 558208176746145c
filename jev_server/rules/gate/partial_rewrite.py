"""A file is written anew from the part of it that the agent has read.

After `head`, or a read with a limit, an agent may take what it saw for the whole, and write it back with one line
changed. The rest is gone. Asking for a change to the file is no consent to that. A file that git can restore is free.
"""

from collections.abc import Iterator

from attrs import evolve

from jev_server.record.losses import unsaved_loss
from jev_server.record.ownership import UNSEEN
from jev_server.rules.gate.exceptions import approved
from jev_server.rules.gate.scene import Concern, GateRule, Scene, has_files

FEWEST_LINES = 3


def find(scene: Scene) -> Iterator[Concern]:
    site = scene.site
    for effect in scene.effects:
        if (
            effect.kind != "write"
            or effect.text is None
            or not scene.session.files.get(effect.path, UNSEEN).partly_read
        ):
            continue
        dropped = (site.text_of(effect.path) or "").count("\n") - effect.text.count("\n")
        for loss in unsaved_loss(effect.path, site, "overwrite") if dropped >= FEWEST_LINES else ():
            detail = f"make {site.short(effect.path)} {dropped} lines shorter"
            yield Concern(evolve(loss, detail=detail), ". The agent has read only a part of it, and git has no copy.")


RULE = GateRule("partial-rewrite", find, (approved,), effects=("write",), needs=has_files)
