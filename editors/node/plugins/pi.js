// The extension for pi.

import { homedir } from "node:os";
import { basename, join } from "node:path";
import { Session } from "./session.js";
import { Sidecar, tellStderr } from "./sidecar.js";
import { read, replace, shell, textOf, toolsOf, write } from "./tools.js";

/** @import { Api, Context, Events, Library } from "./pi-types.js" */
/** @import { Result } from "./session.js" */

const NAME = "jev-server";
const DIALOG_MS = 60_000;
/** What `pi @name` puts before the user's words. */
const PASTED_FILES = /^<file name="[^]*<\/file>\n/;
const CAUSES = /** @type {const} */ ({ aborted: "interrupted", error: "error" });

/** pi drops a leading "@" from a path, and expands "~". @param {string} path */
const plain = (path) => path.replace(/^@/, "").replace(/^~(?=\/|$)/, homedir);

/** @type {import("./tools.js").ToolTable} */
const TOOLS = {
  bash: ({ command }, cwd) => [shell(cwd, command)],
  read: ({ path, ...range }, cwd) => [read(cwd, plain(path), range)],
  write: ({ path, content }, cwd) => [write(cwd, plain(path), content)],
  edit: ({ path, edits }, cwd) => [...edits].map((edit) => replace(cwd, plain(path), edit.oldText, edit.newText)),
};

/** @param {Api} pi @param {string[]} command @param {() => Promise<Library>} [library] */
export function start(pi, command, library) {
  /** @type {{sidecar: Sidecar, session: Session} | undefined} */
  let current;
  /** Prompts that other extensions wrote. @type {Set<string>} */
  const injected = new Set();
  /** The prompt that started the run, until it comes by again as a message. @type {string | undefined} */
  let opening;
  /** Settles when the stop in hand has been judged. @type {Promise<unknown>} */
  let judged = Promise.resolve();
  /** Set while a run that we started is under way. @type {{ended: Promise<void>, end(): void} | undefined} */
  let steered;

  /**
   * @template {keyof Events} E
   * @param {E} name @param {(event: Events[E], session: Session, context: Context) => unknown} handler
   */
  function on(name, handler) {
    pi.on(name, (event, context) => {
      if (!current) return;
      const { sidecar, session } = current;
      return sidecar.attempt(teller(context), () => handler(event, session, context));
    });
  }

  /** @param {string} text */
  const sourceOf = (text) => (injected.delete(text) ? "system" : "user");

  pi.on("session_start", (_, context) => {
    const id = context.sessionManager.getSessionId();
    const sidecar = Sidecar.claim("pi", id, command, library && modelOf(context, library));
    if (sidecar) current = { sidecar, session: new Session(sidecar, id, teller(context), settingOf(context)) };
  });

  on("input", ({ text, source }) => {
    if (source === "extension") injected.add(text);
  });

  on("before_agent_start", async ({ prompt }, session, { cwd, sessionManager }) => {
    opening = prompt;
    const briefing = await session.prompt(cwd, prompt.replace(PASTED_FILES, ""), sourceOf(prompt));
    // What the user ran with `!` since the last message.
    const messages = sessionManager.getBranch().flatMap((entry) => entry.message ?? []);
    for (const ran of messages.slice(messages.findLastIndex(({ role }) => role !== "bashExecution") + 1)) {
      const { command, output, exitCode, truncated: outputCut, timestamp } = ran;
      const status = exitCode === 0 ? "ok" : "error";
      await session.ranByUser(shell(cwd, command), { status, exitCode, output, outputCut }, timestamp + 1);
    }
    return briefing ? { message: { customType: NAME, content: briefing, display: false } } : undefined;
  });

  // A retry after a provider's error, or another extension, starts a run with no prompt.
  on("agent_start", (_, session, { cwd }) => void session.prompt(cwd, "", "system"));

  // A message that was typed during the run counts from when the model gets it.
  on("message_start", ({ message }, session, { cwd }) => {
    if (message.role !== "user") return;
    const text = textOf(message.content);
    if (text !== opening) void session.prompt(cwd, text, sourceOf(text));
    opening = undefined;
  });

  on("tool_call", async ({ toolCallId, toolName, input }, session, context) => {
    const tools = toolsOf(TOOLS, toolName, input, context.cwd);
    const refusal = await session.beforeTool(toolCallId, tools, { confirm: (reason) => confirm(context, reason) });
    return refusal && { block: true, reason: refusal.reason };
  });

  on("tool_result", async (event, session) => {
    const reminder = await session.afterTool(event.toolCallId, resultOf(event));
    return reminder ? { content: [...event.content, { type: "text", text: reminder }] } : undefined;
  });

  // A call that any extension blocked has no tool_result.
  on("tool_execution_end", ({ toolCallId }, session) => void session.afterTool(toolCallId, { status: "denied" }));

  on("agent_end", ({ messages }, session, context) => {
    const answer = messages.findLast((message) => message.role === "assistant");
    const reason = answer?.stopReason;
    const finalText = textOf(answer?.content ?? "");
    const cause = reason === "aborted" || reason === "error" ? CAUSES[reason] : "completed";
    // `pi -p` has printed the first answer, and prints no other.
    if (steered && !context.hasUI) session.tell(`the agent's new answer: ${finalText}`);
    steered?.end();
    steered = undefined;
    judged = session.stop({ finalText, cause, userWaiting: context.hasPendingMessages() }, (content) => {
      if (!context.isIdle()) return false;
      if (!context.hasUI) session.tell(`the answer was sent back: ${content}`);
      // A custom message does not come back as the user's input.
      pi.sendMessage({ customType: NAME, content, display: true }, { triggerTurn: true });
      let end = () => {};
      steered = { ended: new Promise((resolve) => (end = resolve)), end };
      return true;
    });
    return judged.then(() => {});
  });

  on("session_shutdown", async (_event, _session, { hasUI }) => {
    // `pi -p` does not wait for agent_end's handlers, but it does wait for this one.
    while (!hasUI && (await judged.then(() => steered !== undefined))) await steered?.ended;
    await current?.sidecar.close();
    current = undefined;
  });
}

/** @param {Context} context @param {() => Promise<Library>} library @returns {import("./sidecar.js").Model} */
function modelOf(context, library) {
  return async (systemPrompt, content) => {
    const { model, modelRegistry } = context;
    const { apiKey, headers } = await modelRegistry.getApiKeyAndHeaders(model);
    const messages = [{ role: "user", content, timestamp: Date.now() }];
    const reply = await (await library()).complete(model, { systemPrompt, messages }, { apiKey, headers });
    if (reply.errorMessage) throw new Error(reply.errorMessage);
    return { text: textOf(reply.content), inputTokens: reply.usage.input, outputTokens: reply.usage.output };
  };
}

/** @param {Context} context @returns {import("./session.js").Setting} */
function settingOf({ hasUI, sessionManager }) {
  const folder = plain(process.env.PI_CODING_AGENT_DIR || "~/.pi/agent");
  // A session's file is named TIME_ID.jsonl.
  const parent = sessionManager.getHeader()?.parentSession;
  return {
    attended: hasUI ? undefined : false,
    forkedFrom: parent && basename(parent, ".jsonl").split("_").at(-1),
    instructions: [join(folder, "AGENTS.md"), join(folder, "CLAUDE.md")],
  };
}

/** @param {Context} context @returns {import("./sidecar.js").Tell} */
function teller({ hasUI, ui }) {
  return hasUI ? (line, level = "warning") => ui.notify(line, level) : tellStderr;
}

/** A dialog that nobody answers gives false too, so the time is kept here. @param {Context} context @param {string} reason */
async function confirm({ hasUI, ui, signal: interrupt }, reason) {
  if (!hasUI) return undefined;
  const signal = AbortSignal.any([AbortSignal.timeout(DIALOG_MS), ...(interrupt ? [interrupt] : [])]);
  const yes = await ui.confirm(`${NAME}: go ahead?`, reason, { signal });
  return signal.aborted ? undefined : yes;
}

/** @param {Events["tool_result"]} event @returns {Result} */
function resultOf({ toolName, content, details, isError }) {
  const output = textOf(content);
  const status = isError ? "error" : "ok";
  if (toolName !== "bash") return { status, output, outputCut: details?.truncation?.truncated };
  // A failure has no details. Its last line has the exit code, unless it timed out or was aborted.
  const exitCode = isError ? /Command exited with code (\d+)$/.exec(output)?.[1] : 0;
  const outputCut = details?.truncation?.truncated ?? /^\[Showing .*Full output: /m.test(output);
  return { status, output, outputCut, exitCode: exitCode === undefined ? undefined : Number(exitCode) };
}
