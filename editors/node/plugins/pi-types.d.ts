// The part of pi's extension interface that the plugin uses.

type Content = { type: string; text?: string }[];

interface Message {
  role: string;
  content: string | Content;
  stopReason?: string;
}

/** A stored message. One with the role `bashExecution` has the other fields. */
interface Entry {
  role: string;
  timestamp: number;
  command?: string;
  output?: string;
  exitCode?: number;
  truncated?: boolean;
}

interface Call {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

export interface Events {
  session_start: object;
  session_shutdown: object;
  input: { text: string; source: "interactive" | "rpc" | "extension" };
  before_agent_start: { prompt: string };
  agent_start: object;
  agent_end: { messages: Message[] };
  message_start: { message: Message };
  tool_call: Call;
  tool_result: Call & { content: Content; isError: boolean; details?: { truncation?: { truncated: boolean } } };
  tool_execution_end: { toolCallId: string };
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  signal?: AbortSignal;
  ui: {
    notify(message: string, level: "info" | "warning"): void;
    confirm(title: string, message: string, options: { signal: AbortSignal }): Promise<boolean>;
  };
  sessionManager: {
    getSessionId(): string;
    getHeader(): { parentSession?: string } | null;
    getBranch(): { message?: Entry }[];
  };
  model: unknown;
  modelRegistry: { getApiKeyAndHeaders(model: unknown): Promise<{ apiKey?: string; headers?: object }> };
  isIdle(): boolean;
  hasPendingMessages(): boolean;
}

export interface Library {
  complete(
    model: unknown,
    context: { systemPrompt: string; messages: object[] },
    options: object,
  ): Promise<{ content: Content; errorMessage?: string; usage: { input: number; output: number } }>;
}

export interface Api {
  on<E extends keyof Events>(name: E, handler: (event: Events[E], context: Context) => unknown): void;
  sendMessage(message: { customType: string; content: string; display: boolean }, options: { triggerTurn: true }): void;
}
