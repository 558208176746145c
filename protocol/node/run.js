// Plays every transcript in ../conformance against a server: node run.js COMMAND [ARGUMENT...]

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import Ajv from "ajv/dist/2020.js";
import { createMessageConnection, ResponseError } from "vscode-jsonrpc/node.js";

const PATIENCE_MS = 60_000;
const [command, ...commandArguments] = process.argv.slice(2);
assert(command, "usage: node run.js COMMAND [ARGUMENT...]");

const read = (path) => JSON.parse(readFileSync(new URL(`../${path}`, import.meta.url), "utf8"));
const { methods, protocolVersion } = read("methods.json");
const ajv = new Ajv().addSchema(read("schema.json"), "protocol");

class Server {
  constructor(folder, initialize) {
    this.env = { ...process.env, JEV_STATE_DIR: join(folder, "state"), XDG_CONFIG_HOME: join(folder, "config") };
    this.initialize = { processId: null, rootUri: null, capabilities: {}, ...initialize };
  }

  async start() {
    this.process = spawn(command, commandArguments, { env: this.env, stdio: ["pipe", "pipe", "inherit"] });
    this.exited = once(this.process, "exit");
    await once(this.process, "spawn");
    const connection = createMessageConnection(this.process.stdout, this.process.stdin);
    const inbox = new EventEmitter();
    this.connection = connection;
    this.notifications = on(inbox, "notification");
    this.requests = on(inbox, "request");
    this.nextRequest = this.requests.next();
    connection.onNotification((method, params) => inbox.emit("notification", method, params));
    connection.onRequest((method, params) => new Promise((respond) => inbox.emit("request", method, params, respond)));
    connection.onClose(() => connection.dispose());
    connection.listen();
    validate(this.initialize.initializationOptions ?? {}, "Options");
    const result = await connection.sendRequest("initialize", this.initialize);
    assertMatches(result, { capabilities: { experimental: { jev: { protocolVersion } } } }, "initialize");
    await connection.sendNotification("initialized", {});
  }

  /** The server's next request, or undefined if the reply comes first. */
  async requestBefore(reply) {
    const first = await Promise.race([this.nextRequest, reply.then(() => undefined)]);
    if (first) this.nextRequest = this.requests.next();
    return first?.value;
  }

  async kill() {
    this.process.kill("SIGKILL");
    await this.exited;
  }
}

async function play(server, steps, variables) {
  for (const [index, written] of steps.entries()) {
    const step = JSON.parse(JSON.stringify(written), (_, value) => variables.get(value) ?? value);
    try {
      if (step.restart) await server.kill().then(() => server.start());
      else if (step.receive) await receive(server, step);
      else await send(server, step, variables);
    } catch (error) {
      throw new Error(`step ${index + 1}: ${error.message}`, { cause: error });
    }
  }
}

async function send(server, step, variables) {
  const method = step.send;
  if (!step.error) validate(step.params, methods[method].params);
  const reply = server.connection.sendRequest(method, step.params).then(
    (result) => ({ result }),
    ({ code, message }) => ({ error: { code, message } }),
  );
  for (const expected of step.serverRequests ?? []) {
    const asked = await server.requestBefore(reply);
    assert(asked, `no ${expected.method} came before the reply`);
    await answer(server, expected, asked, variables);
  }
  const unexpected = await server.requestBefore(reply);
  assert(!unexpected, `the server was not expected to ask ${JSON.stringify(unexpected)}`);
  const response = await reply;
  assertMatches(response, step.error ? { error: step.error } : { result: step.expect ?? {} }, method);
  if (!step.error) validate(response.result, methods[method].result);
  for (const [name, path] of Object.entries(step.capture ?? {})) {
    variables.set(name, path.reduce((value, key) => value[key], response.result));
  }
}

async function answer(server, expected, [method, params, respond], variables) {
  assert.equal(method, expected.method);
  if (method in methods) validate(params, methods[method].params);
  assertMatches(params, expected.expect ?? {}, method);
  await play(server, expected.meanwhile ?? [], variables);
  respond(expected.error ? new ResponseError(expected.error.code, expected.error.message) : expected.answer);
}

async function receive(server, step) {
  for (;;) {
    const [method, params] = (await server.notifications.next()).value;
    if (method in methods) validate(params, methods[method].params);
    if (method === step.receive && matches(params, step.expect)) return;
  }
}

function matches(actual, expected) {
  if (expected === null || typeof expected !== "object") return (actual ?? null) === expected;
  if ("$not" in expected) return !matches(actual, expected.$not);
  if ("$contains" in expected) {
    if (typeof actual === "string") return actual.includes(expected.$contains);
    return Array.isArray(actual) && actual.some((item) => matches(item, expected.$contains));
  }
  if (actual === null || typeof actual !== "object" || Array.isArray(actual) !== Array.isArray(expected)) return false;
  if (Array.isArray(expected) && actual.length !== expected.length) return false;
  return Object.entries(expected).every(([key, member]) => matches(actual[key], member));
}

function assertMatches(actual, expected, method) {
  assert(matches(actual, expected), `${method}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
}

function validate(value, name) {
  assert(ajv.validate(`protocol#/$defs/${name}`, value), `${name}: ${ajv.errorsText()}`);
}

for (const file of readdirSync(new URL("../conformance", import.meta.url)).filter((name) => name.endsWith(".json"))) {
  test(file, { timeout: PATIENCE_MS }, async (context) => {
    const { initialize, steps } = read(`conformance/${file}`);
    const folder = mkdtempSync(join(tmpdir(), "jev-conformance-"));
    const server = new Server(folder, initialize);
    context.after(() => server.kill().finally(() => rmSync(folder, { recursive: true })));
    await server.start();
    await play(server, steps, new Map([["$session", randomUUID()]]));
  });
}
