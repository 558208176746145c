// The part of DeepSeek Harness's plugin interface that the plugin uses.

import type { Todo } from "../protocol.js";

type Content = { type: string; text?: string }[];
type Stream = { truncated: boolean };
type GoalRef = { id: string; revision: number };

export interface Message {
  id: string;
  role: "user";
  content: Content;
  source: { kind: string; round?: number; senderSessionId?: string };
}

/** What dsh calls a session: the log of one agent. */
export interface Log {
  header: { id: string; cwd: string; origin?: string; parentSession?: string };
  append(type: string, data: object): void;
}

export type LogEvent =
  | { type: "assistant/message"; data: { message: { content: Content } } }
  | { type: "todo/write"; data: { todos: Todo[] } }
  | { type: "command/run"; data: { name: string; args?: string } }
  | { type: "turn/end"; data: { reason: { kind: string } } };

export interface Agent {
  session: Log;
  inbox: { nextStep: Message[]; nextTurn: Message[] };
  steer(message: Message): void;
}

export interface Call {
  callId: string;
  name: string;
  arguments: { plan?: string; questions?: { id: string; question: string }[] };
  agent?: Agent;
  signal: AbortSignal;
}

export interface ToolResult {
  isError: boolean;
  error?: { message: string };
  content: Content;
  value?: { approved?: boolean; answers?: { id: string; selected: string[]; custom?: string }[] } & (
    | { kind: "foreground"; exitCode: number | null; stdout: Stream; stderr: Stream }
    | { kind: "background" | "promoted"; jobId: string }
    | { kind: "activation"; subagentId: string }
    | { kind?: undefined }
  );
}

export interface Job {
  id: string;
  owner?: string;
  status: "running" | "stopping" | "completed" | "killed" | "failed";
  detail?: string;
}

export interface Jobs {
  events: { subscribe(filter: { owners: "all" }, listener: (event: { type: string; job: Job }) => void): void };
  list(owner: string): Job[];
  readAt(id: string, from: number, owner?: string): { chunks: { text: string }[]; lossy: boolean };
}

/** A profile may lack any of these. */
interface Services {
  jobs: Jobs;
  workingDirectory: { get(log: Log): string };
  goals: {
    get(agent: Agent): (GoalRef & { objective: string; phase: string; activation: "armed" | "disarmed" }) | undefined;
    pause(agent: Agent, goal: GoalRef): void;
  };
  approval: {
    effectivePolicy(log: Log): "ask" | "never";
    request(request: object): Promise<"allowed-once" | "rejected" | "cancelled" | "unavailable">;
  };
}

type Step = { kind: "enter"; messages: Message[] } | { kind: "reject" };
type Gate = { kind: "allow" | "ask" | "deny" | "cancel"; reason?: string };
type Acceptance = { additionalContexts?: Message[] };

interface Events {
  "session/event"(log: Log, event: LogEvent): void;
  "goal/changed"(event: { agent: Agent }): void;
  "agent/disposed"(event: { agent: Agent }): void;
  "agent/pre-step"(event: { agent: Agent; messages: Message[] }, next: () => Promise<Step>): Promise<Step>;
  "agent/turn-stopping"(event: { agent: Agent; signal: AbortSignal }): Promise<void>;
  "tools/pre-execute"(call: Call, next: () => Promise<Gate>): Promise<Gate>;
  "tools/post-execute"(call: Call, result: ToolResult, next: () => Promise<Acceptance>): Promise<Acceptance>;
}

export interface Context {
  on<E extends keyof Events>(name: E, listener: Events[E], options?: { prepend: boolean }): void;
  get<S extends keyof Services>(name: S): Services[S] | undefined;
  inject<S extends keyof Services>(names: S[], use: (services: Pick<Services, S>) => void): void;
  effect(start: () => () => unknown): void;
}
