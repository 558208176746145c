// A host's tool call as the protocol's tools. Each plugin has a table with one row a tool.

import { resolve } from "node:path";

/** @import { Tool } from "../protocol.js" */
/** @typedef {Record<string, (input: any, cwd: string) => Tool[]>} ToolTable */

/**
 * One call is several tools when it makes several edits.
 * @param {ToolTable} table @param {string} name @param {unknown} input @param {string} cwd
 * @returns {Tool[]}
 */
export function toolsOf(table, name, input, cwd) {
  try {
    const tools = Object.hasOwn(table, name) ? table[name](input, cwd) : [];
    if (tools.length) return tools;
  } catch {
    // A model can send any arguments, and the host will refuse these itself.
  }
  return [{ kind: "other", name, input }];
}

/** @param {string} cwd @param {unknown} command @param {string} [folder] @returns {Tool} */
export function shell(cwd, command, folder) {
  return { kind: "shell", command: string(command), cwd: resolve(cwd, folder ?? "") };
}

/** @param {string} cwd @param {string} path @returns {Tool} */
export const read = (cwd, path) => ({ kind: "read", path: resolve(cwd, path) });

/** @param {string} cwd @param {string} path @returns {Tool} */
export const remove = (cwd, path) => ({ kind: "delete", path: resolve(cwd, path) });

/** @param {string} cwd @param {string} path @param {unknown} text @returns {Tool} */
export const write = (cwd, path, text) => ({ kind: "edit", path: resolve(cwd, path), newText: string(text) });

/** @param {string} cwd @param {string} path @param {unknown} oldText @param {unknown} newText @returns {Tool} */
export function replace(cwd, path, oldText, newText) {
  return { kind: "edit", path: resolve(cwd, path), oldText: string(oldText), newText: string(newText) };
}

/**
 * The files of a patch in the "*** Begin Patch" format.
 * @param {string} cwd @param {string} patch
 * @returns {Tool[]}
 */
export function patched(cwd, patch) {
  const sections = patch.split(/^\*\*\* (?=(?:Add|Update|Delete) File:)/m).slice(1);
  return sections.flatMap((section) => {
    const [head, ...lines] = section.split(/\r?\n/);
    const path = head.slice(head.indexOf(":") + 1).trim();
    /** @param {string} sign */
    const side = (sign) =>
      lines.flatMap((line) => (line[0] === sign || line[0] === " " ? line.slice(1) : [])).join("\n");
    if (head.startsWith("Delete")) return [remove(cwd, path)];
    if (head.startsWith("Add")) return [write(cwd, path, side("+"))];
    const target = /^\*\*\* Move to:(.+)/.exec(lines[0])?.[1].trim();
    const edit = replace(cwd, target ?? path, side("-"), side("+"));
    // As a deletion and a new file, a rename would look like lost work.
    return target ? [shell(cwd, `mv -- ${quoted(path)} ${quoted(target)}`), edit] : [edit];
  });
}

/** The text of a message or a tool result. @param {string | {type: string, text?: string}[]} content */
export function textOf(content) {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? (part.text ?? []) : [])).join("\n");
}

/** @param {string} word */
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** @param {unknown} value */
function string(value) {
  if (typeof value !== "string") throw new TypeError("not a string");
  return value;
}
