// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of MCP entries.
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { serverConfigOf } from "../../../src/system/mcp/config";
import { causeIn } from "../../../src/system/mcp/last-words";
import { call } from "../../rig/scripted-model.mjs";
import { openHost } from "../agent-rig.mjs";
import { scratch } from "../scratch.mjs";

vi.setConfig({ testTimeout: 40_000 });

const small = (...args) => ({
  command: process.execPath,
  args: [path.resolve("test/fixtures/mcp-server.mjs"), ...args],
});

function read(entry) {
  const warnings = [];
  const config = serverConfigOf(entry, "db", {
    root: process.cwd(),
    env: { HOST: "h" },
    warn: (text) => warnings.push(text),
  });
  return { config, warnings };
}

test("variables are filled in, apart from those that are the server's own", () => {
  const args = ["${env:HOST}", "${HOST}", "${GONE:-d}", "${workspaceFolder}", 7, "${PORT} ${x} ${a.b}"];
  const { config, warnings } = read({
    command: "c",
    args,
    env: { PORT: 1, ON: true, NONE: null, HOST: "${HOST}" },
    other: 1,
  });
  expect(config.args).toEqual(["h", "${HOST}", "d", process.cwd(), "7", "${PORT} ${x} ${a.b}"]);
  expect([config.env, warnings]).toEqual([{ PORT: "1", ON: "true", HOST: "h" }, []]);
});

test("a script's own variable is left to it, an envFile may have a BOM, and a misspelt field is named", () => {
  const args = ["export PORT=5; serve ${PORT:-80}", "HOST=${HOST}"];
  const envFile = scratch({ env: "\uFEFFA=1\r\n" }).path("env");
  const { config, warnings } = read({ command: "sh", args, envFile, arg: [] });
  expect([config.args, config.env]).toEqual([[args[0], "HOST=h"], { A: "1" }]);
  expect(warnings).toEqual(["“db.arg” is not known. Did you mean “args”?"]);
});

test.each([
  ["text", /db: /],
  [{}, /db\.command: /],
  [{ command: "c", args: "a b" }, /db\.args: /],
  [{ command: "c", env: { A: {} } }, /db\.env\.A: /],
  [{ command: "c", cwd: "gone" }, /db\.cwd: .*does not exist/],
  [{ url: "localhost:1" }, /db\.url: /],
  [{ url: "http://localhost:1", headers: { A: "${input:key}" } }, /db\.headers\.A: .*not supported/],
])("%j is a warning that names its field", (entry, warning) => {
  expect(read(entry)).toEqual({ config: undefined, warnings: [expect.stringMatching(warning)] });
});

test("the setting's servers start beside a bad one, with instructions, structure and tools that change", async () => {
  const mcpServers = {
    bad: { args: 1 },
    off: { ...small(), disabled: true },
    s: { ...small(), cwd: "sub", env: { PORT: 1 } },
  };
  const h = await openHost({ files: scratch({ "sub/a": "" }), settings: { mcpServers }, ask: async () => "allow" });
  await h.run(...["where", "count", "grow", "grown"].map((name) => call(`s__${name}`, {})));
  expect(h.model.requests.at(-1).results).toEqual([
    `${h.files.path("sub")} 1 undefined`,
    'Counted.\n{"rows":7}',
    "Grew.",
    "new",
  ]);
  expect(h.sent(0)).toContain("COUNT-FIRST");
  expect([h.services.mcp.states.length, h.warnings().filter((text) => text.includes("MCP"))]).toEqual([
    1,
    [expect.stringContaining("myagent.mcpServers.bad.args")],
  ]);
});

test.each([
  [".mcp.json", "mcpServers"],
  [".vscode/mcp.json", "servers"],
])("invariant 8: %s starts nothing until its exact content is accepted", async (file, key) => {
  vi.stubEnv("MYAGENT_API_KEY", "not-for-servers");
  onTestFinished(vi.unstubAllEnvs);
  const [questions, answers] = [[], ["cancel", "allow", "cancel"]];
  const h = await openHost({
    settings: { permissions: { s__where: "auto" } },
    ask: async ({ action }) => questions.push(action.content) && answers.shift(),
  });
  const useWith = (word) => {
    h.files.write({
      [file]: `\uFEFF{ // ours\r\n "${key}": ${JSON.stringify({ s: small(`${word}\${env:MYAGENT_API_KEY}`) })}, }`,
    });
    return h.use("s__where", {});
  };
  expect(await useWith("one")).toMatch(/^ERROR/);
  expect(await useWith("one")).toMatch(/ one$/);
  expect(await useWith("one")).toMatch(/ one$/);
  expect(await useWith("two")).toMatch(/^ERROR/);
  expect([questions.map((text) => /(one|two)\$/.exec(text)[1]), h.services.mcp.states]).toEqual([
    ["one", "one", "two"],
    [],
  ]);
});

test("a broken file is named with its line, once in a chat", async () => {
  const h = await openHost({ files: scratch({ ".mcp.json": '{\n "mcpServers": oops }' }) });
  await h.run();
  await h.run();
  expect(h.warnings()).toEqual([expect.stringMatching(/^\.mcp\.json: Line 2 /)]);
});

test.each([
  [
    'Traceback (most recent call last):\n  File "s.py", line 1\n    import mcp\nModuleNotFoundError: No module named mcp\n',
    "ModuleNotFoundError: No module named mcp",
  ],
  [
    "  throw err;\n  ^\n\nError: Cannot find module 'x'\n    at a (b)\n  code: 'MODULE_NOT_FOUND'\n}\n\nNode.js v22\n",
    "Error: Cannot find module 'x'",
  ],
  ["Starting\n\x1b[31mTOKEN is required\x1b[0m\nUsage: server\n  --port N\n", "TOKEN is required"],
])("the cause in %j", (stderr, cause) => expect(causeIn(stderr)).toBe(cause));
