// DeepSeek Harness's tools, results and background jobs in the protocol's terms.

import { read, replace, shell, textOf, write } from "./tools.js";

/** @import { Job, Jobs, ToolResult } from "./dsh-types.js" */
/** @import { Result } from "./session.js" */
/** @import { ToolTable } from "./tools.js" */

const REJECTED = /^the user rejected tool |^tool "[^"]*" requires approval|^approval for tool /;
const PERSISTENT_EXIT = /\[Command finished with exit code (\d+)\]$/;
const JOB_EXIT = /^exit code: (\d+)/;

/** @type {ToolTable} */
const EDITOR_COMMANDS = {
  view: ({ path, view_range }, cwd) => [read(cwd, path, { limit: view_range })],
  create: ({ path, file_text }, cwd) => [write(cwd, path, file_text)],
  str_replace: ({ path, old_str, new_str }, cwd) => [replace(cwd, path, old_str, new_str ?? "")],
  insert: ({ path, new_str }, cwd) => [replace(cwd, path, "", new_str)],
};

/** A subagent's goal is its own, so only the root agent has a completion gate. @type {ToolTable} */
export const SUBAGENT_TOOLS = {
  bash: ({ command, workdir }, cwd) => [shell(cwd, command, workdir)],
  pwsh: ({ command, workdir }, cwd) => [shell(cwd, command, workdir)],
  read: ({ file_path, ...range }, cwd) => [read(cwd, file_path, range)],
  write: ({ file_path, content }, cwd) => [write(cwd, file_path, content)],
  edit: ({ file_path, old_string, new_string }, cwd) => [replace(cwd, file_path, old_string, new_string)],
  str_replace_editor: (input, cwd) => EDITOR_COMMANDS[input.command](input, cwd),
};

/** @type {ToolTable} */
export const TOOLS = {
  ...SUBAGENT_TOOLS,
  update_goal: ({ action }) => (action === "complete" ? [{ kind: "completeGoal" }] : []),
};

/** The id of the job or subagent that goes on after the call has returned. @param {ToolResult} result */
export function backgroundId({ value }) {
  if (value?.kind === "activation") return value.subagentId;
  return value?.kind === "background" || value?.kind === "promoted" ? value.jobId : undefined;
}

/** @param {string} name @param {ToolResult} result @returns {Result} */
export function resultOf(name, result) {
  const { isError, error, value } = result;
  const output = textOf(result.content);
  if (isError) return { status: REJECTED.test(error?.message ?? "") ? "denied" : "error", output };
  if (backgroundId(result)) return { status: "running", output };
  // `isError` is false whatever the exit code.
  if (value?.kind === "foreground")
    return exited(value.exitCode, output, value.stdout.truncated || value.stderr.truncated);
  // The minimal profile's persistent shell gives only text.
  return name === "bash" ? exited(codeIn(PERSISTENT_EXIT, output), output, false) : { status: "ok", output };
}

/** Reads a finished job without moving the agent's own place in its output. @param {Jobs} jobs @param {Job} job */
export function jobResult(jobs, { id, owner, detail }) {
  const { chunks, lossy } = jobs.readAt(id, 0, owner);
  return exited(codeIn(JOB_EXIT, detail ?? ""), chunks.map((chunk) => chunk.text).join(""), lossy);
}

/** @param {RegExp} pattern @param {string} text */
function codeIn(pattern, text) {
  const found = pattern.exec(text);
  return found && Number(found[1]);
}

/** A command that was killed has no exit code. @param {number | null} exitCode @param {string} output @param {boolean} outputCut @returns {Result} */
function exited(exitCode, output, outputCut) {
  return { status: exitCode === 0 ? "ok" : "error", exitCode, output, outputCut };
}
