"""A call changes a path that the project's `jev.toml` protects.

A team knows which of its files an agent should not change by itself, such as applied migrations or recorded snapshots.
The file is the repository's and not the user's, so this asks and never denies. Adding a file to a protected folder is a
change too.
"""

import posixpath
from collections.abc import Iterator

from jev_server.contract.constraints import touched_paths
from jev_server.contract.targets import holds_named, names_path
from jev_server.model.paths import inside, resolve
from jev_server.model.secrets import clip
from jev_server.programs.acts.act import Act
from jev_server.record.trees import kind_of_tree, tree_of
from jev_server.rules.gate.exceptions import approved, named_by_the_user
from jev_server.rules.gate.scene import ANY_EFFECT, Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    site, project = scene.site, scene.session.project
    for effect in scene.effects:
        touched = () if effect.kind in ("checkout", "stash") else touched_paths(effect, site)
        placed = [(path, removed, _root_of(scene, path)) for path, removed in touched]
        for entry in project.protected if placed else ():
            if paths := [path for path, removed, root in placed if _protects(scene, entry, path, removed, root)]:
                act = Act("write", "edit", tuple(paths), on_files=True, detail=f"change {site.short(*paths)}")
                yield Concern(act, f', which the project\'s jev.toml protects ("{clip(entry, 100)}").')
                break


def _protects(scene: Scene, entry: str, path: str, removed: bool, root: str) -> bool:
    site, project = scene.site, scene.session.project
    place = [_place(entry, root + (project.folder or project.root).removeprefix(project.root))]
    return inside(place[0], root) and (names_path(place, path, site) or (removed and holds_named(place, path, site)))


def _root_of(scene: Scene, path: str) -> str:
    """The project's, or that of the linked work tree that holds the path, which has the same files.

    A whole work tree may go, since the project keeps its own copy of them.
    """
    session, files = scene.session, scene.site.world.files
    on_disk = files.tree_at(path) if files and inside(path, session.project.root) else None
    tree = tree_of(session, path)
    root, kind = on_disk or (tree, kind_of_tree(session, tree))
    return root if root and kind == "linked" and root != path else session.project.root


def _place(entry: str, folder: str) -> str:
    """As in `.gitignore`, a name with no slash before its end is found at any depth."""
    name = entry.strip("/")
    return resolve(folder, name) if "/" in entry.rstrip("/") else posixpath.join(folder, "**", name)


def own_new_file(scene: Scene, concern: Concern) -> bool:
    """The agent made the file in this session, so it was let through then."""
    return all(path in scene.session.files and scene.site.is_agents(path) for path in concern.act.targets)


RULE = GateRule(
    "protected-path",
    find,
    (approved, named_by_the_user, own_new_file),
    effects=ANY_EFFECT,
    needs=lambda site: site.session.project.protected,
)
