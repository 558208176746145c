import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client, ResponseError, ServerGone, ServerTimeout } from "../client.js";
import { FrameReader, frame } from "../framing.js";
import { SERVER, scratch, wrapped } from "./support.js";

const turn = (sessionId) => ({ sessionId, cwd: "/project", prompt: "修复 add 🙂", workspace: "events" });
const lines = (path) => readFileSync(path, "utf8").trim().split("\n");
const node = (...words) => execFileSync(process.execPath, words, { encoding: "utf8", timeout: 60_000 });

function connect(t, settings) {
  const client = new Client({ name: "test", command: SERVER, ...settings });
  t.after(() => client.close());
  return client;
}

test("protocol.d.ts is current: run `npm run generate`", () => {
  const generated = node(fileURLToPath(new URL("../generate.js", import.meta.url)));
  assert.equal(readFileSync(new URL("../protocol.d.ts", import.meta.url), "utf8"), generated);
});

test("frames are read wherever the bytes are split", () => {
  const messages = [{ id: 1, result: "修复 🙂\r\n\r\n" }, { id: 2 }];
  const bytes = Buffer.from(messages.map(frame).join(""));
  for (let at = 0; at <= bytes.length; at++) {
    const reader = new FrameReader();
    const read = [...reader.feed(bytes.subarray(0, at)), ...reader.feed(bytes.subarray(at))];
    assert.deepEqual(
      read,
      messages.map((message) => ({ jsonrpc: "2.0", ...message })),
    );
  }
});

test("requests that are not awaited keep their order, and a refused one harms no other", async (t) => {
  const client = connect(t);
  const sessionId = "order";
  void client.request("turn/started", turn(sessionId));
  void client.request("todo/updated", { sessionId, items: [{ content: "修复", status: "pending" }] });
  await assert.rejects(client.request("turn/amended", { sessionId }), ResponseError);
  const { requirements } = await client.request("session/status", { sessionId });
  assert.deepEqual(
    requirements.map(({ text }) => text),
    ["修复"],
  );
});

test("the server's own requests reach their handler", async (t) => {
  const client = connect(t, {
    options: { judge: { provider: "client" } },
    handlers: { "judge/assess": () => ({ label: "omission", reference: "overall" }) },
  });
  const sessionId = "judge";
  const items = ["Explain add", "Explain double"].map((content) => ({ content, status: "completed" }));
  await client.request("turn/started", turn(sessionId));
  await client.request("todo/updated", { sessionId, items });
  const reply = await client.request("stop/reached", { sessionId, stopId: "1", finalText: "It adds." });
  assert.deepEqual([reply.assessment, reply.action], ["omission", "steer"]);
});

test("a killed server is started again, and still has the session", async (t) => {
  const log = join(scratch(), "pids");
  const client = connect(t, { command: wrapped('echo $$ >> "$1"', log) });
  await client.request("turn/started", turn("crash"));
  process.kill(Number(lines(log)[0]), "SIGKILL");
  assert.equal((await client.request("session/status", { sessionId: "crash" })).cwd, "/project");
  assert.equal(lines(log).length, 2);
});

const FAULTS = [
  ["exits", "echo no module >&2; exit 3", ServerGone, /exit code 3: no module/, 2],
  ["prints junk", "printf 'hello\\r\\n\\r\\n'; exec sleep 60", ServerGone, /not JSON-RPC/, 2],
  ["hangs", "exec sleep 60", ServerTimeout, /did not answer initialize/, 1],
];

for (const [fault, script, kind, message, starts] of FAULTS) {
  test(`a server that ${fault} fails the request, and is then left to rest`, async (t) => {
    const log = join(scratch(), "starts");
    const client = connect(t, { command: wrapped(`echo x >> "$1"; ${script}`, log), timeoutMs: 1000 });
    for (const _ of [1, 2, 3]) {
      await assert.rejects(
        client.request("turn/started", turn("fault")),
        (error) => error instanceof kind && message.test(error.message),
      );
    }
    assert.equal(lines(log).length, starts);
  });
}

test("after its rest the server is tried again", async (t) => {
  const log = join(scratch(), "starts");
  const client = connect(t, {
    command: wrapped('echo x >> "$1"; [ $(wc -l < "$1") -gt 2 ] || exit 1', log),
    restMs: 0,
  });
  await assert.rejects(client.request("turn/started", turn("rest")), ServerGone);
  await client.request("turn/started", turn("rest"));
});

test("settings that the server refuses are named", async (t) => {
  const client = connect(t, { options: { policy: "lax" } });
  await assert.rejects(client.request("turn/started", turn("refused")), /refused to start: .*policy/);
});

test("a client that is never closed waits for its reply, and does not keep the process alive", () => {
  const script = `
    import { Client } from ${JSON.stringify(new URL("../client.js", import.meta.url))};
    new Client({ name: "test", command: ${JSON.stringify(SERVER)} })
      .request("turn/started", ${JSON.stringify(turn("exit"))})
      .then(() => console.log("answered"));`;
  assert.equal(node("--input-type=module", "--eval", script), "answered\n");
});
