// The plugin for OpenCode.

import { homedir } from "node:os";
import { join } from "node:path";
import { Session } from "./session.js";
import { Sidecar, tellStderr } from "./sidecar.js";
import { patch, read, replace, shell, textOf, toolsOf, write } from "./tools.js";

/** @import { Event, Hooks, Input, Message, ToolOutput } from "./opencode-types.js" */
/** @import { Result } from "./session.js" */

/**
 * @typedef {object} Conversation A root session, which its subagents share.
 * @property {string} id
 * @property {Session} session
 * @property {Message} [request] The user's latest message.
 * @property {{message: Message, texts: string[], calledTool: boolean}} [answer] The agent's latest message.
 * @property {string} [steer] Our steer, until it comes back as a user message.
 */

const REJECTED = /^The user (rejected permission|has specified a rule)/;
const TOAST_MS = 15_000;
const INSTRUCTIONS = [
  join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode/AGENTS.md"),
  ...(process.env.OPENCODE_DISABLE_CLAUDE_CODE ? [] : [join(homedir(), ".claude/CLAUDE.md")]),
];

/** @type {import("./tools.js").ToolTable} */
const TOOLS = {
  bash: ({ command, workdir }, cwd) => [shell(cwd, command, workdir)],
  read: ({ filePath, ...range }, cwd) => [read(cwd, filePath, range)],
  write: ({ filePath, content }, cwd) => [write(cwd, filePath, content)],
  edit: ({ filePath, oldString, newString }, cwd) => [
    oldString === "" ? write(cwd, filePath, newString) : replace(cwd, filePath, oldString, newString),
  ],
  apply_patch: ({ patchText }) => [patch(patchText)],
};

/** @param {Input} host @param {string[]} command @returns {Hooks} */
export function start({ client, directory }, command) {
  const sidecar = Sidecar.claim("opencode", directory, command);
  if (!sidecar) return {};
  const oneShot = isOneShot(process.argv.slice(2));
  const setting = { attended: oneShot ? false : undefined, instructions: INSTRUCTIONS };
  /** @type {Map<string, Promise<Conversation>>} */
  const conversations = new Map();
  /** @type {Promise<unknown>} */
  let judged = Promise.resolve();

  /** @type {import("./sidecar.js").Tell} */
  function tell(message, variant = "warning") {
    if (oneShot) tellStderr(message);
    else client.tui.showToast({ body: { message, variant, duration: TOAST_MS } }).catch(() => {});
  }

  /** @param {string} id @returns {Promise<Conversation>} */
  const conversationOf = (id) => {
    const found =
      conversations.get(id) ??
      client.session.get({ path: { id } }).then(({ data }) => {
        return data?.parentID ? conversationOf(data.parentID) : { id, session: new Session(sidecar, id, tell, setting) };
      });
    conversations.set(id, found);
    return found;
  };

  /** @template T @param {string} id @param {(conversation: Conversation) => T | Promise<T>} work */
  const within = (id, work) => sidecar.attempt(tell, async () => work(await conversationOf(id)));

  /**
   * A subagent's prompts, todos and stops are not the user's.
   * @param {string} id @param {(conversation: Conversation) => unknown} work
   */
  const withinRoot = (id, work) =>
    within(id, (conversation) => (conversation.id === id ? work(conversation) : undefined));

  /** @param {Conversation} conversation @param {string} text */
  async function deliver(conversation, text) {
    if (oneShot) {
      conversation.session.tell(`\`opencode run\` ends before the agent can be sent back. The finding: ${text}`);
      return false;
    }
    // Without these the steer would run as the default agent, which may have more rights than the user chose.
    const { agent, model, system, format } = conversation.request ?? {};
    const body = { agent, model, variant: model?.variant, system, format, parts: [{ type: "text", text }] };
    conversation.steer = text;
    return !(await client.session.promptAsync({ path: { id: conversation.id }, body })).error;
  }

  /** @param {Event} event */
  function observe({ type, properties }) {
    switch (type) {
      case "todo.updated":
        return withinRoot(properties.sessionID, ({ session }) => session.todos(properties.todos));
      case "message.updated":
        return withinRoot(properties.info.sessionID, (conversation) => follow(conversation, properties.info));
      case "message.part.updated": {
        const { sessionID, messageID, callID, state } = properties.part;
        if (!callID) return;
        return within(sessionID, ({ session, answer }) => {
          if (answer?.message.id === messageID) answer.calledTool = true;
          // A call that failed or was refused skips the after hook.
          if (state?.status !== "error") return;
          return session.afterTool(callID, {
            status: REJECTED.test(state.error) ? "denied" : "error",
            output: state.error,
          });
        });
      }
      case "session.idle":
        return (judged = withinRoot(properties.sessionID, (conversation) => {
          // An abort sends "idle" twice, and the second may come after we have steered.
          if (conversation.steer) return;
          return conversation.session.stop(stopOf(conversation), (text) => deliver(conversation, text));
        }));
    }
  }

  return {
    event: async ({ event }) => void (await sidecar.attempt(tell, () => observe(event))),

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await withinRoot(sessionID, async (conversation) => {
        // Synthetic parts are attached files and the host's own notices.
        const typed = textOf(parts.filter((part) => !part.synthetic));
        const echo = typed === conversation.steer;
        conversation.steer = conversation.answer = undefined;
        if (echo) return;
        conversation.request = message;
        const source = parts.every((part) => part.synthetic) ? "system" : "user";
        const text = await conversation.session.prompt(directory, typed, source);
        const last = parts.at(-1);
        // Parts are shown in the order of their ids.
        if (text && last)
          parts.push({ id: `${last.id}j`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      });
    },

    "tool.execute.before": async ({ sessionID, callID, tool }, { args }) => {
      const refusal = await within(sessionID, ({ session }) =>
        session.beforeTool(callID, toolsOf(TOOLS, tool, args, directory)),
      );
      if (refusal) throw new Error(refusal.reason);
    },

    "tool.execute.after": async ({ sessionID, callID, tool, args }, output) => {
      await within(sessionID, async ({ session }) => {
        if (tool === "question") {
          for (const [index, chosen] of (output.metadata?.answers ?? []).entries()) {
            await session.amend(chosen.join(", "), args.questions?.[index].question);
          }
        }
        const reminder = await session.afterTool(callID, resultOf(tool, output));
        if (reminder && output.output !== undefined) output.output += `\n\n${reminder}`;
      });
    },

    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      await withinRoot(sessionID, ({ answer }) => answer?.message.id === messageID && answer.texts.push(text));
    },

    dispose: async () => {
      await judged;
      await sidecar.close();
    },
  };
}

/** `opencode run` has no window, and exits at the first stop. @param {string[]} words */
function isOneShot(words) {
  const interactive = words.includes("-i") || words.includes("--interactive");
  return words.find((word) => !word.startsWith("-")) === "run" && !interactive;
}

/** Keeps the agent's latest message. A compaction summary is no answer. @param {Conversation} conversation @param {Message} message */
function follow(conversation, message) {
  if (message.role !== "assistant" || message.summary) return;
  if (conversation.answer?.message.id === message.id) conversation.answer.message = message;
  else conversation.answer = { message, texts: [], calledTool: false };
}

/**
 * OpenCode also goes idle after an abort, an error or a rejected permission. Only a finished answer is a completed stop.
 * @param {Conversation} conversation
 * @returns {{finalText: string, cause: "completed" | "interrupted" | "error"}}
 */
function stopOf({ answer }) {
  const finalText = answer?.texts.join("\n") ?? "";
  const { error, finish } = answer?.message ?? {};
  if (error && error.name !== "MessageAbortedError") return { finalText, cause: "error" };
  return { finalText, cause: finish && !error && !answer?.calledTool ? "completed" : "interrupted" };
}

/** @param {string} tool @param {ToolOutput} output @returns {Result} */
function resultOf(tool, { output, metadata }) {
  if (tool !== "bash") return { status: "ok", output, outputCut: metadata?.truncated };
  // The exit code is null after a timeout or an abort.
  return {
    status: metadata?.exit === 0 ? "ok" : "error",
    exitCode: metadata?.exit,
    output,
    outputCut: metadata?.truncated,
  };
}
