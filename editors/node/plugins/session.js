// What the plugins share: one session's events in the protocol's terms. The server makes every decision.

import { randomUUID } from "node:crypto";
import { readFileSync, statSync } from "node:fs";

/** @import { ClientMethods, Goal, Plan, PostExecute, Source, StopReached, Todo, Tool } from "../protocol.js" */
/** @import { Sidecar, Tell } from "./sidecar.js" */

/**
 * @typedef {Pick<PostExecute, "status" | "exitCode" | "output" | "outputCut">} Result
 *
 * @typedef {object} Setting What a host knows of a session.
 * @property {boolean} [attended] A person reads along. Where the host cannot tell, one does, except under `CI`.
 * @property {string} [forkedFrom] The session that it is a copy of.
 * @property {string[]} [instructions] Where the user's global file may be. The first that has text counts.
 *
 * @typedef {object} Gate What a host can add before a tool.
 * @property {boolean} [denied] Another hook has denied the call.
 * @property {(reason: string) => Promise<boolean | undefined>} [confirm] Asks the user. Undefined: nobody answered.
 */

const ASK_THE_USER =
  "This was not run. Ask the user for permission, naming the action, and try again only if they agree.";
const DECLINED = "The user was asked and said no. Do not try it another way.";
const SKILL_FILE = /[\\/]skills[\\/].+[\\/]SKILL\.md$/;
const TODO_STATUSES = ["pending", "in_progress", "completed"];

export class Session {
  /** Whether the agent is at work on a turn. */
  inTurn = false;
  #sidecar;
  #id;
  #tell;
  #setting;
  #prompts = 0;
  /** The user's global instructions, as the server has them. */
  #instructions = "";
  /** The files that the agent's edit tools have changed. @type {Set<string>} */
  #edited = new Set();
  /** The server missed an event of this request. */
  #incomplete = false;
  /** The calls that have not ended. @type {Map<string, {tools: Tool[], refused: boolean, context?: string}>} */
  #calls = new Map();

  /** @param {Sidecar} sidecar @param {string} id @param {Tell} tell @param {Setting} [setting] */
  constructor(sidecar, id, tell, setting = {}) {
    this.#setting = setting;
    this.#sidecar = sidecar;
    this.#id = id;
    this.#tell = tell;
  }

  /** Until its first turn the server keeps nothing of a session. */
  get opened() {
    return this.#prompts > 0;
  }

  /** @param {string} line @param {"info" | "warning"} [level] */
  tell(line, level) {
    this.#tell(line.startsWith("jev-server") ? line : `jev-server: ${line}`, level);
  }

  /**
   * Starts a turn and gives its briefing. Within a turn, the user's words amend it and other messages are passed over.
   * @param {string} cwd @param {string} prompt @param {Source} source @param {number} [round]
   */
  async prompt(cwd, prompt, source, round) {
    if (this.inTurn) return source === "user" ? this.amend(prompt) : undefined;
    this.inTurn = true;
    this.#prompts += 1;
    if (source === "user") this.#incomplete = false;
    const { attended = ["", "0", "false"].includes(process.env.CI?.toLowerCase() ?? ""), forkedFrom } = this.#setting;
    const started = this.#send("turn/started", { cwd, prompt, source, round, attended, forkedFrom });
    const [reply] = await Promise.all([started, this.#loadInstructions()]);
    return reply?.context;
  }

  /**
   * A command that the user ran in the host. It says nothing about code that has changed since.
   * @param {Tool} tool @param {Result} result @param {number} endedMs
   */
  async ranByUser(tool, result, endedMs) {
    const changed = [...this.#edited].some((path) => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > endedMs);
    if (!changed) await this.#send("tool/postExecute", { callId: `user-${endedMs}`, tool, ...result, byUser: true });
  }

  /** @param {string} text @param {string} [question] @returns {Promise<undefined>} */
  async amend(text, question) {
    if (text) await this.#send("turn/amended", { text, question });
  }

  /**
   * Gives the reason, for the agent, if the call must not run.
   * @param {string} callId @param {Tool[]} tools @param {Gate} [gate]
   * @returns {Promise<{reason: string, pauseGoal?: boolean | null} | undefined>}
   */
  async beforeTool(callId, tools, { denied = false, confirm } = {}) {
    const call = { tools, refused: denied, context: "" };
    this.#calls.set(callId, call);
    const priorDecision = denied ? "deny" : undefined;
    const replies = await Promise.all(
      parts(callId, tools).map((part) => this.#send("tool/preExecute", { ...part, priorDecision })),
    );
    // These hosts take no text for the agent before a call, so it waits for the result.
    call.context = lines(replies.map((reply) => reply?.context));
    const denial = replies.find((reply) => reply?.decision === "deny");
    const questions = replies.flatMap((reply) => (reply?.decision === "ask" ? (reply.reason ?? "") : []));
    if (!denial && !questions.length) return;
    const question = [...new Set(questions)].join(" ");
    const answer = denial ? false : await this.#sidecar.attempt(this.#tell, () => confirm?.(question));
    if (answer) return;
    call.refused = true;
    if (denial) return { reason: denial.reason ?? "", pauseGoal: denial.pauseGoal };
    return { reason: `${question} ${answer === false ? DECLINED : ASK_THE_USER}` };
  }

  /**
   * Gives text for the agent. A call ends once, however often the host reports it.
   * @param {string} callId @param {Result} result
   */
  async afterTool(callId, result) {
    const call = this.#calls.get(callId);
    if (!call) return;
    if (result.status !== "running") this.#calls.delete(callId);
    const status = call.refused ? "denied" : result.status;
    // The host may show less of a file than was asked for.
    const tools = call.tools.map((tool) => (tool.kind === "read" && result.outputCut ? { ...tool, partial: true } : tool));
    const replies = await Promise.all(
      parts(callId, tools).map((part) => this.#send("tool/postExecute", { ...part, ...result, status })),
    );
    if (status === "ok") await this.#noteEffects(call.tools, result.output ?? "");
    const text = lines([call.context, ...replies.map((reply) => reply?.reminder)]);
    call.context = "";
    return text || undefined;
  }

  /** A cancelled item is off the list. @param {Todo[]} todos */
  async todos(todos) {
    const items = todos.flatMap(({ content, status }) => (TODO_STATUSES.includes(status) ? { content, status } : []));
    await this.#send("todo/updated", { items });
  }

  /** @param {Goal} goal */
  async goal(goal) {
    await this.#send("goal/updated", { goal });
  }

  /** @param {Plan} plan */
  async plan(plan) {
    await this.#send("plan/approved", { plan });
  }

  /**
   * Reports the stop, hands any steer to the host, and gives the server's action.
   * @param {Omit<StopReached, "sessionId" | "stopId">} stop
   * @param {(text: string) => boolean | Promise<boolean>} [deliver] Whether the steer was queued.
   */
  async stop(stop, deliver) {
    if (!this.inTurn) return;
    this.inTurn = false;
    const prompts = this.#prompts;
    // A record with a hole in it may lack the very run that proves the answer.
    const cause = this.#incomplete ? "error" : stop.cause;
    // A host's turn numbers start again when it restarts, and the server does not judge a stop id twice.
    const reply = await this.#send("stop/reached", { ...stop, cause, stopId: randomUUID() });
    if (!reply?.steer) {
      if (reply?.receipt && !this.#incomplete) this.tell(reply.receipt, reply.receipt.startsWith("✓") ? "info" : "warning");
      return reply?.action;
    }
    const { operationId, text } = reply.steer;
    let queued = false;
    if (prompts === this.#prompts) {
      this.inTurn = true;
      queued = (await this.#sidecar.attempt(this.#tell, () => deliver?.(text))) ?? false;
      if (!queued) this.inTurn = false;
    }
    await this.#send("steer/acknowledged", { operationId, status: queued ? "queued" : "stale" });
    return reply.action;
  }

  async close() {
    if (this.opened) await this.#send("session/closed", {});
  }

  async #loadInstructions() {
    const paths = this.#setting.instructions ?? [];
    const text = paths.map(textIn).find(Boolean) ?? "";
    if (text === this.#instructions) return;
    await this.#send("instructions/loaded", { origin: "user", text: (this.#instructions = text), path: paths[0] });
  }

  /** An agent loads a skill with a tool of that name, or by reading its file. @param {Tool[]} tools @param {string} text */
  async #noteEffects(tools, text) {
    for (const tool of tools) {
      if (tool.kind === "edit") this.#edited.add(tool.path);
      const path = tool.kind === "read" && SKILL_FILE.test(tool.path) ? tool.path : undefined;
      if (path || (tool.kind === "other" && tool.name === "skill"))
        await this.#send("instructions/loaded", { origin: "skill", text: path ? textIn(path) : text, path });
    }
  }

  /**
   * @template {keyof ClientMethods} M
   * @param {M} method @param {Omit<ClientMethods[M]["params"], "sessionId">} fields
   */
  async #send(method, fields) {
    const params = /** @type {ClientMethods[M]["params"]} */ ({ sessionId: this.#id, ...fields });
    const reply = await this.#sidecar.attempt(this.#tell, () => this.#sidecar.client.request(method, params));
    if (!reply) this.#incomplete = true;
    else if ("notice" in reply && typeof reply.notice === "string") this.tell(reply.notice);
    return reply;
  }
}

/** @param {string} callId @param {Tool[]} tools */
function parts(callId, tools) {
  return tools.map((tool, index) => ({ callId: index ? `${callId}#${index}` : callId, tool }));
}

/** @param {(string | null | undefined)[]} texts */
const lines = (texts) => [...new Set(texts.filter(Boolean))].join("\n");

/** A file that is missing, or is no regular file, has none. @param {string} path */
function textIn(path) {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
