import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const SERVER = [
  process.env.JEV_SERVER ?? fileURLToPath(new URL("../../../.venv/bin/jev-server", import.meta.url)),
];

/** The servers that this process starts inherit these, and never touch the user's own state. */
const root = realpathSync(mkdtempSync(join(tmpdir(), "jev-node-")));
process.env.JEV_STATE_DIR = join(root, "state");
process.env.XDG_CONFIG_HOME = join(root, "config");
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(root, "scratch-"));

/** The real server behind a shell script, which can log its starts or misbehave first. */
export const wrapped = (script, ...words) => ["/bin/sh", "-c", `${script}; exec "$0"`, ...SERVER, ...words];

export function project() {
  const folder = join(scratch(), "project");
  mkdirSync(folder);
  writeFileSync(join(folder, "calc.py"), "x = 1\n");
  return folder;
}
