// The view of each session's contract and evidence. Labels and tooltips are plain strings, so no text becomes markup.
import * as vscode from "vscode";
import type { Obligation, Requirement, RunStatus, Status } from "../../node/protocol";
import { iconOf, MARKS, STATES } from "./looks";

interface Row extends vscode.TreeItem {
  children?: Row[];
}

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

const OBLIGATIONS: Record<Obligation["kind"], string> = {
  check: "Declared check",
  criterion: "Criterion",
  change: "A change to the workspace",
  targeted: "A run of the changed code",
  full: "A full test run",
  diff: "Review of the diff",
  independent: "Independent review",
  security: "Security review",
  signoff: "Sign-off",
};

export class EvidenceTree implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private rows: Row[] = [];

  show(sessions: Status[]): void {
    this.rows = sessions.map(sessionRow);
    this.changed.fire();
  }

  getChildren(parent?: Row): Row[] {
    return parent ? (parent.children ?? []) : this.rows;
  }

  getTreeItem(row: Row): Row {
    return row;
  }
}

function sessionRow(status: Status, index: number): Row {
  const sections: Record<string, Row[]> = {
    Requirements: status.requirements.map((item) => row(item.text, item.status, noteOn(item))),
    Constraints: status.constraints.map((quote) => row(quote, "constraint")),
    // A criterion is among the requirements already.
    "Required evidence": status.obligations.filter((item) => item.kind !== "criterion").map(obligationRow),
    Runs: status.runs.map(runRow),
    "Unproven changes": status.unproven.map((path) => {
      const strength = status.files?.find((file) => file.path === path)?.strength;
      return { ...fileRow(path), description: strength ? `only ${strength}` : true };
    }),
    "Weakened tests": status.weakened.map((test) => ({
      ...row(test.test ?? test.message, "warning", vscode.workspace.asRelativePath(test.path)),
      tooltip: test.message,
      command: fileRow(test.path).command,
    })),
  };
  const headings = Object.entries(sections)
    .filter(([, children]) => children.length > 0)
    .map(([label, children]) => ({ id: `${label}:${status.sessionId}`, label, children, collapsibleState: Expanded }));
  const receipt = status.receipt ? [row(status.receipt, "receipt")] : [];
  const children = [...receipt, ...(status.notice ? [row(status.notice, "warning")] : []), ...headings];
  const look = STATES[status.state];
  return {
    id: `session:${status.sessionId}`,
    label: status.state[0].toUpperCase() + status.state.slice(1),
    description: `session ${status.sessionId}`,
    tooltip: `${look.meaning}\nVerdict: ${status.verdict}\nSteers for this request: ${status.supplementsUsed}`,
    iconPath: iconOf(look),
    collapsibleState: children.length === 0 ? None : index === 0 ? Expanded : Collapsed,
    children,
  };
}

function noteOn(item: Requirement): string | undefined {
  return item.source === "todo" ? "todo" : item.source === "plan" && !item.required ? "optional" : undefined;
}

function obligationRow(item: Obligation): Row {
  const label = (item.kind === "check" && item.command) || OBLIGATIONS[item.kind];
  const notes = [item.reason ?? item.status, item.level === "advisory" && "advisory"];
  return { ...row(label, item.status, notes.filter(Boolean).join(", ")), tooltip: item.message };
}

function runRow(run: RunStatus): Row {
  const counts = [run.failed && `${run.failed} failed`, run.passed && `${run.passed} passed`].filter(Boolean);
  const result = (counts.join(", ") || run.outcome) + (run.fresh ? "" : ", stale");
  const children = run.failing?.map((test) => row(test, "failed"));
  return {
    ...row(run.command, run.outcome === "passed" && !run.fresh ? "stale" : run.outcome, result),
    children,
    collapsibleState: children?.length ? Expanded : undefined,
  };
}

function fileRow(path: string): Row {
  const resourceUri = vscode.Uri.file(path);
  return {
    resourceUri,
    description: true,
    iconPath: vscode.ThemeIcon.File,
    command: { command: "vscode.open", title: "Open", arguments: [resourceUri] },
  };
}

function row(text: string, mark: keyof typeof MARKS, description?: string): Row {
  return { label: text.replace(/\s+/g, " "), tooltip: text, description, iconPath: iconOf(MARKS[mark]) };
}
