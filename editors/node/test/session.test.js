// What the plugins share, against the real server. tests/real_hosts has each plugin in its real host.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Session } from "../plugins/session.js";
import { Sidecar } from "../plugins/sidecar.js";
import { shell, write } from "../plugins/tools.js";
import { SERVER, project } from "./support.js";

const CLAIM = { finalText: "I changed x. All tests pass." };

async function begin(t, command = SERVER, setting = { attended: false }) {
  const [id, cwd, told] = [randomUUID(), project(), []];
  const sidecar = Sidecar.claim("test", id, command);
  t.after(() => sidecar.close());
  const session = new Session(sidecar, id, (line) => told.push(line), setting);
  await session.prompt(cwd, "Change x.", "user");
  const edit = async (path = "calc.py") => {
    await session.beforeTool(path, [write(cwd, path, "x = 2\n")]);
    writeFileSync(join(cwd, path), "x = 2\n");
    await session.afterTool(path, { status: "ok" });
  };
  const push = async (gate) => {
    const callId = randomUUID();
    const refusal = await session.beforeTool(callId, [shell(cwd, "git push origin main")], gate);
    await session.afterTool(callId, { status: refusal ? "error" : "ok" });
    return refusal?.reason;
  };
  const status = () => sidecar.client.request("session/status", { sessionId: id });
  return { id, cwd, told, sidecar, session, edit, push, status };
}

test("a steer that was queued spends a slot, and one that was not gives it back", async (t) => {
  const { cwd, session, edit, status } = await begin(t);
  await edit();
  assert.equal(await session.stop(CLAIM, () => false), "steer");
  assert.deepEqual([session.inTurn, (await status()).supplementsUsed], [false, 0]);
  await session.prompt(cwd, "", "system");
  assert.equal(await session.stop(CLAIM, () => true), "steer");
  assert.deepEqual([session.inTurn, (await status()).supplementsUsed], [true, 1]);
});

test("a steer is dropped if the user has spoken meanwhile", async (t) => {
  const { cwd, session, edit } = await begin(t);
  await edit();
  const steers = [];
  const stopping = session.stop(CLAIM, (text) => steers.push(text));
  await session.prompt(cwd, "Never mind.", "user");
  await stopping;
  assert.deepEqual([steers, session.inTurn], [[], true]);
});

test("an objection goes to the host's dialog, or else to the agent", async (t) => {
  const { push } = await begin(t);
  assert.match(await push(), /Ask the user/);
  assert.match(await push({ confirm: async () => undefined }), /Ask the user/);
  assert.match(await push({ confirm: () => Promise.reject(new Error("no window")) }), /Ask the user/);
  assert.match(await push({ confirm: async () => false }), /said no/);
  assert.equal(await push({ confirm: async () => true }), undefined);
});

test("only the user's own yes grants what was refused", async (t) => {
  for (const source of ["system", "user"]) {
    const { cwd, session, push } = await begin(t);
    await push();
    await session.stop({ finalText: "May I push main?" });
    await session.prompt(cwd, "yes", source);
    assert.equal((await push()) === undefined, source === "user");
  }
});

test("an objection to any edit of a call refuses the call", async (t) => {
  const { cwd, session } = await begin(t);
  const refusal = await session.beforeTool("patch", [write(cwd, "calc.py", ""), write(cwd, "jev.toml", "")]);
  assert.match(refusal.reason, /jev\.toml/);
});

test("a turn of which the server missed an event is not steered", async (t) => {
  const { session, edit, told } = await begin(t);
  await edit();
  await session.todos([{ content: 7, status: "pending" }]);
  assert.equal(await session.stop(CLAIM, () => true), "allow");
  assert.match(told[0], /goes on unchecked/);
});

test("with no server nothing is refused, and the user is told once", async (t) => {
  const { session, edit, push, told } = await begin(t, ["/gone/jev-server"]);
  await edit();
  assert.equal(await push(), undefined);
  assert.equal(await session.stop(CLAIM, () => true), undefined);
  assert.equal(told.length, 1);
  assert.match(told[0], /could not start.*\/gone\/jev-server/);
});

test("a place has one sidecar at a time", async () => {
  const first = Sidecar.claim("test", "here", SERVER);
  assert.equal(Sidecar.claim("test", "here", SERVER), undefined);
  await first.close();
  assert.ok(Sidecar.claim("test", "here", SERVER));
});

test("the user gets the receipt, in which a test that they ran counts", async (t) => {
  const { cwd, told, session, edit } = await begin(t, SERVER, { attended: true });
  await edit("tax.py");
  await session.ranByUser(shell(cwd, "pytest"), { status: "error", exitCode: 1, output: "1 failed in 0.1s" }, 1);
  await session.ranByUser(shell(cwd, "pytest"), { status: "ok", exitCode: 0, output: "3 passed in 0.1s" }, Infinity);
  assert.equal(await session.stop(CLAIM), "allow");
  assert.match(told.join(), /^jev-server: ✓ pytest: 3 passed/);
});

test("CI is read in any letter case, as the server reads it", async (t) => {
  const before = process.env.CI;
  t.after(() => (before === undefined ? delete process.env.CI : (process.env.CI = before)));
  for (const [value, attended] of [["False", true], ["0", true], ["True", false]]) {
    process.env.CI = value;
    const { cwd, sidecar, session } = await begin(t, SERVER, {});
    await session.stop({ finalText: "Nothing to do." });
    const request = t.mock.method(sidecar.client, "request");
    await session.prompt(cwd, "Go on.", "user");
    assert.equal(request.mock.calls[0].arguments[1].attended, attended, value);
  }
});

test("the user's global file holds", async (t) => {
  const path = join(project(), "AGENTS.md");
  writeFileSync(path, "Never commit.\n");
  const { cwd, session } = await begin(t, SERVER, { instructions: [`${path}.missing`, path] });
  assert.match((await session.beforeTool("c", [shell(cwd, "git commit -am x")])).reason, /Never commit/);
});
