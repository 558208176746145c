// The server as a plugin sees it: it may be missing or dead, and the host has to carry on.

import { Client } from "../client.js";
import { messageOf } from "../connection.js";

/** @typedef {(line: string) => void} Tell Shows one line to the user, and not to the model. */

/** @type {Record<symbol, Set<string>>} */
const shared = /** @type {any} */ (globalThis);
/** A host may load this module more than once. */
const claimed = (shared[Symbol.for("jev-server.claimed")] ??= new Set());

export class Sidecar {
  #place;
  #told = false;

  /**
   * Gives nothing if the place has a sidecar: installed for the user and for the project, a plugin is loaded twice.
   * @param {string} host @param {string} place @param {string[]} command
   */
  static claim(host, place, command) {
    return claimed.has(place) ? undefined : new Sidecar(host, place, command);
  }

  /** @param {string} host @param {string} place @param {string[]} command */
  constructor(host, place, command) {
    claimed.add((this.#place = place));
    this.client = new Client({ name: host, command, options: { signals: { requirements: false, reviews: [] } } });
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

/** For a host with no window. Control characters in quoted output must not reach the terminal. @type {Tell} */
export function tellStderr(line) {
  process.stderr.write(`${line.replace(/(?!\n)\p{Cc}/gu, " ")}\n`);
}
