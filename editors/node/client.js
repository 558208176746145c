// A typed client for jev-server. It starts the server on first use, and again after a crash.

import { Connection, ResponseError, ServerGone } from "./connection.js";

export { ResponseError, ServerGone, ServerTimeout } from "./connection.js";

/** @import { ClientMethods, Options, ServerMethods } from "./protocol.js" */

/**
 * @typedef {{
 *   [M in keyof ServerMethods]?:
 *     (params: ServerMethods[M]["params"]) => ServerMethods[M]["result"] | Promise<ServerMethods[M]["result"]>
 * }} Handlers
 *
 * @typedef {object} Settings
 * @property {string} name The host's name, sent as `clientInfo.name`.
 * @property {string[]} [command] The server's program and its arguments.
 * @property {Options} [options] The `initializationOptions`.
 * @property {Handlers} [handlers] For what the server sends.
 * @property {number} [timeoutMs] For the start, and for a request that no judge takes part in.
 * @property {number} [judgeTimeoutMs] For a stop or a goal completion.
 * @property {number} [restMs] For this long after the server has failed, requests fail at once.
 */

const PROTOCOL_VERSION = 1;
const DEFAULTS = { command: ["jev-server"], timeoutMs: 20_000, judgeTimeoutMs: 120_000, restMs: 60_000 };

export class Client {
  #settings;
  /** @type {{connection: Connection, ready: Promise<unknown>} | undefined} */
  #server;
  /** @type {{error: unknown, until: number} | undefined} */
  #rest;
  /** @type {Set<Promise<unknown>>} */
  #open = new Set();

  /** @param {Settings} settings */
  constructor(settings) {
    this.#settings = { ...DEFAULTS, ...settings };
  }

  /**
   * Requests reach the server in the order of the calls, awaited or not.
   * @template {keyof ClientMethods} M
   * @param {M} method
   * @param {ClientMethods[M]["params"]} params
   * @returns {Promise<ClientMethods[M]["result"]>}
   */
  async request(method, params) {
    if (this.#rest && Date.now() < this.#rest.until) throw this.#rest.error;
    const reply = this.#attempt(method, params).catch((error) => {
      if (error instanceof ServerGone) return this.#attempt(method, params);
      throw error;
    });
    this.#open.add(reply);
    try {
      return await reply;
    } catch (error) {
      // A refused request says nothing about the next one. A server that is down must not slow every tool call.
      if (!(error instanceof ResponseError)) this.#rest = { error, until: Date.now() + this.#settings.restMs };
      throw error;
    } finally {
      this.#open.delete(reply);
    }
  }

  /** Waits for the open requests, then lets the server go. A later request starts another. */
  async close() {
    while (this.#open.size) await Promise.allSettled(this.#open);
    this.#server?.connection.close();
  }

  /** @param {keyof ClientMethods} method @param {ClientMethods[keyof ClientMethods]["params"]} params */
  async #attempt(method, params) {
    if (!this.#server || this.#server.connection.ended) this.#server = this.#start();
    const { connection, ready } = this.#server;
    const judged = method === "stop/reached" || ("tool" in params && params.tool.kind === "completeGoal");
    await ready;
    return connection.request(method, params, judged ? this.#settings.judgeTimeoutMs : this.#settings.timeoutMs);
  }

  #start() {
    const { name, command, options, handlers, timeoutMs } = this.#settings;
    const connection = new Connection(command, handlers ?? {});
    const params = {
      processId: process.pid,
      clientInfo: { name },
      capabilities: {},
      initializationOptions: { protocolVersion: PROTOCOL_VERSION, ...options },
    };
    const ready = connection.request("initialize", params, timeoutMs).then(
      () => connection.send({ method: "initialized", params: {} }),
      (error) => {
        // Settings are read at the start, so only a new process can see them mended.
        connection.close();
        throw error instanceof ResponseError ? new Error(`it refused to start: ${error.message}`) : error;
      },
    );
    return { connection, ready };
  }
}
