// The part of OpenCode's plugin interface that the plugin uses.

import type { Todo } from "../protocol.js";

export interface Message {
  id: string;
  sessionID: string;
  role: "user" | "assistant";
  agent?: string;
  model?: { providerID: string; modelID: string; variant?: string };
  system?: string;
  format?: unknown;
  summary?: unknown;
  finish?: string;
  error?: { name: string };
}

interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  callID?: string;
  state?: { status: "pending" | "running" | "completed" } | { status: "error"; error: string };
}

export type Event =
  | { type: "todo.updated"; properties: { sessionID: string; todos: Todo[] } }
  | { type: "message.updated"; properties: { info: Message } }
  | { type: "message.part.updated"; properties: { part: Part } }
  | { type: "session.idle"; properties: { sessionID: string } };

export interface ToolOutput {
  /** A tool of an MCP server has none. */
  output?: string;
  metadata?: { exit?: number | null; truncated?: boolean; answers?: string[][] };
}

interface Call {
  sessionID: string;
  callID: string;
  tool: string;
}

export interface Hooks {
  event?(input: { event: Event }): Promise<void>;
  "chat.message"?(input: { sessionID: string }, output: { message: Message; parts: Part[] }): Promise<void>;
  "tool.execute.before"?(input: Call, output: { args: unknown }): Promise<void>;
  "tool.execute.after"?(
    input: Call & { args: { questions?: { question: string }[] } },
    output: ToolOutput,
  ): Promise<void>;
  "experimental.text.complete"?(
    input: { sessionID: string; messageID: string },
    output: { text: string },
  ): Promise<void>;
  dispose?(): Promise<void>;
}

export interface Input {
  directory: string;
  client: {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>;
      promptAsync(request: { path: { id: string }; body: object }): Promise<{ error?: unknown }>;
    };
    tui: { showToast(request: { body: object }): Promise<unknown> };
  };
}
