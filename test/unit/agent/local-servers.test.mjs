import { expect, onTestFinished, test } from "vitest";
import { findLocalServers } from "../../../src/agent/local-servers";
import { Endpoint } from "../../../src/model/endpoint";
import { bestFor, DOWNLOADS } from "../../../src/model/local/downloads";
import { imitateLmStudio, imitateOllama, imitateRouter } from "../../rig/local-servers.mjs";
import { frames, httpError } from "../../rig/scripted-model.mjs";

const [SMALL] = DOWNLOADS;
const never = new AbortController().signal;

async function found(imitation) {
  onTestFinished(imitation.close);
  return (await findLocalServers({ MYAGENT_LOCAL_SERVERS: imitation.url }))[0];
}

const windowOf = async ({ baseUrl }, model) => (await new Endpoint({ baseUrl, timeout: 60 }).describe(model)).window;

test.each([
  [8e9, "small"],
  [32e9, "middle"],
  [4e9, undefined],
])("with %d bytes of memory, the recommended model is %s", (memory, id) => {
  const models = Object.entries({ small: 2.5e9, huge: 65e9, middle: 14e9 }).map(([id, bytes]) => ({ id, bytes }));
  expect(bestFor(models, memory)?.id).toBe(id);
});

test("Ollama's models have their sizes, and one gets a larger window under a second name", async () => {
  const server = await found(await imitateOllama({ "a:1b": 1e9, "nomic-embed-text:latest": 2e8 }));
  expect([server.label, server.models]).toEqual(["Ollama", [{ id: "a:1b", bytes: 1e9 }]]);
  const wider = await server.widen("a:1b", 16_384, never);
  expect([wider, await windowOf(server, wider), await windowOf(server, "a:1b")]).toEqual(["a:1b-16k", 16_384, 4096]);
});

test.each([
  ["no space left", frames('{"error":"no space left"}\n')],
  ["before it was complete", frames('{"status":"pulling manifest"}\n')],
  ["no such model", httpError(500, { error: "no such model" })],
])("a failed download in Ollama says why: %s", async (words, answer) => {
  const imitation = await imitateOllama();
  imitation.routes["POST /api/pull"] = () => answer;
  await expect((await found(imitation)).download(SMALL, () => {}, never)).rejects.toThrow(words);
});

test("LM Studio downloads, and loads the model anew with a larger window", async () => {
  const server = await found(await imitateLmStudio());
  const shares = [];
  const model = await server.download(SMALL, (done, total) => shares.push(done / total), never);
  expect([server.label, server.models, shares]).toEqual(["LM Studio", [], [0, 0.4]]);
  expect(await windowOf(server, await server.widen(model, 16_384, never))).toBe(16_384);
});

test("llama.cpp's router pauses a download that is cancelled, and goes on with it", async () => {
  const router = await imitateRouter();
  const server = await found(router);
  const cancel = new AbortController();
  await expect(server.download(SMALL, () => cancel.abort(), cancel.signal)).rejects.toThrow();
  expect([router.models[0].status.value, (await found(router)).models]).toEqual(["incomplete", []]);
  expect(await server.download(SMALL, router.finish, never)).toBe("unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M");
  delete router.routes["POST /models"];
  expect(await server.download(SMALL, () => {}, never)).toBeUndefined();
});
