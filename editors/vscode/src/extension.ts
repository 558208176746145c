import * as vscode from "vscode";
import { installHooks } from "./hooks";
import { Server } from "./server";
import { StatusItem } from "./statusItem";
import { EvidenceTree } from "./tree";

/** What other extensions get, so that an agent inside VS Code can be supervised by the same server. */
export interface Api {
  /** Sends one of the protocol's requests. When a judge fails, the user is offered Retry / Cancel. */
  request(method: string, params: object): Promise<unknown>;
}

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<Api> {
  const log = vscode.window.createOutputChannel("Jev");
  const item = new StatusItem();
  const tree = new EvidenceTree();
  const running = (server = new Server(log, ({ down, sessions }) => {
    item.show(sessions[0], down);
    tree.show(sessions);
    void vscode.commands.executeCommand("setContext", "jev.down", down);
  }));
  context.subscriptions.push(
    log,
    item,
    vscode.window.registerTreeDataProvider("jev.evidence", tree),
    vscode.commands.registerCommand("jev.restart", () => running.restart()),
    vscode.commands.registerCommand("jev.showLog", () => log.show()),
    vscode.commands.registerCommand("jev.installHooks", () => installHooks(log)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => running.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("jev") && running.restart()),
  );
  await running.restart();
  return { request: (method, params) => running.request(method, params) };
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
