// The plugin for DeepSeek Harness.

import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import { SUBAGENT_TOOLS, TOOLS, backgroundId, jobResult, resultOf } from "./dsh-tools.js";
import { Session } from "./session.js";
import { Sidecar, tellStderr } from "./sidecar.js";
import { textOf, toolsOf } from "./tools.js";

/** @import { Agent, Call, Context, Job, Log, LogEvent, Message, ToolResult } from "./dsh-types.js" */
/** @import { Goal } from "../protocol.js" */

/**
 * @typedef {object} Conversation A root session, which its subagents share.
 * @property {Log} root
 * @property {Session} session
 * @property {string} answer The text of the agent's latest message.
 * @property {Map<string, string>} background The call that started each running job or subagent.
 * @property {Goal} [goal] As the server has it.
 */

const NAME = "jev-server";
const SETTING = {
  attended: process.argv.some((word) => /^(--profile=)?headless$/.test(word)) ? false : undefined,
  instructions: [join(process.env.DSH_HOME || join(homedir(), ".dsh"), "AGENTS.md")],
};

/** @param {Context} ctx @param {string[]} command */
export function start(ctx, command) {
  const sidecar = Sidecar.claim("dsh", "dsh", command);
  if (!sidecar) return;
  /** @type {Map<string, Conversation>} */
  const conversations = new Map();

  /** @param {Log} log */
  const conversationOf = (log) => {
    const { id, origin, parentSession } = log.header;
    // A fork has a parent too, but is the user's own conversation.
    const parent = origin === "subagent" ? conversations.get(parentSession ?? "") : undefined;
    const open = () => new Session(sidecar, id, teller(log), { ...SETTING, forkedFrom: parentSession });
    const found = conversations.get(id) ?? parent ?? { root: log, session: open(), answer: "", background: new Map() };
    conversations.set(id, found);
    return found;
  };

  /** @template T @param {Log} log @param {(conversation: Conversation) => T | Promise<T>} work */
  const within = (log, work) => sidecar.attempt(teller(log), () => work(conversationOf(log)));

  /**
   * A subagent's prompts, todos and stops are not the user's.
   * @param {Log} log @param {(conversation: Conversation) => unknown} work
   */
  const withinRoot = (log, work) => within(log, (conversation) => (isSubagent(log) ? undefined : work(conversation)));

  /** @param {Log} log */
  const cwdOf = (log) => ctx.get("workingDirectory")?.get(log) ?? log.header.cwd;

  /** @param {Conversation} conversation @param {Agent} agent */
  async function syncGoal(conversation, agent) {
    if (!conversation.session.opened) return;
    const known = conversation.goal;
    const native = ctx.get("goals")?.get(agent);
    // A blocked goal, or an active one that a restart disarmed, gets no more rounds. A cleared one is over.
    const phase =
      !native || native.phase === "complete" ? "complete" : native.activation === "armed" ? "active" : "paused";
    const { id, revision, objective } = native ?? known ?? {};
    if (id === undefined || revision === undefined || objective === undefined) return;
    if (id === known?.id && revision === known.revision && phase === known.phase) return;
    await conversation.session.goal((conversation.goal = { id, revision, phase, objective }));
  }

  /** Leaves alone a goal that was edited or resumed meanwhile. @param {Agent} agent @param {Goal | undefined} judged */
  function pauseGoal(agent, judged) {
    const goals = ctx.get("goals");
    const goal = goals?.get(agent);
    if (goal?.phase === "active" && goal.id === judged?.id && goal.revision === judged.revision) {
      goals?.pause(agent, { id: goal.id, revision: goal.revision });
    }
  }

  /** @param {Agent} agent @param {Call} call @param {string} reason */
  async function confirm(agent, { name, callId, signal }, reason) {
    const approval = ctx.get("approval");
    // With approvals off, dsh reports a rejection that no user made.
    if (!approval || approval.effectivePolicy(agent.session) === "never") return undefined;
    const outcome = await approval.request({ agent, toolName: name, callId, reason, signal });
    return outcome === "unavailable" ? undefined : outcome === "allowed-once";
  }

  /** @param {Conversation} conversation @param {string | undefined} id @param {() => import("./session.js").Result} result */
  function endBackground({ session, background }, id = "", result) {
    const callId = background.get(id);
    background.delete(id);
    return callId && session.afterTool(callId, result());
  }

  /** @param {Conversation} conversation @param {Job} job */
  function observeJob(conversation, job) {
    const jobs = ctx.get("jobs");
    if (!jobs || job.status === "running" || job.status === "stopping") return;
    return endBackground(conversation, job.id, () => jobResult(jobs, job));
  }

  /** @param {Conversation} conversation @param {LogEvent} event */
  function observe(conversation, { type, data }) {
    const { session, root } = conversation;
    switch (type) {
      case "assistant/message":
        conversation.answer = textOf(data.message.content);
        return;
      case "todo/write":
        return session.todos(data.todos);
      case "command/run": {
        // What the user types after /goal reaches the model only inside the host's round prompt.
        if (data.name !== "goal" || !data.args?.trim()) return;
        const { inTurn } = session;
        const sent = session.prompt(cwdOf(root), `/goal ${data.args.trim()}`, "user");
        session.inTurn = inTurn;
        return sent;
      }
      case "turn/end":
        // A turn that is still open here never reached agent/turn-stopping.
        return session.stop({
          finalText: conversation.answer,
          cause: data.reason.kind === "error" ? "error" : "interrupted",
        });
    }
  }

  ctx.on("session/event", (log, event) => void withinRoot(log, (conversation) => observe(conversation, event)));

  ctx.on(
    "goal/changed",
    ({ agent }) => void withinRoot(agent.session, (conversation) => syncGoal(conversation, agent)),
  );

  ctx.on("agent/pre-step", async ({ agent, messages }, next) => {
    const decision = await next();
    if (decision.kind !== "enter" || !messages.length) return decision;
    const briefing = await within(agent.session, async (conversation) => {
      for (const { source } of messages) {
        if (source.kind === "subagent-settled")
          await endBackground(conversation, source.senderSessionId, () => ({ status: "ok" }));
      }
      if (isSubagent(agent.session)) return;
      const { text, source, round } = promptOf(messages);
      const context = await conversation.session.prompt(cwdOf(agent.session), text, source, round);
      await syncGoal(conversation, agent);
      return context;
    });
    return briefing ? { ...decision, messages: [...decision.messages, message(briefing)] } : decision;
  });

  // First in line, so that it sees what the other hooks decided.
  ctx.on(
    "tools/pre-execute",
    async (call, next) => {
      const prior = await next();
      const { agent } = call;
      if (!agent) return prior;
      const denied = prior.kind === "deny" || prior.kind === "cancel";
      const refusal = await within(agent.session, async ({ session, goal }) => {
        const tools = toolsOf(
          isSubagent(agent.session) ? SUBAGENT_TOOLS : TOOLS,
          call.name,
          call.arguments,
          cwdOf(agent.session),
        );
        const refusal = await session.beforeTool(call.callId, tools, {
          denied,
          confirm: (reason) => confirm(agent, call, reason),
        });
        if (refusal?.pauseGoal) pauseGoal(agent, goal);
        return refusal;
      });
      return refusal && !denied ? { kind: "deny", reason: refusal.reason } : prior;
    },
    { prepend: true },
  );

  ctx.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    const log = call.agent?.session;
    const reminder =
      log &&
      (await within(log, async (conversation) => {
        const { session, background } = conversation;
        await reportUserInput(session, call, result);
        const reminder = await session.afterTool(call.callId, resultOf(call.name, result));
        const id = backgroundId(result);
        if (id) background.set(id, call.callId);
        // A short job can end before its launch is reported.
        const job =
          id &&
          ctx
            .get("jobs")
            ?.list(log.header.id)
            .find((job) => job.id === id);
        if (job) await observeJob(conversation, job);
        return reminder;
      }));
    return reminder
      ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), message(reminder)] }
      : decision;
  });

  ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
    await withinRoot(agent.session, async ({ session, answer, goal }) => {
      const userWaiting = () =>
        [...agent.inbox.nextStep, ...agent.inbox.nextTurn].some(({ source }) => source.kind === "user");
      const action = await session.stop({ finalText: answer, userWaiting: userWaiting(), willResume: true }, (text) => {
        if (signal.aborted || userWaiting()) return false;
        agent.steer(message(text));
        return true;
      });
      if (action === "pause") pauseGoal(agent, goal);
    });
  });

  ctx.on("agent/disposed", ({ agent }) => {
    const conversation = conversations.get(agent.session.header.id);
    conversations.delete(agent.session.header.id);
    if (!isSubagent(agent.session)) void conversation?.session.close();
  });

  ctx.inject(["jobs"], ({ jobs }) => {
    jobs.events.subscribe({ owners: "all" }, ({ type, job }) => {
      const conversation = type === "settled" ? conversations.get(job.owner ?? "") : undefined;
      if (conversation) void within(conversation.root, () => observeJob(conversation, job));
    });
  });

  ctx.effect(() => () => sidecar.close());
}

/** @param {Log} log */
const isSubagent = (log) => log.header.origin === "subagent";

/** Our own messages carry our name, so they are never taken for the user's. @param {string} text @returns {Message} */
function message(text) {
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: NAME } };
}

/** @param {Message[]} messages @returns {{text: string, source: import("../protocol.js").Source, round?: number}} */
function promptOf(messages) {
  for (const source of /** @type {const} */ (["user", "goal"])) {
    const found = messages.filter((message) => message.source.kind === source);
    if (found.length)
      return { text: textOf(found.flatMap(({ content }) => content)), source, round: found[0].source.round };
  }
  return { text: textOf(messages.flatMap(({ content }) => content)), source: "system" };
}

/** The tools through which the user speaks. @param {Session} session @param {Call} call @param {ToolResult} result */
async function reportUserInput(session, { name, arguments: input }, { value }) {
  if (name === "exit_plan_mode" && value?.approved) {
    const [title] = (input.plan ?? "").trim().split("\n");
    await session.plan({ objective: title.replace(/^#+/, "").trim(), criteria: [] });
  }
  if (name !== "ask_user_question") return;
  for (const { id, selected, custom } of value?.answers ?? []) {
    const question = input.questions?.find((asked) => asked.id === id)?.question;
    await session.amend([...selected, ...(custom ? [custom] : [])].join(", "), question);
  }
}

/**
 * A command's result is the one kind of log entry that the user sees and the model does not.
 * The headless profile shows only stderr.
 * @param {Log} log @returns {import("./sidecar.js").Tell}
 */
function teller(log) {
  return (text) => {
    tellStderr(text);
    const commandId = `${NAME}-${randomUUID()}`;
    try {
      log.append("command/run", { commandId, name: NAME, source: { kind: "user" } });
      log.append("command/done", { commandId, kind: "success", text });
    } catch {
      // The log of a session that has been disposed takes no entries.
    }
  };
}
