const vscode = require("vscode");

exports.activate = () =>
  vscode.commands.registerCommand("agent.turn", async () => {
    const jev = vscode.extensions.getExtension("jev-server.jev").exports;
    const send = (method, params) => jev.request(method, { sessionId: "inside", ...params });
    const cwd = vscode.workspace.workspaceFolders[0].uri.fsPath;
    await send("turn/started", { cwd, prompt: "Explain the cart, then list its faults." });
    const items = ["Explain the cart", "List its faults"].map((content) => ({ content, status: "completed" }));
    await send("todo/updated", { items });
    const { action } = await send("stop/reached", { stopId: "1", finalText: "It sums prices. It has no faults." });
    vscode.window.showInformationMessage(`The stop was answered: ${action}`);
  });
