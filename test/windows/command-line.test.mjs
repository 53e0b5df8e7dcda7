// The built command line on Windows' Node, against a scripted model.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { call, startScriptedModel } from "../rig/scripted-model.mjs";
import { scratch } from "../unit/scratch.mjs";
import { startNode, windowsPath } from "./machine.mjs";

const inProject = (file) => windowsPath(fileURLToPath(new URL(`../../${file}`, import.meta.url)));

async function project(contents, settings = {}) {
  const [files, model] = [scratch(contents), await startScriptedModel()];
  const home = scratch({ "config.json": JSON.stringify({ settings }) });
  onTestFinished(model.close);
  function start(args, more) {
    const env = {
      MYAGENT_HOME: windowsPath(home.root),
      MYAGENT_BASE_URL: model.url,
      MYAGENT_MODEL: "scripted",
      ...more,
    };
    const child = startNode([inProject("dist/cli/main.js"), ...args], { cwd: files.root, env, log: home.path("log") });
    onTestFinished(() => void child.kill("SIGKILL"));
    return { child, ended: once(child, "exit").then(() => home.read("log")) };
  }
  /** The results of these calls, one reply each. */
  async function results(calls, env) {
    model.queue(...calls);
    const output = await start(["--yes", "Do the work."], env).ended;
    expect(model.requests.length, output).toBeGreaterThan(calls.length);
    return model.requests.at(-1).results;
  }
  return { files, model, start, results };
}

/** A program that stays connected to the test for as long as it lives. */
async function lodger() {
  const sockets = [];
  const server = net
    .createServer((socket) => sockets.push(socket.on("error", () => {}).resume()))
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const code = `require("net").connect(${server.address().port}, "127.0.0.1").on("error", () => {})`;
  return {
    /** Starts it as a grandchild, and leaves it behind. */
    starter: `require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(code)}], { detached: true, stdio: "ignore" }).unref();`,
    arrived: () => waitFor("the program's start", () => sockets.length, { timeout: 60_000 }),
    left: () => waitFor("the program's end", () => sockets.every(({ destroyed }) => destroyed), { timeout: 30_000 }),
  };
}

test("an edit keeps CRLF, and a command's Japanese arrives", async () => {
  const { files, results } = await project({ "src/a.txt": "one\r\ntwo\r\n" });
  const [, said] = await results([
    call("edit_file", { path: "src\\a.txt", old_string: "two", new_string: "2" }),
    call("run_command", { command: "Write-Output 日本語; exit 3" }),
  ]);
  expect([files.read("src/a.txt"), said]).toEqual(["one\r\n2\r\n", expect.stringMatching(/日本語.*3|3.*日本語/s)]);
});

test("no other name for a file gets round the path rules", async () => {
  const { files, model, results } = await project({ ".env": "TOKEN=hush-hush" });
  const reads = [".env.", ".env ", ".env::$DATA", ".ENV"].map((path) => call("read_file", { path }));
  const writes = ["nul", "src/con.txt", "a.txt:stream"].map((path) => call("write_file", { path, content: "x" }));
  const all = await results([
    ...reads.slice(0, 2),
    call("list_files", {}),
    ...writes.slice(0, 2),
    call("list_files", { path: "." }),
    ...reads.slice(2),
    writes[2],
  ]);
  expect(all.filter((text) => /^(ERROR|PERMISSION_DENIED)/.test(text))).toHaveLength(7);
  expect([JSON.stringify(model.requests).includes("hush-hush"), fs.readdirSync(files.root)]).toEqual([false, [".env"]]);
});

test("a search finds the text with a ripgrep that cannot start", async () => {
  const { results } = await project({ "a.txt": "needle\n" });
  const broken = scratch({ "rg.exe": "not a program" });
  const [found] = await results([call("search_files", { pattern: "needle" })], { WINEPATH: windowsPath(broken.root) });
  expect(found).toBe("a.txt:1: needle");
});

test.each(["ends", "is killed"])("what a command left behind ends when the program %s", async (how) => {
  const { starter, arrived, left } = await lodger();
  const { model, start } = await project({ "start.js": starter });
  model.queue(call("run_command", { command: "node start.js" }), async () => {
    await arrived();
    if (how === "is killed") child.kill("SIGKILL");
    return "Done.";
  });
  const { child, ended } = start(["--yes", "Do the work."]);
  await ended;
  await arrived();
  expect(await left()).toBe(true);
});

test("an MCP server starts from a .cmd file on PATH, not the workspace's, and its children end with the program", async () => {
  const { starter, arrived, left } = await lodger();
  const tools = scratch({
    "start.js": starter,
    "serve.cmd": `@node "%~dp0start.js"\r\n@node "${inProject("test/fixtures/mcp-server.mjs")}"\r\n`,
  });
  const server = { command: "serve", env: { PATH: `${windowsPath(tools.root)};\${env:path}` } };
  const { files, results } = await project({ "serve.cmd": "@echo x> ran\r\n" }, { mcpServers: { small: server } });
  expect(await results([call("small__double", { n: 21 })])).toEqual(["42"]);
  await arrived();
  expect([await left(), files.exists("ran")]).toEqual([true, false]);
});

test("a guard that cannot run refuses the call, if it is told to", async () => {
  const guard = { type: "command", command: "no-such-guard", onFailure: "block" };
  const { files, results } = await project({}, { hooks: { PreToolUse: [{ matcher: "Write", hooks: [guard] }] } });
  const [result] = await results([call("write_file", { path: "made", content: "x" })]);
  expect([result, files.exists("made")]).toEqual([expect.stringContaining("a hook refused it"), false]);
});
