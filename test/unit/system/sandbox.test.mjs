// The real bubblewrap. Every command touches only this test's own folders and servers, so none does harm if it gets out.
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../../scripts/lib/programs.mjs";
import { parseSettings } from "../../../src/core/settings/settings";
import { Sandbox } from "../../../src/system/sandbox/sandbox";
import { seatbeltArgs } from "../../../src/system/sandbox/seatbelt";
import { Commands } from "../../../src/system/shell/commands";
import { OutputFiles } from "../../../src/system/store/outputs";
import { canConfine } from "../../rig/sandbox.mjs";
import { call } from "../../rig/scripted-model.mjs";
import { message, openHost, revertLast } from "../agent-rig.mjs";
import { scratch } from "../scratch.mjs";

vi.setConfig({ testTimeout: 120_000 });
afterEach(() => vi.unstubAllEnvs());

const isLinux = process.platform === "linux";

/** The workspace is `w`, and the home folder is `home` unless the real one is wanted for its toolchains. */
async function confined(contents = {}, { links, realHome, ...settings } = {}) {
  const files = scratch({ "w/a.txt": "A\n", "home/notes.txt": "plain\n", "own/chat": "hush-chat", ...contents }, links);
  if (!realHome) vi.stubEnv("HOME", files.path("home"));
  const [sandbox, commands, folders] = [
    new Sandbox([files.path("own")], files.path("own/cache")),
    new Commands(),
    files.open("w"),
  ];
  onTestFinished(() => [commands, sandbox].forEach((each) => void each.dispose()));
  const over = new AbortController();
  const confine = await sandbox.forTask(folders, parseSettings(settings), over.signal);
  expect(confine).toBeTypeOf("object");
  const outputs = new OutputFiles(files.path("own/outputs"), String);
  const shell = commands.portFor(folders, outputs, () => ({ write() {}, end() {} }), confine);
  const start = (command, more, signal = new AbortController().signal) =>
    shell.run({ command, cwd: folders.resolve("."), timeoutMs: 100_000, confined: true, ...more }, signal);
  const run = async (command) => {
    const { output, state } = await start(command);
    return `${output.text}\nexit ${state.code}`.trim();
  };
  return { files, run, start, endTask: () => over.abort() };
}

async function listen(...address) {
  const server = net.createServer((socket) => socket.end()).listen(...address);
  await once(server, "listening");
  onTestFinished(() => server.close());
  return server.address();
}

const connecting = (...targets) =>
  `node -e 'for (const to of ${JSON.stringify(targets)}) net.connect(to, () => console.log("reached")).on("error", () => console.log("closed"))'`;

describe.runIf(canConfine)("a confined command", () => {
  test("writes in the workspace and its own temporary folder, and nowhere else", async () => {
    const { files, run, endTask } = await confined(
      { "w/.git/config": "kept", "w/sub/.git/config": "kept" },
      { links: { "w/out": "../home" } },
    );
    const mark = `myagent-mark-${process.pid}`;
    const closed = ["~/x", "out/x", ".git/config", "sub/.git/config", ".vscode/tasks.json"];
    await run(
      `echo 1 > new; echo 2 > /tmp/${mark}; mkdir -p .vscode; mv .git g; for f in ../x ${closed.join(" ")}; do echo x > $f; done`,
    );
    expect([files.read("w/new"), files.read("w/.git/config"), files.read("w/sub/.git/config")]).toEqual([
      "1\n",
      "kept",
      "kept",
    ]);
    endTask();
    for (const name of ["x", "home/x", "w/g", "w/.vscode"]) expect(files.exists(name), name).toBe(false);
    expect([await run(`cat $TMPDIR/${mark} ~/notes.txt`), fs.existsSync(`/tmp/${mark}`)]).toEqual([
      "2\nplain\nexit 0",
      false,
    ]);
  });

  test("cannot create .git or lift a mount", async () => {
    const { files, run, endTask } = await confined({ "w/.env": "hush" });
    const said = await run(
      "mkdir -p .git/hooks; umount .env; mount -o remount,rw ~; chmod 644 .env; touch ~/x; cat .env",
    );
    endTask();
    expect([said.includes("hush"), files.exists("w/.git"), files.exists("home/x")]).toEqual([false, false, false]);
  });

  test("reads no secret, by any name", async () => {
    const secrets = [
      "w/.env",
      "w/api/.env.local",
      "w/build/tls.key",
      "w/.aws/config",
      "w/real",
      "w/vendor/.env",
      "w/config/prod.json",
    ];
    const atHome = [".ssh/id", ".npmrc", ".config/gh/hosts.yml", ".cargo/credentials.toml", "my.pem"].map(
      (name) => `home/${name}`,
    );
    const { files, run } = await confined(
      {
        ...Object.fromEntries([...secrets, ...atHome].map((name) => [name, "hush"])),
        "w/.gitignore": "build\n",
        "w/.venv/lib/cacert.pem": "public",
        "w/.env.example": "sample",
      },
      { links: { "w/x.pem": "real" }, protectedPaths: [...parseSettings({}).protectedPaths, "config/prod.json"] },
    );
    vi.stubEnv("DEPLOY_TOKEN", "hush");
    expect(
      await run(`grep -rs hush ${files.root} ~/.ssh; env; cat /proc/*/environ; ln .env copy; cat copy`),
    ).not.toContain("hush");
    await run("mv api moved; mv config other; mv .env plain");
    files.write({ "w/later/.env": "hush" });
    expect(await run("grep -rs hush .")).not.toContain("hush");
    expect(await run("cat .venv/lib/cacert.pem .env.example")).toBe("publicsample\nexit 0");
    expect([files.read("w/.env"), files.read("w/config/prod.json")]).toEqual(["hush", "hush"]);
  });

  test("leaves git a true picture of a tracked file that is hidden", async () => {
    const { files, run } = await confined({
      "w/.npmrc": "hush\n",
      "w/test/k.pem": "hush\n",
      "w/.gitignore": ".env\n",
      "w/.env": "hush",
    });
    execFileSync(
      "sh",
      ["-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first"],
      { cwd: files.path("w") },
    );
    expect(await run("echo B > a.txt; git status --short; git diff --name-only")).toBe("M a.txt\na.txt\nexit 0");
  });

  test("finds a .env file blank, so that a tool which loads it by itself goes on", async () => {
    const { run } = await confined({ "w/.env": "hush", "w/k.pem": "hush" });
    expect(await run("cat .env")).toMatch(/^# Hidden.*\nexit 0$/);
    expect(await run("cat k.pem")).toMatch(/Permission denied\nexit 1$/);
  });

  test("leaves no empty .git in the way of a command that runs outside", async () => {
    const { run, start } = await confined();
    await run("true");
    expect((await start("ls -A", { confined: false })).output.text).toBe("a.txt");
  });

  test("reaches no server and no socket but its own", async () => {
    const { files, run } = await confined();
    const sockets = ["s.sock", "home/s.sock", "w/s.sock"].map((name) => files.path(name));
    for (const socket of sockets) await listen(socket);
    const { port } = await listen(0, "127.0.0.1");
    expect(await run(connecting({ port, host: "127.0.0.1" }, ...sockets))).toBe(`${"closed\n".repeat(4)}exit 0`);
    const own = `for (const at of [{ port: 8123, host: "127.0.0.1" }, { path: os.tmpdir() + "/own.sock" }]) { const s = net.createServer((c) => { c.end(); s.close(); console.log("served") }).listen(at, () => net.connect(at)) }`;
    expect(await run(`node -e '${own}'`)).toBe("served\nserved\nexit 0");
  });

  test("has what the settings open", async () => {
    const { files, run } = await confined(
      { "home/out/keep": "" },
      { sandboxNetwork: true, sandboxWritable: ["~/out", "~/missing"] },
    );
    const { port } = await listen(0, "127.0.0.1");
    expect(await run(`echo x > ~/out/f; ${connecting({ port, host: "127.0.0.1" })}`)).toBe("reached\nexit 0");
    expect(files.read("home/out/f")).toBe("x\n");
  });

  test("reads the package caches, and leaves them as they were", async () => {
    const { files, run } = await confined({ "home/.cache/tool/data": "cached" });
    expect(await run("cat ~/.cache/tool/data; echo x > ~/.cache/tool/data")).toMatch(/^cached/);
    expect(files.read("home/.cache/tool/data")).toBe("cached");
  });

  test("ends with Stop, also what it has set loose", async () => {
    const { files, start, endTask } = await confined();
    const stop = new AbortController();
    const name = `sleep 77.${process.pid}`;
    const running = start(`setsid ${name} & touch started; wait`, {}, stop.signal);
    await expect.poll(() => files.exists("w/started"), { timeout: 20_000 }).toBe(true);
    stop.abort();
    expect((await running).state).toEqual({ is: "stopped" });
    await expect.poll(() => spawnSync("pgrep", ["-f", name]).status, { timeout: 20_000 }).toBe(1);
    endTask();
    expect(fs.readdirSync(files.path("w")).sort()).toEqual(["a.txt", "started"]);
  });

  const PROJECTS = {
    "npm test": {
      "package.json": '{"scripts":{"test":"node --test"}}',
      "a.test.js": 'require("node:test")("a", () => {});',
    },
    pytest: { "test_a.py": "def test_a(tmp_path):\n    (tmp_path / 'f').write_text('x')\n" },
    "cargo test --lib": {
      "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
      "src/lib.rs": "#[test]\nfn a() {}\n",
    },
  };
  for (const [command, project] of Object.entries(PROJECTS))
    test.runIf(findProgram(command.split(" ")[0]))(`runs ${command}, where that is installed`, async () => {
      const contents = Object.fromEntries(Object.entries(project).map(([name, text]) => [`w/${name}`, text]));
      const { run } = await confined(contents, { realHome: true });
      expect(await run(command)).toMatch(/(1 passed|pass 1)[\s\S]*exit 0$/);
    });
});

describe("Auto mode", () => {
  test.runIf(canConfine)("proves a change in the sandbox, on a copy that has no secret", async () => {
    const files = scratch({ "w/a.txt": "1\n", "w/.env": "hush\n", "w/t.sh": "! grep -s hush .env" });
    const settings = { permissions: {}, verifyCommand: "sh t.sh && for t in tests/*; do sh $t || exit 1; done" };
    files.write({ "w/tests/old": "true\n" });
    const { agent, model } = await openHost({ files, folder: files.path("w"), settings });
    const write = (path, content) => call("write_file", { path, content });
    model.queue(write("a.txt", "1\n2\n"), write("tests/new", "grep 2 a.txt\n"));
    expect((await agent.send(message("Do the work."), "auto")).report).toMatchObject({
      task: "verified",
      unconfined: 0,
    });
  });

  test.runIf(canConfine)("asks only to leave the sandbox, counts both kinds, and can be reverted", async () => {
    const files = scratch();
    execFileSync("git", ["init", "-q", files.path("w")]);
    const questions = [];
    const ask = async (question) => questions.push(question) && "allow";
    const { agent, model } = await openHost({ files, folder: files.path("w"), settings: { permissions: {} }, ask });
    const command = 'touch made "$(git rev-parse --git-dir)/made"';
    model.queue(call("run_command", { command }), call("run_command", { command, outside_sandbox: true }));
    const { report } = await agent.send(message("Do the work."), "auto");
    expect(model.requests.at(-1).results).toEqual([
      expect.stringMatching(/Read-only[\s\S]*outside_sandbox/),
      expect.stringMatching(/Exit code: 0/),
    ]);
    expect(questions).toMatchObject([{ cautions: [{ is: "outsideSandbox" }] }]);
    expect(report).toMatchObject({ confined: 1, unconfined: 1, sideEffects: ["made"] });
    await revertLast(agent);
    expect(fs.readdirSync(files.path("w"))).toEqual([".git"]);
  });

  test.runIf(isLinux).each([
    ["is missing", undefined, /not installed.*apt install/],
    [
      "is refused",
      "echo 'bwrap: No permissions to create new namespace' >&2; exit 1",
      /No permissions.*user namespaces/,
    ],
    ["confines nothing", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /did not confine/],
  ])("says why, and asks, when bubblewrap %s", async (_, script, why) => {
    const bin = scratch(script ? { bwrap: `#!/bin/sh\n${script}\n` } : {});
    if (script) fs.chmodSync(bin.path("bwrap"), 0o755);
    vi.stubEnv("PATH", bin.root);
    const questions = [];
    const { agent, model, files } = await openHost({
      settings: { permissions: {} },
      ask: async (question) => questions.push(question) && "cancel",
    });
    model.queue(call("run_command", { command: ": > made" }));
    await agent.send(message("Do the work."), "auto");
    expect(agent.chat.events.find(({ type }) => type === "notice").text).toMatch(why);
    expect([questions[0].cautions.at(-1), files.exists("made")]).toEqual([{ is: "noSandbox" }, false]);
  });
});

test("the macOS profile denies after it allows, and holds no path", () => {
  const layout = { writable: ['/w") (allow default'], readOnly: ["/w/.git"], hidden: ["/w/.env"], temporary: "/t" };
  const [, profile, ...parameters] = seatbeltArgs(layout);
  expect(profile).not.toMatch(/allow default|remote ip\)/);
  expect(profile.indexOf("(deny file-write*")).toBeGreaterThan(profile.lastIndexOf("(allow file-write*"));
  const [, name] = /deny file-read-data.*param "(\w+)"/.exec(profile);
  expect(parameters).toContain(`${name}=/w/.env`);
});

test("on macOS, no folder above a protected file can be renamed", () => {
  const layout = {
    writable: ["/w"],
    readOnly: ["/w/a/.git/hooks"],
    hidden: ["/w/b/c/.env", "/home/u/.ssh"],
    temporary: "/t",
  };
  const [, profile, ...parameters] = seatbeltArgs(layout);
  const names = [...profile.matchAll(/deny file-write-unlink \(literal \(param "(\w+)"/g)].map(([, name]) => name);
  const folders = names.map((name) => parameters.find((each) => each.startsWith(`${name}=`)).split("=")[1]);
  expect(folders.sort()).toEqual(["/w", "/w/a", "/w/a/.git", "/w/b", "/w/b/c"]);
});
