// Starts code-server and a browser, opens the file, and prints what VS Code shows, as lines of JSON, until it is stopped.
// Each line on stdin is an action. Run it in a network namespace of its own: code-server asks for no password.
const { spawn } = require("node:child_process");
const { createServer } = require("node:http");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");
const { chromium } = require("playwright-core");

const [browserPath, extensions, file] = process.argv.slice(2);
const ADDRESS = "127.0.0.1:8080";

async function startCodeServer() {
  const flags = ["--auth=none", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const places = [`--bind-addr=${ADDRESS}`, `--extensions-dir=${extensions}`];
  const server = spawn("code-server", [...places, ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  await new Promise((resolve, reject) => {
    server.stdout.on("data", (text) => String(text).includes("HTTP server listening") && resolve());
    server.on("exit", () => reject(new Error("code-server ended")));
  });
}

function readPage() {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent.trim());
  const lineOf = ({ parentElement: line }) => Math.round(line.offsetTop / line.offsetHeight) + 1;
  return {
    state: texts('[id="jev-server.jev.state"]').join().toLowerCase(),
    marked: [...document.querySelectorAll(".squiggly-info, .squiggly-warning")].map(lineOf),
    view: texts(".sidebar .monaco-list-row, .sidebar .welcome-view-content").join("\n"),
    notices: texts(".notification-toast .monaco-list-row").join("\n"),
  };
}

async function main() {
  let judgeCalls = 0;
  createServer((_, response) => {
    judgeCalls += 1;
    response.writeHead(401).end();
  }).listen(8081, "127.0.0.1");

  await startCodeServer();
  const browser = await chromium.launch({ executablePath: browserPath });
  const page = await browser.newPage({ viewport: { width: 1180, height: 660 } });
  const payload = JSON.stringify([["openFile", `vscode-remote://${ADDRESS}${process.cwd()}/${file}`]]);
  await page.goto(`http://${ADDRESS}/?${new URLSearchParams({ folder: process.cwd(), payload })}`);
  await page.click('[id="jev-server.jev.state"]', { timeout: 120_000 });

  const actions = {
    click: (text) => page.getByText(text, { exact: true }).first().click(),
    screenshot: (path) => sleep(1500).then(() => page.screenshot({ path })),
    command: async (title) => {
      await page.keyboard.press("F1");
      await page.fill(".quick-input-box input", `>${title}`);
      await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
    },
  };
  let done = 0;
  void (async () => {
    for await (const line of createInterface({ input: process.stdin })) {
      const [name, argument] = JSON.parse(line);
      await actions[name](argument);
      done += 1;
    }
  })();
  for (;;) {
    console.log(JSON.stringify({ ...(await page.evaluate(readPage)), done, judgeCalls }));
    await sleep(200);
  }
}

void main();
