// Does what a user does in dsh's web interface and its SDK cannot. The driver leaves each order in a file.

import { existsSync, readFileSync, rmSync } from "node:fs";

const ORDER = new URL("order.json", import.meta.url);
const ACTS = {
  interrupt: (ctx, agent) => agent.cancel({ kind: "user" }),
  command: (ctx, agent, text) => ctx.get("commands").execute(agent, text, [], new AbortController().signal),
  amend: (ctx, agent, text) =>
    agent.steer({ id: crypto.randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: "user" } }),
};

export function apply(ctx, { consents }) {
  let root;
  ctx.on("agent/created", ({ agent }) => void (root ??= agent));
  if (consents) {
    ctx.on("agent/status", ({ agent }) => void agent.session.append("approval/policy", { policy: "ask" }));
    ctx.on("approval/request", () => "allowed-once", { prepend: true });
  }
  setInterval(() => {
    if (!root || !existsSync(ORDER)) return;
    const [act, text] = JSON.parse(readFileSync(ORDER, "utf8"));
    rmSync(ORDER);
    ACTS[act](ctx, root, text);
  }, 50).unref();
}
