import * as vscode from "vscode";
import { runProgram } from "./program";

const HOSTS = [
  { label: "Claude Code", description: "claude" },
  { label: "Codex", description: "codex" },
  { label: "Gemini CLI", description: "gemini" },
  { label: "Copilot CLI", description: "copilot" },
  { label: "DeepSeek Harness", description: "dsh" },
  { label: "OpenCode", description: "opencode" },
  { label: "pi", description: "pi" },
];

export async function installHooks(log: vscode.OutputChannel): Promise<void> {
  const host = await vscode.window.showQuickPick(HOSTS, {
    placeHolder: "Which agent? This adds hooks to its user settings; jev-server uninstall takes them out.",
  });
  if (!host) {
    return;
  }
  const installed = await runProgram(["install", host.description], log);
  log.show(true);
  if (installed) {
    void vscode.window.showInformationMessage(`The hooks for ${host.label} are installed. The log has the next step.`);
  } else {
    void vscode.window.showErrorMessage(`The hooks for ${host.label} were not installed. The log says why.`);
  }
}
