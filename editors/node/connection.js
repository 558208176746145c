// JSON-RPC with one server process, for as long as it lives.

import { spawn } from "node:child_process";
import { FrameReader, frame } from "./framing.js";

const METHOD_NOT_FOUND = -32601;
const INTERNAL_ERROR = -32603;
const STDERR_CHARS = 300;

/** The server answered with an error. */
export class ResponseError extends Error {
  /** @param {{code: number, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** The process could not start, ended, or wrote something that is not JSON-RPC. */
export class ServerGone extends Error {}

/** The server did not answer in time. */
export class ServerTimeout extends Error {}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

export class Connection {
  /** Why the connection is over. @type {Error | undefined} */
  ended;
  #child;
  #handlers;
  #lastId = 0;
  /** @type {Map<number, {resolve(result: unknown): void, reject(error: Error): void}>} */
  #pending = new Map();

  /**
   * @param {string[]} command
   * @param {Partial<Record<string, (params: any) => unknown>>} handlers
   */
  constructor([program, ...words], handlers) {
    this.#handlers = handlers;
    // In its own process group, the server outlives a Ctrl-C that the host only takes as an interrupt.
    // It exits when its input closes, so it never outlives the host.
    const child = (this.#child = spawn(program, words, { detached: true, windowsHide: true }));
    const reader = new FrameReader();
    let stderr = "";
    child.on("error", (error) => this.#fail(new ServerGone(`it could not start: ${error.message}`)));
    child.on("close", (code, signal) => {
      const lastLine = stderr.trim().split("\n").at(-1);
      this.#fail(new ServerGone(`it ended with ${signal ?? `exit code ${code}`}${lastLine && `: ${lastLine}`}`));
    });
    child.stdin.on("error", () => {}); // A broken pipe is reported by "close", which knows why.
    child.stderr.on("data", (bytes) => (stderr = (stderr + bytes).slice(-STDERR_CHARS)));
    child.stdout.on("data", (bytes) => {
      try {
        for (const message of reader.feed(bytes)) this.#receive(message);
      } catch (error) {
        this.#fail(new ServerGone(`its output is not JSON-RPC: ${messageOf(error)}`));
      }
    });
    // Only the timer of an open request keeps the host's event loop alive. Bun's pipes do not all have `unref`.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      /** @type {{unref?(): void}} */ (handle).unref?.();
    }
  }

  /**
   * A server that misses the deadline is killed: whatever holds it up would hold up the next request too.
   * @param {string} method @param {unknown} params @param {number} timeoutMs
   * @returns {Promise<any>}
   */
  async request(method, params, timeoutMs) {
    if (this.ended) throw this.ended;
    const id = ++this.#lastId;
    const timer = setTimeout(() => {
      this.#fail(new ServerTimeout(`it did not answer ${method} within ${timeoutMs / 1000} s`));
    }, timeoutMs);
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { resolve, reject });
        this.send({ id, method, params });
      });
    } finally {
      clearTimeout(timer);
      this.#pending.delete(id);
    }
  }

  /** @param {object} message */
  send(message) {
    if (!this.ended) this.#child.stdin.write(frame(message));
  }

  /** The server journals before it replies, so closing its input loses nothing. */
  close() {
    this.#end(new Error("the connection was closed"));
    this.#child.stdin.end();
  }

  /** @param {any} message */
  #receive({ id, method, params, result, error }) {
    if (method) void this.#serve(id, method, params);
    else if (error) this.#pending.get(id)?.reject(new ResponseError(error));
    else this.#pending.get(id)?.resolve(result);
  }

  /** @param {unknown} id @param {string} method @param {unknown} params */
  async #serve(id, method, params) {
    const handler = this.#handlers[method];
    let reply;
    try {
      reply = handler
        ? { result: (await handler(params)) ?? null }
        : { error: { code: METHOD_NOT_FOUND, message: `the client does not handle ${method}` } };
    } catch (error) {
      reply = { error: { code: INTERNAL_ERROR, message: messageOf(error) } };
    }
    if (id !== undefined) this.send({ id, ...reply });
  }

  /** @param {Error} error */
  #fail(error) {
    this.#end(error);
    // With no pid the process never started, and there is nothing to signal.
    if (this.#child.pid) this.#child.kill("SIGKILL");
  }

  /** @param {Error} error */
  #end(error) {
    this.ended ??= error;
    for (const { reject } of this.#pending.values()) reject(this.ended);
  }
}
