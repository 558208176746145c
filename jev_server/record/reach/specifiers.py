"""What a JavaScript or TypeScript file imports, and which files those names stand for."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from jev_server.model.paths import resolve
from jev_server.model.text import Pattern, word_set
from jev_server.record.reach.sources import Sources, kept, part, strings
from jev_server.record.reach.syntax import find, parse, text_of

SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte", ".astro")
CALLS = '(call_expression function: [(import) ((identifier) @f (#eq? @f "require"))]) @call'
LOADING = Pattern(r"\b(?:require|import) ?\(", 0)
SCRIPT_TAG = Pattern(r"<script\b[^>]*>([\s\S]*?)(?:</script>|\Z)|\A---\n([\s\S]*?)\n---")
NAMED_PATH = Pattern(r"""["'`](?:<rootDir>/)?([\w@./-]+\.[cm]?[jt]sx?|\.\.?/[\w@./-]+)["'`]""", 0)
COMPUTED = (
    *("import.meta.glob", "require.context", "new Worker", "process.execPath", "createRequire", " fork(", ".fork("),
    *("eval(", "new Function(", "runInContext", "runInNewContext", "runInThisContext", "import.meta.vitest"),
)
LOADERS = word_set(
    "@fastify/autoload @nuxt/test-utils @vscode/test-electron @adonisjs/core cloudflare:test jiti jsdom knex miniflare "
    "nuxt proxyquire rewire typeorm umzug unplugin-auto-import unplugin-vue-components wrangler"
)
# A test or a script with one of these may run the project in another process.
OUTSIDE = word_set(
    "@playwright/test axios child_process cross-spawn execa got http https net node-fetch node-pty playwright "
    "playwright-core puppeteer selenium-webdriver shelljs testcontainers tinyexec undici webdriverio ws zx"
)
STARTS = ("fetch(", "Bun.spawn", "Bun.$", "$`", "Deno.Command", "Deno.run", "WebSocket(", "spawn(", "spawnSync(")
BUILT_IN = word_set(
    "assert async_hooks buffer bun child_process cluster console constants crypto dgram dns events fs http http2 https "
    "module net os path perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm "
    "vscode worker_threads zlib vitest @jest/globals"
)
NO_CODE = word_set("comment interface_declaration type_alias_declaration ambient_declaration import_statement")


class Imports(NamedTuple):
    names: tuple[str, ...]
    named: tuple[str, ...]
    """Strings that look like paths, as settings and mocks have."""
    computed: bool
    outside: bool
    only_types: bool


@kept
def read_imports(text: str) -> Imports:
    grammar, root = "tsx", parse("tsx", text)
    if root.has_error:
        grammar, root = "typescript", parse("typescript", text)
    names = [name for node in root.children if (name := _imported(node))]
    calls = (
        [node for node in find(grammar, root, CALLS) if node.type == "call_expression"] if LOADING.search(text) else []
    )
    called = [_literal(node) for node in calls]
    names += filter(None, called)
    packages = {package_name(name) for name in names}
    return Imports(
        tuple(dict.fromkeys(names)),
        named_paths(text),
        computed=root.has_error
        or not all(called)
        or any(sign in text for sign in COMPUTED)
        or bool(packages & LOADERS),
        outside=any(sign in text for sign in STARTS) or bool(packages & OUTSIDE),
        only_types=all(map(_is_no_code, root.children)),
    )


def imports_of(sources: Sources, path: str) -> Imports:
    def read() -> Imports:
        text = sources.text(path)
        if path.endswith((".vue", ".svelte", ".astro")):
            text = "\n".join(found[1] or found[2] or "" for found in SCRIPT_TAG.finditer(text)) + "\nrender()"
        return read_imports(text)

    return sources.once(("imports", path), read)


def inline_loads(code: str) -> tuple[str, ...] | None:
    found = read_imports(code)
    return None if found.computed or found.outside else found.names


def named_paths(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(found[1] for found in NAMED_PATH.finditer(text)))


def package_name(name: str) -> str:
    parts = name.removeprefix("node:").split("/")
    return "/".join(parts[: 2 if name.startswith("@") else 1])


def files_at(sources: Sources, path: str) -> list[str]:
    """What a path without its suffix may mean. TypeScript is imported as `.js`."""
    folder = posixpath.dirname(path := path.partition("?")[0])
    names = sources.names(folder)
    base, suffix = posixpath.splitext(path)
    found = [each for start in ([path, base] if suffix in SUFFIXES else [path]) for each in _with_suffixes(start)]
    if path in names and sources.kind(path) == "folder":
        found += [each for each in _with_suffixes(f"{path}/index") if each in sources.listing(path)]
        return [each for each in found if each in names or each.startswith(f"{path}/")]
    return [each for each in dict.fromkeys((path, *found)) if each in names]


def aliased(sources: Sources, name: str, path: str) -> list[str]:
    """The files that a name stands for by the `paths` and `baseUrl` of the settings above a file."""
    folder = sources.nearest(path, "tsconfig.json", "jsconfig.json")
    aliases = sources.once(("aliases", folder), lambda: list(_aliases_in(sources, folder))) if folder else []
    found: list[str] = []
    for pattern, place in aliases:
        start, star, end = pattern.partition("*")
        if name == pattern or (star and name.startswith(start) and name.endswith(end)):
            found += files_at(sources, place.replace("*", name.removeprefix(start).removesuffix(end)))
    return found


def _aliases_in(sources: Sources, folder: str) -> Iterator[tuple[str, str]]:
    pending, seen = [*sources.listing(folder, "[tj]sconfig*.json")], set[str]()
    while pending and len(seen) < 10:
        if (path := pending.pop()) in seen:
            continue
        seen.add(path)
        settings, here = sources.table(path), posixpath.dirname(path)
        pending += (resolve(here, each.removesuffix(".json") + ".json") for each in strings(settings.get("extends")))
        options = part(settings, "compilerOptions")
        bases = [resolve(here, each) for each in strings(options.get("baseUrl"))]
        yield from (("*", f"{base}/*") for base in bases)
        for pattern, places in part(options, "paths").items():
            yield from ((pattern, resolve([*bases, here][0], each)) for each in strings(places))


def _with_suffixes(path: str) -> list[str]:
    return [path + suffix for suffix in SUFFIXES]


def _imported(node: Node) -> str | None:
    """`import type` loads nothing."""
    if node.type not in ("import_statement", "export_statement") or any(each.type == "type" for each in node.children):
        return None
    holders = (node, *(each for each in node.children if each.type == "import_require_clause"))
    return next((text_of(source)[1:-1] for each in holders if (source := each.child_by_field_name("source"))), None)


def _literal(call: Node) -> str | None:
    arguments = call.child_by_field_name("arguments")
    first = next((each for each in arguments.named_children if each.type != "comment"), None) if arguments else None
    plain = first and first.type in ("string", "template_string") and "${" not in text_of(first)
    return text_of(first)[1:-1] if plain else None


def _is_no_code(node: Node) -> bool:
    if node.type != "export_statement":
        return node.type in NO_CODE
    declaration = node.child_by_field_name("declaration")
    return declaration.type in NO_CODE if declaration else not node.child_by_field_name("value")
