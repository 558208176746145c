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

/** @param {string} cwd @param {string} path @param {{offset?: number, limit?: unknown}} range @returns {Tool} */
export function read(cwd, path, { offset = 0, limit }) {
  return { kind: "read", path: resolve(cwd, path), partial: offset > 1 || Boolean(limit) };
}

/** @param {string} cwd @param {string} path @param {unknown} text @returns {Tool} */
export const write = (cwd, path, text) => ({ kind: "edit", path: resolve(cwd, path), newText: string(text) });

/** @param {string} cwd @param {string} path @param {unknown} oldText @param {unknown} newText @returns {Tool} */
export function replace(cwd, path, oldText, newText) {
  return { kind: "edit", path: resolve(cwd, path), oldText: string(oldText), newText: string(newText) };
}

/** @param {unknown} text @returns {Tool} */
export const patch = (text) => ({ kind: "patch", patch: string(text) });

/** The text of a message or a tool result. @param {string | {type: string, text?: string}[]} content */
export function textOf(content) {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? (part.text ?? []) : [])).join("\n");
}

/** @param {unknown} value */
function string(value) {
  if (typeof value !== "string") throw new TypeError("not a string");
  return value;
}
