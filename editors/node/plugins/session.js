// What the plugins share: one session's events in the protocol's terms. The server makes every decision.

import { randomUUID } from "node:crypto";

/** @import { ClientMethods, Goal, Plan, PostExecute, Source, StopReached, Todo, Tool } from "../protocol.js" */
/** @import { Sidecar, Tell } from "./sidecar.js" */

/**
 * @typedef {Pick<PostExecute, "status" | "exitCode" | "output" | "outputCut">} Result
 *
 * @typedef {object} Gate What a host can add before a tool.
 * @property {boolean} [denied] Another hook has denied the call.
 * @property {(reason: string) => Promise<boolean | undefined>} [confirm] Asks the user. Undefined: nobody answered.
 */

const ASK_THE_USER =
  "This was not run. Ask the user for permission, naming the action, and try again only if they agree.";
const DECLINED = "The user was asked and said no. Do not try it another way.";
const TODO_STATUSES = ["pending", "in_progress", "completed"];

export class Session {
  /** Whether the agent is at work on a turn. */
  inTurn = false;
  #sidecar;
  #id;
  #tell;
  #prompts = 0;
  /** The server missed an event of this request. */
  #incomplete = false;
  /** The calls that have not ended. @type {Map<string, {tools: Tool[], refused: boolean}>} */
  #calls = new Map();

  /** @param {Sidecar} sidecar @param {string} id @param {Tell} tell */
  constructor(sidecar, id, tell) {
    this.#sidecar = sidecar;
    this.#id = id;
    this.#tell = tell;
  }

  /** Until its first turn the server keeps nothing of a session. */
  get opened() {
    return this.#prompts > 0;
  }

  /** @param {string} line */
  tell(line) {
    this.#tell(line.startsWith("jev-server") ? line : `jev-server: ${line}`);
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
    return (await this.#send("turn/started", { cwd, prompt, source, round }))?.context;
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
    const call = { tools, refused: denied };
    this.#calls.set(callId, call);
    const priorDecision = denied ? "deny" : undefined;
    const replies = await Promise.all(
      parts(callId, tools).map((part) => this.#send("tool/preExecute", { ...part, priorDecision })),
    );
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
   * Gives a reminder for the agent. A call ends once, however often the host reports it.
   * @param {string} callId @param {Result} result
   */
  async afterTool(callId, result) {
    const call = this.#calls.get(callId);
    if (!call) return;
    if (result.status !== "running") this.#calls.delete(callId);
    const status = call.refused ? "denied" : result.status;
    const replies = await Promise.all(
      parts(callId, call.tools).map((part) => this.#send("tool/postExecute", { ...part, ...result, status })),
    );
    return replies.find((reply) => reply?.reminder)?.reminder;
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
    if (!reply?.steer) return reply?.action;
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
