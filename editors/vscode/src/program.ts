// The jev-server program: where it is, and how one of its commands is run.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import * as vscode from "vscode";

/** Never the workspace, where a relative path (on Windows, a bare name too) could find a repository's own file. */
export const START_FOLDER = homedir();

export function programPath(): string {
  const path = vscode.workspace.getConfiguration("jev").get<string>("server.path")?.trim() || "jev-server";
  return path.replace(/^~(?=[/\\])/, () => homedir());
}

/** Runs a command with no shell, and tells whether it succeeded. Its output goes to the log. */
export function runProgram(words: string[], log: vscode.OutputChannel): Promise<boolean> {
  const path = programPath();
  log.appendLine(`> ${[path, ...words].join(" ")}`);
  return new Promise((resolve) => {
    execFile(path, words, { cwd: START_FOLDER, timeout: 60_000 }, (error, stdout, stderr) => {
      log.append(stdout + stderr);
      if (error && !stderr) {
        log.appendLine(error.code === "ENOENT" ? `${path} was not found.` : error.message);
      }
      resolve(!error);
    });
  });
}
