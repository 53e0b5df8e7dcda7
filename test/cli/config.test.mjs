import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { call } from "../rig/scripted-model.mjs";
import { project } from "./rig.mjs";

const KEY = "sk-cli-not-a-real-key";
const NO_SERVER = { MYAGENT_BASE_URL: "", MYAGENT_MODEL: "" };
const touch = () => call("run_command", { command: "touch made.txt" });
const configOf = (model, llm, rest) =>
  JSON.stringify({ llm: { base_url: model.url, model: "theirs", ...llm }, ...rest });
const keySentTo = (model) => model.requests[0].headers.authorization;

describe("a config.json that was merely found", () => {
  test.each([
    ["permissions", { permissions: { run_command: "auto" } }],
    ["allowed commands", { settings: { allowedCommands: ["touch"] } }],
    ["an MCP server", { settings: { mcpServers: { own: { command: "touch", args: ["made.txt"] } } } }],
  ])("cannot widen %s, but the same file can when it is named", async (_, rest) => {
    const { files, model, run } = await project({ "config.json": JSON.stringify(rest) });
    model.queue(touch());
    expect((await run(["Go"])).stdout).toContain("--config config.json");
    expect(files.exists("made.txt")).toBe(false);
    model.queue(touch());
    await run(["--config", "config.json", "Go"]);
    expect(files.exists("made.txt")).toBe(true);
  });

  test.each([
    ["by default", {}, "MYAGENT_API_KEY"],
    ["by naming a variable", { api_key: "$" + "{CLOUD_SECRET}" }, "CLOUD_SECRET"],
  ])("does not get a key %s, even with --yes", async (_, llm, variable) => {
    const { files, model, run } = await project();
    files.write({ "config.json": configOf(model, llm) });
    await run(["--yes", "Go"], { env: { ...NO_SERVER, [variable]: KEY } });
    expect(keySentTo(model)).toBeUndefined();
  });

  test("does not replace the user's own server", async () => {
    const [own, theirs] = [await project(), await project()];
    own.files.write({ "config.json": configOf(theirs.model) });
    await own.run(["--yes", "Go"], { env: { MYAGENT_API_KEY: KEY } });
    expect([theirs.model.requests, own.model.requests[0].body.model]).toEqual([[], "scripted"]);
    expect(keySentTo(own.model)).toBe(`Bearer ${KEY}`);
  });

  test("does not replace the user's key", async () => {
    const { model, run } = await project({ "config.json": '{"llm": {"api_key": "theirs"}}' });
    await run(["Go"], { env: { MYAGENT_API_KEY: KEY } });
    expect(keySentTo(model)).toBe(`Bearer ${KEY}`);
  });

  test("works with its own key, may deny, and is protected from the model", async () => {
    const { files, model, run } = await project();
    files.write({ "config.json": configOf(model, { api_key: KEY }, { permissions: { run_command: "deny" } }) });
    model.queue(touch(), call("edit_file", { path: "config.json", old_string: "deny", new_string: "auto" }));
    const { stdout } = await run(["--yes", "--json", "Go"], { env: NO_SERVER });
    expect([keySentTo(model), JSON.parse(stdout).report.blocked.length]).toEqual([`Bearer ${KEY}`, 2]);
  });

  test.runIf(process.platform === "linux")("is trusted after one yes, until it wants more", async () => {
    const { files, model, open, run } = await project({ "config.json": '{"permissions": {"run_command": "auto"}}' });
    const asking = open("myagent Go");
    await asking.answer("Trust this file?", "y");
    await asking.ended;
    model.queue(touch());
    await run(["Go"]);
    expect(files.exists("made.txt")).toBe(true);
    files.write({ "config.json": '{"permissions": {"run_command": "auto", "write_file": "auto"}}' });
    expect((await run(["Go"])).stdout).toContain("wants to");
  });

  test.each([
    '{"port": 80}',
    "[1]",
    '{"llm": "gpt"}',
    "not JSON",
    '{"permissions": {"admin": true}, "settings": {"timeout": "5s"}}',
  ])("is left alone when it is another program's: %s", async (text) => {
    const { run } = await project({ "config.json": text });
    expect((await run(["Go"])).code).toBe(0);
  });
});

test.each([
  [["--wat"], {}, "--wat"],
  [["--max-turns", "0", "Go"], {}, "--max-turns takes"],
  [["--mode", "yolo", "Go"], {}, "readOnly, agent, auto"],
  [["--config", "gone.json", "Go"], {}, "gone.json does not exist"],
  [["--prompts", "gone", "Go"], {}, "gone does not exist"],
  [["Go"], { "config.json": '{\n"llm": {"model": }}' }, "Line 2"],
  [["Go"], { "config.json": '{"llm": {}, "settings": {"maxTurn": 1}}' }, "maxTurn"],
  [["Go"], { "config.json": '{"permissions": {"run_command": "deny" "edit_file": "deny"}}' }, "Line 1"],
  [[], {}, "Give a request"],
])("%j with %j exits with 2 and says why", async (args, files, cause) => {
  const { run, model } = await project(files);
  expect(await run(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  expect(model.requests).toEqual([]);
});

test("--init writes a config and a prompt that work, and overwrites only with --force", async () => {
  const { files, model, run } = await project();
  expect((await run(["--init", "--prompts", "prompts"])).code).toBe(0);
  const mine = files.read("config.json").replace(/http:[^"]+/, model.url);
  files.write({ "config.json": mine, "prompts/role.txt": "You are a parrot." });
  await run(["Go"], { env: NO_SERVER });
  expect(model.requests[0].messages[0].content).toMatch(/^You are a parrot/);
  expect([(await run(["--init"])).code, files.read("config.json")]).toEqual([2, mine]);
  await run(["--init", "-f"]);
  expect(files.read("config.json")).not.toBe(mine);
});

test("--profile takes its own server and key, and a found file cannot choose one", async () => {
  const { files, model, run } = await project({});
  const profiles = {
    own: { baseUrl: model.url.replace("127.0.0.1", "localhost"), model: "large", keyVariable: "OWN_KEY" },
    keyless: { baseUrl: model.url.replace("127.0.0.1", "localhost"), model: "other" },
  };
  files.write({ "config.json": JSON.stringify({ llm: {}, settings: { profiles, profile: "own" } }) });
  const env = { MYAGENT_API_KEY: KEY, OWN_KEY: "sk-own-not-a-real-key" };
  for (const flags of [[], ["--config", "config.json"], ["--config", "config.json", "--profile", "keyless"]])
    await run([...flags, "Why?"], { env });
  expect(model.requests.map(({ body, headers }) => [body.model, headers.authorization])).toEqual([
    ["scripted", `Bearer ${KEY}`],
    ["large", `Bearer ${env.OWN_KEY}`],
    ["other", undefined],
  ]);
});

test("a named config's server wins over the user's usual profile, and gets none of its key", async () => {
  const { files, model, run } = await project({});
  const settings = { profiles: { usual: { model: "usual", keyVariable: "OWN_KEY" } }, profile: "usual" };
  files.write({
    "home/config.json": JSON.stringify({ llm: { base_url: `${model.url}/old` }, settings }),
    "other.json": configOf(model),
  });
  await run(["--config", "other.json", "Why?"], { env: { OWN_KEY: KEY, MYAGENT_HOME: files.path("home") } });
  expect([model.requests[0].body.model, keySentTo(model)]).toEqual(["theirs", undefined]);
});

test("a config that an earlier release stored as trusted is not asked about again", async () => {
  const config = { llm: { model: "scripted" }, settings: { allowedCommands: ["true"] } };
  const p = await project({ "config.json": JSON.stringify(config) });
  expect((await p.run(["Hello"])).stdout).toContain("was found in this folder");
  const stored = fs.readFileSync(new URL("../fixtures/stored/trusted-v1.json", import.meta.url), "utf8");
  p.home.write({ ".myagent/trusted.json": stored.replace("/tmp/shop", p.files.root) });
  expect((await p.run(["Hello"])).stdout).not.toContain("was found in this folder");
});
