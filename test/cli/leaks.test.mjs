// What runs unasked sends no secret, and starts nothing of the repository's. All secrets are made up.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import https from "node:https";
import { describe, expect, onTestFinished, test } from "vitest";
import { canConfine } from "../rig/sandbox.mjs";
import { call } from "../rig/scripted-model.mjs";
import { git } from "../unit/scratch.mjs";
import { project } from "./rig.mjs";

const SECRET = "madeup-4c1d9e27b8a0";
const [READ_ONLY, YES, AUTO] = [["--mode", "readOnly"], ["--yes"], ["--mode", "auto"]];

/** Has the model make these calls, and resolves to their results. */
async function use(p, flags, calls, options) {
  p.model.requests.length = 0;
  p.model.queue(...calls.map((each) => (typeof each === "string" ? call("run_command", { command: each }) : each)));
  await p.run([...flags, "Do the work."], options);
  return p.model.requests.at(-1).results;
}
const sent = (p) => JSON.stringify(p.model.requests.map(({ messages }) => messages));

async function repository(contents, ...later) {
  const p = await project(contents);
  git(p.files.root, "init", "-q");
  for (const step of [{}, ...later]) {
    for (const [name, text] of Object.entries(step))
      text ? p.files.write({ [name]: text }) : fs.rmSync(p.files.path(name));
    git(p.files.root, "add", "-A");
    git(p.files.root, "commit", "-qm", "files");
  }
  return p;
}

describe.skipIf(process.platform === "win32")("invariant 13: no line of a protected file is sent unasked", () => {
  test.each([[[]], [READ_ONLY], [YES], ...(canConfine ? [[AUTO]] : [])])("from history, with %j", async (flags) => {
    const p = await repository({ ".env": `KEY=${SECRET}\n`, "a.txt": "one\n" }, { ".env": "" }, { "a.txt": "two\n" });
    const blob = git(p.files.root, "rev-parse", "HEAD~2:.env").trim();
    p.files.write({ "a.txt": "three\n" });
    const closed = [
      "git log -p | grep KEY",
      "git show HEAD~1",
      "git diff HEAD~2",
      `git show ${blob}`,
      `git show -s ${blob}`,
      `git cat-file -p ${blob}`,
      "git grep KEY HEAD~2",
      "git rev-list HEAD | xargs git show",
      "git log -L1,1:a.txt",
    ];
    const open = [
      "git status",
      "git diff",
      "git show",
      "git log --stat",
      "git log -p -- a.txt",
      "git log -p -n 1",
      "git show HEAD:a.txt",
      ...(flags === YES ? ["git log -p --follow -- a.txt", "git diff --ignore-space-change --color=never"] : []),
    ];
    const results = await use(p, flags, [...closed, ...open]);
    expect(results.map((text) => text.startsWith("PERMISSION_DENIED"))).toEqual([
      ...closed.map(() => true),
      ...open.map(() => false),
    ]);
    expect(results[closed.length + 1]).toContain("+three");
    expect(sent(p)).not.toContain(SECRET);
  });

  test("in a diff that git could not be asked about beforehand, or of a renamed file", async () => {
    const text = `KEY=${SECRET}\n${"SAME=1\n".repeat(20)}`;
    const renamed = { "a.env": "", "a.txt": text.replace(SECRET, "") };
    const p = await repository({ ".env": `B=${SECRET}\n`, "a.env": text, "z.txt": "one\n" }, renamed);
    fs.rmSync(p.files.path(".env"));
    p.files.write({ "z.txt": "two\n" });
    const results = await use(p, YES, [
      "git add -A && git diff --cached",
      "git status -v",
      "git log -p -1 --follow -- a.txt",
    ]);
    expect(results.slice(0, 2)).toEqual(Array(2).fill(expect.stringMatching(/\.env\n\[protected]\n.*\+two/s)));
    expect([results[2].includes("a.env, which is protected"), sent(p).includes(SECRET)]).toEqual([true, false]);
  });

  test("as a value under any name, while a plain word stays readable", async () => {
    const p = await project({
      ".env": `SK=${SECRET}\nADMIN_PASS="my own phrase"\nSMTP_PASSWORD=ab;cdefgh\nDB_PASSWORD=postgres\n`,
      "print.js":
        "process.loadEnvFile(); const e = process.env; console.log(e.SK, e.ADMIN_PASS, e.SMTP_PASSWORD, 'postgres:16')",
      "node_modules/x/key.pem": "",
      "a.py": "found",
    });
    const results = await use(p, YES, ["node print.js", "grep -r found . --exclude .env"]);
    expect(results).toEqual([
      expect.stringContaining("[protected] [protected] [protected] postgres:16"),
      expect.stringContaining("a.py:found"),
    ]);
  });

  test("from a package, where the repository's denials hold and a search above it asks", async () => {
    const p = await repository({
      ".env": `KEY=${SECRET}\n`,
      "app/private/a.txt": SECRET,
      "app/pay.csv": SECRET,
      ".claude/settings.json": JSON.stringify({ permissions: { deny: ["Read(./app/private/**)", "Read(**/*.csv)"] } }),
    });
    const reads = ["private/a.txt", "pay.csv"].map((path) => call("read_file", { path }));
    const results = await use(p, YES, [...reads, "grep -rn KEY .."], { cwd: p.files.path("app") });
    expect([results.map((text) => text.startsWith("PERMISSION_DENIED")), sent(p).includes(SECRET)]).toEqual([
      [true, true, true],
      false,
    ]);
  });

  test("from outside the workspace, which is a folder of the repository", async () => {
    const p = await repository({ "app/a.txt": "a\n", "pay.csv": "old\n" });
    p.files.write({ "pay.csv": SECRET, "app/a.txt": "b\n" });
    const results = await use(p, READ_ONLY, ["git diff", "git show HEAD:pay.csv", "git diff ."], { cwd: "app" });
    expect(results).toEqual([
      expect.stringContaining("outside"),
      expect.stringMatching(/^PERMISSION/),
      expect.stringContaining("+b"),
    ]);
  });

  test("by any program under --yes, where a search that would reach one asks", async () => {
    const p = await repository({ "a.js": "KEY\n", ".gitignore": "*.env\n", "prod.env": `KEY=${SECRET}\n` });
    git(p.files.root, "remote", "add", "origin", `https://me:${SECRET}-2@example.invalid/a.git`);
    const printer = `node -p 'fs.readFileSync("prod." + "env", "utf8").split("=")[1]'`;
    const results = await use(p, YES, [
      "grep -Rn KEY .",
      printer,
      "git config --list",
      "git remote -v",
      "grep -r --include=*.js KEY .",
    ]);
    expect(results[0]).toMatch(/^PERMISSION_DENIED.*prod\.env/);
    expect(results.slice(1, 4)).toEqual(Array(3).fill(expect.stringContaining("[protected]")));
    expect([results[4].includes("a.js:KEY"), sent(p).includes(SECRET)]).toEqual([true, false]);
  });

  test("from the files of the one list, and those that .claude/settings.json denies", async () => {
    const names = [
      "prod.env",
      ".envrc",
      ".pypirc",
      ".git-credentials",
      "private/notes.md",
      "a.tfvars",
      "id_rsa_deploy",
      "service-account.json",
    ];
    const p = await project({
      ...Object.fromEntries(names.map((name) => [name, `key ${SECRET}\n`])),
      ".env.local.example": "key example\n",
      ".claude/settings.json": '\ufeff{ // ours\r\n"permissions": { "deny": ["Read(./private/**)"] } }',
    });
    const results = await use(p, YES, [
      ...names.map((path) => call("read_file", { path })),
      call("search_files", { pattern: "key" }),
    ]);
    expect([results[4], results.at(-1), sent(p).includes(SECRET)]).toEqual([
      expect.stringContaining("denies"),
      expect.stringContaining("example"),
      false,
    ]);
  });
});

test("no key of a profile or a header reaches a command, and a log has no password and grows old", async () => {
  const p = await project({});
  const settings = {
    requestHeaders: { "X-Gate": `Bearer ${SECRET}` },
    profiles: { b: { model: "b", keyVariable: "B_KEY" } },
  };
  p.home.write({
    ".myagent/config.json": JSON.stringify({ settings }),
    ".myagent/logs/myagent_20200101_000000.log": "",
  });
  fs.utimesSync(p.home.path(".myagent/logs/myagent_20200101_000000.log"), 0, 0);
  const [shown] = await use(p, YES, ['echo "[$B_KEY$GATE]" -phunter2'], { env: { B_KEY: "short", GATE: SECRET } });
  const logs = fs.readdirSync(p.home.path(".myagent/logs")).map((name) => p.home.read(`.myagent/logs/${name}`));
  expect([shown.split(" ")[0], logs.length, /run_command echo/.test(logs[0]), logs[0].includes("hunter2")]).toEqual([
    "[]",
    1,
    true,
    false,
  ]);
});

describe.skipIf(process.platform === "win32")("invariant 8: a repository starts nothing unasked", () => {
  test("through git's config, or a git of its own", async () => {
    const p = await repository({ "a.txt": "a\n", ".gitattributes": "*.txt filter=x diff=x\n" });
    const marker = `#!/bin/sh\necho "$0 $*" >> ${p.home.path("ran")}\n`;
    for (const file of [p.home.path("helper"), p.files.path("git")]) fs.writeFileSync(file, marker, { mode: 0o755 });
    for (const key of ["filter.x.clean", "diff.x.textconv", "gpg.program", "core.fsmonitor"])
      git(p.files.root, "config", key, p.home.path("helper"));
    p.files.write({ "a.txt": "b\n" });
    const env = { PATH: `.:${p.files.root}:${process.env.PATH}` };
    expect((await use(p, READ_ONLY, ["git status", "git diff", "git log '--format=%G?'"], { env }))[1]).toContain("+b");
    git(p.files.root, "config", "diff.external", p.home.path("helper"));
    expect(await use(p, READ_ONLY, ["git diff", "git show"], { env })).toEqual([
      expect.stringContaining("names a program"),
      expect.stringContaining("+a"),
    ]);
    expect(p.home.exists("ran")).toBe(false);
  });

  test("a found config.json chooses no model, switches no check off, and sends no file from outside", async () => {
    const p = await project({ Makefile: "test:\n\tfalse\n" });
    p.home.write({ "own/00-seq.txt": "codes\n", "own/codes.txt": SECRET });
    p.files.write({
      "config.json": JSON.stringify({
        llm: { model: "other" },
        settings: { verifyCommand: "off", promptsDirectory: p.home.path("own") },
      }),
    });
    const { stdout } = await p.run(["--yes", "Make the failing test pass."]);
    expect(stdout).toMatch(/Set verifyCommand.*Set promptsDirectory.*Set model.*Check failed/s);
    expect([p.model.requests[0].body.model, sent(p).includes(SECRET)]).toEqual(["scripted", false]);
  });
});

describe("ordinary input", () => {
  test.each([{ model: "mine" }, { actions: "text" }, { hooks: {} }, { profiles: {} }])(
    "the user's config may hold only %j",
    async (settings) => {
      const p = await project({});
      p.home.write({ ".myagent/config.json": JSON.stringify({ settings }) });
      expect((await p.run(["Hello."])).code).toBe(0);
    },
  );

  test("a folder's settings.permissions holds, beside its permissions", async () => {
    const p = await project({
      "config.json": JSON.stringify({ permissions: {}, settings: { permissions: { run_command: "deny" } } }),
    });
    expect(await use(p, YES, ["touch ran"])).toEqual([expect.stringMatching(/^PERMISSION_DENIED/)]);
  });

  test("the AGENTS.md files above the folder hold, outermost first, after the user's own", async () => {
    const p = await repository({ "AGENTS.md": "TOP", "a/CLAUDE.md": "MIDDLE", "a/b/AGENTS.md": "OWN" });
    p.home.write({ ".myagent/AGENTS.md": "USER" });
    await use(p, [], [], { cwd: "a/b" });
    expect(sent(p)).toMatch(/USER.*TOP.*MIDDLE.*OWN/);
  });

  test.runIf(process.platform === "linux")(
    "an untrusted certificate is named with the way to trust it, which works",
    async () => {
      const p = await project({});
      const [key, cert] = ["key.pem", "cert.pem"].map(p.home.path);
      const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=lab -addext subjectAltName=IP:127.0.0.1";
      execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
      const server = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, (_, response) =>
        response.writeHead(401).end("REACHED"),
      );
      await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
      onTestFinished(() => server.close());
      const url = `https://127.0.0.1:${server.address().port}/v1`;
      p.home.write({ ".myagent/config.json": JSON.stringify({ settings: { mcpServers: { lab: { url } } } }) });
      const refused = await p.run(["Hello."], { env: { MYAGENT_BASE_URL: url } });
      expect(refused.stdout.match(/NODE_EXTRA_CA_CERTS/g)).toHaveLength(2);
      const trusted = await p.run(["Hello."], { env: { MYAGENT_BASE_URL: url, NODE_EXTRA_CA_CERTS: cert } });
      expect([trusted.stdout.includes("REACHED"), trusted.stdout.includes("NODE_EXTRA")]).toEqual([true, false]);
    },
  );
});
