// The server as a plugin sees it: it may be missing or dead, and the host has to carry on.

import { Client } from "../client.js";
import { messageOf } from "../connection.js";

/** @typedef {(line: string, level?: "info" | "warning") => void} Tell Shows one line to the user, and not to the model. */

/**
 * @typedef {(system: string, user: string) => Promise<{text: string, inputTokens?: number, outputTokens?: number}>} Model
 * Asks the host's own model once, with no tools.
 */

/** @type {Record<symbol, Set<string>>} */
const shared = /** @type {any} */ (globalThis);
/** A host may load this module more than once. */
const claimed = (shared[Symbol.for("jev-server.claimed")] ??= new Set());

export class Sidecar {
  #place;
  #told = false;

  /**
   * Gives nothing if the place has a sidecar: installed for the user and for the project, a plugin is loaded twice.
   * Nor in a host that was started as a judge.
   * @param {string} host @param {string} place @param {string[]} command @param {Model} [model]
   */
  static claim(host, place, command, model) {
    return claimed.has(place) || process.env.JEV_JUDGING ? undefined : new Sidecar(host, place, command, model);
  }

  /** @param {string} host @param {string} place @param {string[]} command @param {Model} [model] */
  constructor(host, place, command, model) {
    claimed.add((this.#place = place));
    const options = { signals: { requirements: false, reviews: [] } };
    this.client = new Client({ name: host, command, options, handlers: model && lending(model) });
  }

  /**
   * Gives nothing if the work fails, since these hosts block a tool whose hook throws. The user is told once.
   * @template T
   * @param {Tell} tell @param {() => T | Promise<T>} work
   * @returns {Promise<T | undefined>}
   */
  async attempt(tell, work) {
    try {
      return await work();
    } catch (error) {
      if (this.#told) return;
      this.#told = true;
      tell(`jev-server: the agent goes on unchecked (${messageOf(error)}). Run \`jev-server doctor\`.`);
    }
  }

  async close() {
    claimed.delete(this.#place);
    await this.client.close();
  }
}

/** The server asks only if the user has chosen their host as the judge. @param {Model} model @returns {import("../client.js").Handlers} */
function lending(model) {
  return {
    "judge/assess": async ({ instructions = "", material, references }) => {
      const { text, ...tokens } = await model(instructions, JSON.stringify({ material, references }));
      return { ...JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)), ...tokens };
    },
  };
}

/** For a host with no window. Control characters in quoted output must not reach the terminal. @type {Tell} */
export function tellStderr(line) {
  process.stderr.write(`${line.replace(/(?!\n)\p{Cc}/gu, " ")}\n`);
}
