import { expect, test } from "vitest";
import { readConfigFile } from "../../../src/system/store/config-file";

const BASE_URL = "http://model.invalid/v1";
const variable = (name) => `\${${name}}`;
const WHOLE = {
  llm: { provider: "openai", api_key: "key", base_url: BASE_URL, model: "モデル", timeout: 30 },
  permissions: { run_command: "ask" },
};
const TEXT = JSON.stringify(WHOLE, null, 2);

function read(file) {
  const bytes = Buffer.from(typeof file === "string" || Buffer.isBuffer(file) ? file : JSON.stringify(file));
  return readConfigFile(bytes, { SET: "from-env" }, { sakura: "http://sakura.invalid/v1" });
}

test.each([
  ["plainly", TEXT],
  ["with a BOM and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["with a comment and a trailing comma", `// mine\n${TEXT.replace("30", "30,")}`],
  ["with loose values", TEXT.replace("30", '"30"').replace('"ask"', '" Ask"').replace('"key"', '"key "')],
])("a file saved %s is read", async (_, file) => {
  expect(await read(file)).toEqual({
    settings: { baseUrl: BASE_URL, model: "モデル", timeout: 30, dryRun: false, permissions: WHOLE.permissions },
    apiKey: "key",
    warnings: [],
  });
});

test.each([
  [{ api_key: variable("SET") }, { dryRun: false }, "from-env"],
  [{ api_key: variable("UNSET") }, { dryRun: false }, undefined, [expect.stringContaining("UNSET")]],
  [{ api_key: "DEBUG" }, { dryRun: true }],
  [{ provider: "Sakura", api_key: "", model: null }, { baseUrl: "http://sakura.invalid/v1" }],
])("llm %j", async (llm, settings, apiKey, warnings = []) => {
  const config = await read({ llm });
  expect([config.settings, config.apiKey, config.warnings]).toEqual([settings, apiKey, warnings]);
});

test.each([
  ['{\n"llm": {\n"model" "x"}}', /Line 3/],
  ["", /Line 1/],
  [{ actions: "text" }, /goes inside “settings”/],
  [[], /none of/],
  [{ llm: { timeout: "soon" } }, /llm\.timeout/],
  [{ llm: { timeout: true } }, /llm\.timeout/],
  [{ llm: { model: 4 } }, /llm\.model/],
  [{ llm: { api_key: "two words" } }, /llm\.api_key/],
  [{ llm: { base_url: "model.invalid" } }, /llm\.base_url/],
  [{ llm: { base_url: `${BASE_URL}?key=secret` } }, /llm\.base_url/],
  [{ llm: { provider: "unknown" } }, /llm\.base_url.*unknown/],
  [{ permissions: { run_command: "yes" } }, /permissions\.run_command/],
])("%j is refused with %s", async (file, message) => {
  await expect(read(file)).rejects.toThrow(message);
});

test("a misspelt key or tool name gets a warning, and a note or an MCP tool does not", async () => {
  const permissions = { run_comand: "deny", Bash: "deny", db__query: "auto" };
  const { warnings } = await read({ llm: { modle: "m" }, permisions: {}, _comment: "", permissions });
  expect(warnings.map((text) => text.match(/(?<=“).*?(?=”)/g))).toEqual([
    ["permisions", "permissions"],
    ["llm.modle", "model"],
    ["permissions.run_comand", "run_command"],
    ["permissions.Bash"],
  ]);
});

test("a found file that gives one of our tools a bad level is ours, and is refused by name", async () => {
  const bytes = Buffer.from('{"settings":{"permissions":{"read_file":"deny."}}}');
  await expect(readConfigFile(bytes, {}, {}, true)).rejects.toThrow(/permissions\.read_file/);
});
