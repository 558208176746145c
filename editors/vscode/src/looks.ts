// How each state is shown, one row each.
import * as vscode from "vscode";
import type { Status } from "../../node/protocol";

interface Look {
  icon: string;
  color?: string;
}

const GOOD = { icon: "pass", color: "testing.iconPassed" };
const BAD = { icon: "error", color: "testing.iconFailed" };
const STALE = { icon: "history", color: "list.warningForeground" };
const OPEN = { icon: "circle-large-outline" };

export const STATES: Record<Status["state"], Look & { meaning: string; background?: string }> = {
  idle: { icon: "verified", meaning: "There is nothing to prove." },
  proven: { ...GOOD, meaning: "A passing run covers the code as it is now." },
  unverified: { ...OPEN, meaning: "No passing run covers the changed code yet." },
  stale: { ...STALE, meaning: "The code changed after the latest pass." },
  failing: { ...BAD, meaning: "The latest run failed.", background: "statusBarItem.errorBackground" },
  paused: { icon: "debug-pause", meaning: "The goal waits for you.", background: "statusBarItem.warningBackground" },
};

export const MARKS = {
  satisfied: GOOD,
  passed: GOOD,
  failed: BAD,
  stale: STALE,
  pending: OPEN,
  suppressed: { icon: "circle-slash" },
  inconclusive: { icon: "question" },
  warning: { icon: "warning", color: "list.warningForeground" },
  receipt: { icon: "note" },
  constraint: { icon: "lock" },
} satisfies Record<string, Look>;

export function iconOf({ icon, color }: Look): vscode.ThemeIcon {
  return new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined);
}
