import * as vscode from "vscode";
import type { Status } from "../../node/protocol";
import { STATES } from "./looks";

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("state", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Jev";
    this.item.command = "jev.evidence.focus";
  }

  show(status: Status | undefined, down: boolean): void {
    const state = status?.state ?? "idle";
    const { icon, meaning, background } = STATES[state];
    this.item.text = down ? "$(debug-disconnect) Jev: no server" : `$(${icon}) Jev: ${state}`;
    // A plain string, not Markdown: a notice may quote the user or the agent.
    const lines = [meaning, status?.receipt, status?.notice].filter(Boolean);
    this.item.tooltip = down ? "jev-server is not running." : lines.join("\n");
    this.item.backgroundColor = background ? new vscode.ThemeColor(background) : undefined;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
