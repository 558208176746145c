"""What each program does to files."""

import posixpath
from collections.abc import Callable, Sequence
from functools import partial

from jev_server.model.commands import UNKNOWN, Effect, EffectKind
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern, word_set
from jev_server.shell.finds import read_find
from jev_server.shell.formatters import FORMATTING, format_effects
from jev_server.shell.git import git_effects
from jev_server.shell.options import sort_words
from jev_server.shell.patches import patch_effects

Words = Sequence[str]
Reader = Callable[[Words, str | None], list[Effect]]
"""From a program's arguments and its input, to effects with the paths as written."""

LONGEST_PATH = 1024

NO_FILE = Pattern(r"/dev/(?:null|std(?:out|err|in)|tty|fd/\d+|tcp/.*)|-|nul|")
REMOTE_PATH = Pattern(r"(?:[\w.-]+@)?[\w.\ufffd-]{2,}:")
CMD_SWITCH = Pattern(r"/[a-z](?::.*|(?:/[a-z])*)")
POWERSHELL_VALUED = word_set("-erroraction -ea -exclude -filter -include -value -encoding -itemtype -destination")
RSYNC_VALUED = word_set("-e --rsh --exclude --include --exclude-from --files-from -f --filter")
SCP_VALUED = word_set("-i -P -o -F -J -l")


def effects_of(program: str, argv: Words, stdin: str | None, cwd: str) -> list[Effect]:
    words = argv[1:]
    if program == "python" and len(words) > 1 and words[0] == "-m":
        program, words = words[1], words[2:]
    if program in FORMATTING:
        found = format_effects(program, words)
    elif program in READERS and "--help" not in words:
        found = READERS[program](words, stdin)
    else:
        return []
    return [placed(effect, cwd) for effect in found if not NO_FILE.fullmatch(effect.path)]


def placed(effect: Effect, cwd: str) -> Effect:
    kind, path, source, text, recursive, _, old = effect
    return Effect(
        kind, _bounded(cwd, path), source and _bounded(cwd, source), text, recursive, path[:1] == UNKNOWN, old
    )


def _bounded(cwd: str, path: str) -> str:
    path = resolve(cwd, path)
    return path if len(path) <= LONGEST_PATH else path[:LONGEST_PATH] + UNKNOWN


def _each_operand(kind: EffectKind, valued: str, words: Words, _: str | None) -> list[Effect]:
    return [Effect(kind, path) for path in sort_words(words, valued.split()).operands]


def _option_value(kind: EffectKind, options: str, words: Words, _: str | None) -> list[Effect]:
    return [Effect(kind, path) for path in sort_words(words, options.split()).values(*options.split())]


def _remove(words: Words, stdin: str | None) -> list[Effect]:
    if any(word.lower() in ("-recurse", "-force") or word == "/s" for word in words):
        return _windows_remove(words, stdin)
    arguments = sort_words(words)
    recursive = arguments.has("-r", "-R", "--recursive")
    return [Effect("delete", path, recursive=recursive) for path in arguments.operands]


def _windows_operands(words: Words) -> list[str]:
    lowered = [word.lower() if word.startswith("-") else word for word in words if not CMD_SWITCH.fullmatch(word)]
    skipped = {at + 1 for at, word in enumerate(lowered) if word in POWERSHELL_VALUED}
    operands = [word for at, word in enumerate(lowered) if at not in skipped and not word.startswith("-")]
    return [path for operand in operands for path in operand.split(",") if path]


def _windows_remove(words: Words, _: str | None) -> list[Effect]:
    lowered = [word.lower() for word in words]
    if "-whatif" in lowered:
        return []
    switches = "".join(word for word in lowered if CMD_SWITCH.fullmatch(word))
    recursive = "/s" in switches or any(len(word) > 1 and "-recurse".startswith(word.split(":")[0]) for word in lowered)
    only = next((words[at + 1] for at, word in enumerate(lowered[:-1]) if word in ("-filter", "-include")), None)
    paths = _windows_operands(words)
    return [Effect("delete", f"{path}/**/{only}" if only else path, recursive=recursive) for path in paths]


def _windows_write(kind: EffectKind, words: Words, _: str | None) -> list[Effect]:
    return [Effect(kind, path) for path in _windows_operands(words)[:1]]


def _windows_transfer(kind: EffectKind, words: Words, stdin: str | None) -> list[Effect]:
    return _transfer(kind, "", _windows_operands([word for word in words if word.lower() != "-destination"]), stdin)


def _transfer(kind: EffectKind, valued: str, words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words, ["-t", "--target-directory", *valued.split()])
    sources, folder = arguments.operands, arguments.value("-t", "--target-directory")
    recursive = arguments.has("-r", "-R", "-a", "--recursive", "--archive")
    if folder is None:
        if len(sources) < 2:
            return []
        *sources, folder = sources
        if kind == "move" and folder == "/dev/null":
            return [Effect("delete", source, recursive=True) for source in sources]
        if (
            len(sources) == 1
            and not folder.endswith(("/", "/."))
            and folder not in (".", "..")
            and "*" not in sources[0]
        ):
            return [Effect(kind, folder, sources[0], recursive=recursive)]
    return [
        Effect(kind, posixpath.join(folder, posixpath.basename(source.rstrip("/"))), source, recursive=recursive)
        for source in sources
    ]


def _install(words: Words, stdin: str | None) -> list[Effect]:
    if "-d" in words:
        return _each_operand("create", "-m -o -g", words, stdin)
    return _transfer("copy", "-m -o -g", words, stdin)


def _link(words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words)
    kind: EffectKind = "write" if arguments.has("-f", "--force") else "create"
    operands = arguments.operands if len(arguments.operands) > 1 else [*arguments.operands, "."]
    return [Effect(kind, effect.path) for effect in _transfer("copy", "", operands, None)]


def _synchronise(valued: frozenset[str], words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words, valued)
    if len(arguments.operands) < 2 or arguments.has("-n", "--dry-run") or REMOTE_PATH.match(arguments.operands[-1]):
        return []
    *sources, target = arguments.operands
    pruned = any(option.startswith("--del") for option in arguments.options)
    effects = []
    for source in sources:
        whole = source.endswith(("/", "/.")) or not (target.endswith(("/", ".")) or pruned)
        path = target if whole else posixpath.join(target, posixpath.basename(source.rpartition(":")[2]))
        effects += [Effect("delete", posixpath.join(path, "*"), recursive=True)] if pruned else []
        effects.append(Effect("copy", path, source, recursive=True))
    return effects


def _tee(words: Words, stdin: str | None) -> list[Effect]:
    arguments = sort_words(words)
    kind: EffectKind = "append" if arguments.has("-a", "--append") else "write"
    return [Effect(kind, path, text=stdin) for path in arguments.operands]


def _in_place(scripts: str, valued: str, words: Words, _: str | None) -> list[Effect]:
    # The letters after `-i` are a backup suffix, and BSD sed takes an empty one as a word of its own.
    plain = ["-i" if word.startswith("-i") else word for word in words if word]
    arguments = sort_words(plain, f"{scripts} {valued}".split())
    if not arguments.has("-i", "--in-place", "--inplace"):
        return []
    return [Effect("edit", path) for path in arguments.operands[0 if arguments.has(*scripts.split()) else 1 :]]


def _awk(words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words, ("-i", "-v", "-F", "-f"))
    files = arguments.operands[0 if arguments.has("-f") else 1 :]
    return [Effect("edit", path) for path in files] if "inplace" in arguments.values("-i") else []


def _replace(words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words, ("-f", "--flags", "-n"))
    return [] if arguments.has("-p", "--preview") else [Effect("edit", path) for path in arguments.operands[2:]]


def _rewrite(words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words, word_set("-p --pattern -r --rewrite --rule -l --lang -c --config"))
    paths = [path for path in arguments.operands if path not in ("run", "scan")] or ["."]
    return [Effect("edit", path) for path in paths] if arguments.has("-U", "--update-all") else []


def _patch(words: Words, stdin: str | None) -> list[Effect]:
    arguments = sort_words(words, ("-p", "-i", "-d", "-o", "-F", "-r"))
    if arguments.has("--dry-run"):
        return []
    if target := arguments.value("-o") or next(iter(arguments.operands), None):
        return [Effect("edit", target)]
    strip, folder = arguments.value("-p") or "", arguments.value("-d") or "."
    effects = patch_effects(stdin, int(strip) if strip in ("0", "1", "2", "3", "4") else None)
    return [
        each._replace(
            path=posixpath.join(folder, each.path), source=each.source and posixpath.join(folder, each.source)
        )
        for each in effects
    ]


def _download(named: str, words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words, [*named.split(), "-P", "-H", "-d", "-X", "-u", "-A", "-w"])
    if paths := arguments.values(*named.split()):
        return [Effect("write", path) for path in paths]
    if arguments.has("--spider") or not ("-O" in named or arguments.has("-O", "--remote-name")):
        return []
    files = [posixpath.basename(url.partition("?")[0]) for url in arguments.operands if "://" in url]
    return [Effect("write", posixpath.join(arguments.value("-P") or ".", name)) for name in files if name]


def _tar(words: Words, _: str | None) -> list[Effect]:
    dashed = [word if at or word.startswith("-") else "-" + word for at, word in enumerate(words)]
    arguments = sort_words(dashed, ("-f", "--file", "-C", "--directory"))
    if arguments.has("-c", "--create"):
        return [Effect("write", path) for path in arguments.values("-f", "--file")]
    if arguments.has("-x", "--extract") and not arguments.has("-O", "--to-stdout"):
        return [Effect("create", posixpath.join(arguments.value("-C", "--directory") or ".", UNKNOWN), recursive=True)]
    return []


def _unzip(words: Words, _: str | None) -> list[Effect]:
    arguments = sort_words(words, ("-d", "-P"))
    if arguments.has("-l", "-p", "-t", "-v", "-Z"):
        return []
    return [Effect("create", posixpath.join(arguments.value("-d") or ".", UNKNOWN), recursive=True)]


def _find(words: Words, _: str | None) -> list[Effect]:
    find = read_find(words)
    return [Effect("delete", path, recursive=True) for path in find.selected if find.deletes and not find.empty_only]


def _environment(words: Words, _: str | None) -> list[Effect]:
    return [
        Effect("create", path, recursive=True) for path in sort_words(words, ("-p", "--python", "--prompt")).operands
    ]


READERS: dict[str, Reader] = {
    **dict.fromkeys(("rm", "rmdir", "unlink"), _remove),
    **dict.fromkeys(("remove-item", "ri", "del", "erase", "rd"), _windows_remove),
    **dict.fromkeys(("rimraf", "trash"), lambda words, stdin: _remove(["-r", *words], stdin)),
    **dict.fromkeys(("sed", "gsed"), partial(_in_place, "-e -f --expression --file", "-l")),
    **dict.fromkeys(("perl", "ruby"), partial(_in_place, "-e -E", "-M -I -r")),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("venv", "virtualenv"), _environment),
    **dict.fromkeys(("apply_patch", "applypatch"), lambda words, stdin: patch_effects(words[0] if words else stdin)),
    **dict.fromkeys(("set-content", "out-file"), partial(_windows_write, "write")),
    **dict.fromkeys(("copy-item", "copy"), partial(_windows_transfer, "copy")),
    **dict.fromkeys(("move-item", "move"), partial(_windows_transfer, "move")),
    **dict.fromkeys(("ed", "ex"), partial(_each_operand, "edit", "-c -p")),
    "sd": _replace,
    "ast-grep": _rewrite,
    "add-content": partial(_windows_write, "append"),
    "new-item": partial(_windows_write, "create"),
    "cp": partial(_transfer, "copy", ""),
    "mv": partial(_transfer, "move", ""),
    "install": _install,
    "ln": _link,
    "rsync": partial(_synchronise, RSYNC_VALUED),
    "scp": partial(_synchronise, SCP_VALUED),
    "touch": partial(_each_operand, "create", "-d -t -r --date"),
    "mkdir": partial(_each_operand, "create", "-m --mode"),
    "truncate": partial(_each_operand, "write", "-s --size -r"),
    "shred": partial(_each_operand, "delete", "-n -s"),
    "dos2unix": partial(_each_operand, "format", ""),
    "sponge": _tee,
    "tee": _tee,
    "sort": partial(_option_value, "write", "-o --output"),
    "yq": partial(_in_place, "--from-file", ""),
    "dd": lambda words, _: [Effect("write", word[3:]) for word in words if word.startswith("of=")],
    "patch": _patch,
    "curl": partial(_download, "-o --output"),
    "wget": partial(_download, "-O --output-document"),
    "tar": _tar,
    "unzip": _unzip,
    "zip": lambda words, _: [Effect("write", path) for path in sort_words(words).operands[:1]],
    "find": _find,
    "git": lambda words, stdin: git_effects(("git", *words), stdin),
}
WITH_EFFECTS = {*READERS, *FORMATTING, "python"}
