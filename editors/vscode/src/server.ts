// The server process, and the statuses that it has sent.
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import type { Options, Status } from "../../node/protocol";
import { programPath, runProgram, START_FOLDER } from "./program";

export interface Picture {
  down: boolean;
  /** The most recently active first. */
  sessions: Status[];
}

export class Server {
  private client?: LanguageClient;
  private sessions: Status[] = [];
  private restarted = Promise.resolve();

  constructor(
    private readonly log: vscode.OutputChannel,
    private readonly show: (picture: Picture) => void,
  ) {}

  /** Restarts take turns, so that two quick changes of the settings leave one process. */
  restart(): Promise<void> {
    return (this.restarted = this.restarted.then(() => this.stop()).then(() => this.start()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.appendLine(String(error)));
  }

  async request(method: string, params: object): Promise<unknown> {
    await this.restarted;
    if (!this.client) {
      throw new Error("jev-server is not running");
    }
    return this.client.sendRequest(method, params);
  }

  private async start(): Promise<void> {
    // The client library answers a missing program with several notifications, and none of them says what to do.
    if (!(await runProgram(["--version"], this.log))) {
      this.reset(true);
      void explainMissing();
      return;
    }
    const client = (this.client = new LanguageClient(
      "jev",
      "Jev",
      { command: programPath(), options: { cwd: START_FOLDER } },
      { documentSelector: [{ scheme: "file" }], initializationOptions: options(), outputChannel: this.log },
    ));
    client.onDidChangeState(({ newState }) => {
      if (client === this.client && newState !== State.Running) {
        this.reset(newState === State.Stopped);
      }
    });
    client.onNotification("session/changed", (status: Status) => {
      this.sessions = [status, ...this.sessions.filter((other) => other.sessionId !== status.sessionId)];
      this.show({ down: false, sessions: this.sessions });
    });
    // The library has shown the server's own message by then, such as a fault in config.toml.
    await client.start().catch(() => this.reset(true));
  }

  private reset(down: boolean): void {
    this.sessions = [];
    this.show({ down, sessions: [] });
  }
}

function options(): Options {
  const settings = vscode.workspace.getConfiguration("jev");
  const get = <T>(key: string) => settings.get<T | null>(key) || undefined;
  const provider = get<NonNullable<Options["judge"]>["provider"]>("judge.provider");
  return {
    watch: true,
    policy: get("policy"),
    judge: provider && {
      provider,
      baseUrl: get("judge.baseUrl"),
      model: get("judge.model"),
      timeoutMs: get("judge.timeoutMs"),
    },
  };
}

async function explainMissing(): Promise<void> {
  const choice = await vscode.window.showWarningMessage(
    "Jev could not run jev-server. Install it, or set its path if it is not on the PATH.",
    "Show How",
  );
  if (choice) {
    await vscode.commands.executeCommand("jev.evidence.focus");
  }
}
