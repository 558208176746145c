import assert from "node:assert/strict";
import { test } from "node:test";
import { SUBAGENT_TOOLS, TOOLS, resultOf } from "../plugins/dsh-tools.js";
import { toolsOf } from "../plugins/tools.js";

const OTHER = Symbol("other");
const CALLS = [
  [TOOLS, "bash", { command: "ls", workdir: "src" }, { kind: "shell", command: "ls", cwd: "/p/src" }],
  [TOOLS, "read", { file_path: "a", limit: 5 }, { kind: "read", path: "/p/a", partial: true }],
  [TOOLS, "write", { file_path: "../a", content: "" }, { kind: "edit", path: "/a", newText: "" }],
  [
    TOOLS,
    "str_replace_editor",
    { command: "str_replace", path: "/a", old_str: "x", new_str: null },
    { kind: "edit", path: "/a", oldText: "x", newText: "" },
  ],
  [TOOLS, "update_goal", { action: "complete" }, { kind: "completeGoal" }],
  [TOOLS, "update_goal", { action: "edit" }, OTHER],
  [SUBAGENT_TOOLS, "update_goal", { action: "complete" }, OTHER],
  [TOOLS, "bash", { command: ["ls"] }, OTHER],
  [TOOLS, "edit", null, OTHER],
  [TOOLS, "constructor", ["x"], OTHER],
];

for (const [table, name, input, tool] of CALLS) {
  test(`${name} ${JSON.stringify(input)} is ${tool.kind ?? "other"}`, () => {
    assert.deepEqual(toolsOf(table, name, input, "/p"), [tool === OTHER ? { kind: "other", name, input } : tool]);
  });
}

const streams = { stdout: { truncated: false }, stderr: { truncated: true } };
const RESULTS = [
  ["a failure", { value: { kind: "foreground", exitCode: 1, ...streams } }, "", ["error", 1, true]],
  ["a kill", { value: { kind: "foreground", exitCode: null, ...streams } }, "", ["error", null, true]],
  ["a timeout that went on", { value: { kind: "promoted", jobId: "j" } }, "", ["running", undefined, undefined]],
  ["the persistent shell", { value: "" }, "ok\n[Command finished with exit code 0]", ["ok", 0, false]],
  [
    "a rejection",
    { isError: true, error: { message: 'the user rejected tool "bash"' } },
    "",
    ["denied", undefined, undefined],
  ],
];

for (const [name, result, text, expected] of RESULTS) {
  test(`dsh's result of ${name}`, () => {
    const { status, exitCode, outputCut } = resultOf("bash", { content: [{ type: "text", text }], ...result });
    assert.deepEqual([status, exitCode, outputCut], expected);
  });
}
