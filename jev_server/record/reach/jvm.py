"""Reach in Java and Kotlin, by Maven's modules and Gradle's projects.

Gradle's build files are programs, so a project is taken to need every other that its build file names.
"""

import re
import shlex
from xml.etree.ElementTree import Element

from jev_server.model.checks import Run
from jev_server.model.paths import inside, relative, resolve, stem
from jev_server.model.text import Pattern
from jev_server.record.reach.graph import LEFT_OUT, NOT_NEEDED, UNKNOWN_REACH, Reach, depends
from jev_server.record.reach.markup import elements
from jev_server.record.reach.sources import Sources

GRADLE = ("build.gradle", "build.gradle.kts")
SETTINGS = ("settings.gradle", "settings.gradle.kts")
PROJECT = Pattern(r"""project\( *(?:path *[:=] *)?["']:?([\w:.-]+)["']""", 0)
DEPENDENTS = Pattern(r" (?:-amd|--also-make-dependents)\b")
TEST_CLASS = Pattern(r"\w+(?:Tests?|IT|Spec)|Test\w+", 0)


def reach(sources: Sources, run: Run, path: str) -> Reach:
    check, module = run.check, sources.nearest(path, "pom.xml", *GRADLE)
    if not module or not check.runner.startswith(("mvn", "gradle")):
        return UNKNOWN_REACH
    if _is_filtered_out(run, path):
        return LEFT_OUT
    is_maven = check.runner.startswith("mvn")
    chosen = _maven_modules(sources, run) if is_maven else _gradle_projects(sources, run)
    if not chosen or any(inside(module, each) for each in chosen) or "buildSrc" in path or "build-logic" in path:
        return UNKNOWN_REACH
    needs = _maven_needs if is_maven else _gradle_needs
    known = [needs(sources, each) for each in chosen]
    if None in known or DEPENDENTS.search(run.command):
        return UNKNOWN_REACH
    return UNKNOWN_REACH if depends(chosen, lambda each: needs(sources, each) or (), module) else NOT_NEEDED


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    module = sources.nearest(path, "pom.xml", *GRADLE)
    if not module or not sources.kind(f"{module}/src/test"):
        return None
    if sources.is_file(f"{module}/pom.xml"):
        top = _maven_top(sources, module)
        tool = "./mvnw" if sources.is_file(f"{top}/mvnw") else "mvn"
        return top, f"{tool} test" + (f" -pl {shlex.quote(relative(module, top))} -am" if module != top else "")
    top = sources.nearest(path, *SETTINGS) or module
    task = "test" if module == top else f":{relative(module, top).replace('/', ':')}:test"
    return top, f"{'./gradlew' if sources.is_file(f'{top}/gradlew') else 'gradle'} {shlex.quote(task)}"


def _is_filtered_out(run: Run, path: str) -> bool:
    """A test class that the run's filters do not name. One that others extend is run through them."""
    name, filters = stem(path), run.check.filters
    classes = [word for each in filters for word in each.split(",")]
    plain = all(re.fullmatch(r"[\w.]*\b[A-Z]\w+(?:[#.][\w*+]+)?", word) for word in classes)
    is_test = TEST_CLASS.fullmatch(name) and not re.search("Abstract|Base|^Test[A-Z]", name)
    return bool(classes and plain and is_test and "groups" not in run.command) and name not in " ".join(classes)


def _pom(sources: Sources, module: str, tag: str) -> list[Element]:
    return elements(sources.text(f"{module}/pom.xml"), tag)


def _artifact(element: Element) -> str:
    return element.findtext("{*}artifactId", "").strip()


def _maven_top(sources: Sources, module: str) -> str:
    return [module, *(each for each in sources.above(module) if sources.is_file(f"{each}/pom.xml"))][-1]


def _artifacts(sources: Sources, module: str) -> dict[str, str]:
    """The folder of each module of the build, by artifact."""
    top = _maven_top(sources, module)

    def find() -> dict[str, str]:
        folders = [top]
        for folder in folders:
            inner = (resolve(folder, (each.text or "").strip()) for each in _pom(sources, folder, "module"))
            folders += (each for each in inner if each not in folders)
        return {_artifact(each): folder for folder in folders for each in _pom(sources, folder, "project")[:1]}

    return sources.once(("artifacts", top), find)


def _maven_modules(sources: Sources, run: Run) -> list[str]:
    cwd = run.check.cwd
    named = _artifacts(sources, cwd)
    words = [word.removesuffix("pom.xml") for each in run.check.targets for word in each.split(",")]
    found = [named.get(word.rpartition(":")[2], "") if ":" in word else resolve(cwd, word) for word in words] or [cwd]
    return found if all(sources.is_file(f"{each}/pom.xml") for each in found) else []


def _maven_needs(sources: Sources, module: str) -> list[str] | None:
    named = _artifacts(sources, module)
    holders = (*sources.above(f"{module}/."), *(each for each in named.values() if inside(each, module)))
    lists = (each.find("{*}dependencies") for folder in holders for each in _pom(sources, folder, "project")[:1])
    wanted = [_artifact(each) for found in lists if found is not None for each in found]
    wanted += (_artifact(each) for each in _pom(sources, module, "dependency"))
    return None if any("$" in name for name in wanted) else [named[name] for name in wanted if name in named]


def _gradle_projects(sources: Sources, run: Run) -> list[str]:
    """One task is on record for a line that names several, so the line itself is read."""
    cwd = run.check.cwd
    top = sources.nearest(f"{cwd}/.", *SETTINGS) or cwd
    tasks = [word for word in run.command.split()[1:] if re.fullmatch(r"[\w:-]*(?:[tT]est|build|check)", word)]
    found = [
        resolve(top, word.rpartition(":")[0].strip(":").replace(":", "/")) if ":" in word else cwd for word in tasks
    ]
    return found if all(any(sources.is_file(f"{each}/{name}") for name in GRADLE) for each in found) else []


def _gradle_needs(sources: Sources, project: str) -> list[str] | None:
    top = sources.nearest(f"{project}/.", *SETTINGS) or project
    text = "".join(sources.text(f"{each}/{name}") for each in sources.above(f"{project}/.") for name in GRADLE)
    settings = "".join(sources.text(f"{top}/{name}") for name in SETTINGS)
    if "projects." in text or "projectDir" in settings or "includeBuild" in settings or sources.kind(f"{top}/buildSrc"):
        return None
    return [resolve(top, found[1].replace(":", "/")) for found in PROJECT.finditer(text)]
