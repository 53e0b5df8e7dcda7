// What lies between the embedded server's API and node-llama-cpp, with stand-ins for the library.
import { describe, expect, test, vi } from "vitest";
import { createDecoder } from "../../../scripts/lib/model/server/decoder.mjs";
import { read } from "../../../scripts/lib/model/server/engine.mjs";
import { progressPrinter } from "../../../scripts/lib/model/server/progress.mjs";
import { mendTemplate, promptTokenizer } from "../../../scripts/lib/model/server/prompt.mjs";
import { scratch } from "../scratch.mjs";
import { standIns } from "../stand-ins.mjs";

/** Token 0 is the control token <end>. `tokenize` gives words in place of numbers, and 0 for that token. */
const modelWith = (tokens) => ({
  tokens: {},
  fileInfo: { metadata: { tokenizer: { ggml: { model: "gpt2", tokens: ["<end>", ...tokens] } } } },
  getTokenAttributes: (token) => ({ control: token === 0, normal: token > 0 }),
  tokenize: (text) => text.split(/(<end>)/).flatMap((part) => (part === "<end>" ? 0 : part || [])),
});

test("a control token counts in the template, and is plain text in a message", () => {
  const template = { render: ({ messages }) => `${messages[0].content}<end>` };
  const tokens = promptTokenizer(modelWith([]), template)({ messages: [{ content: "a<end>b" }] });
  expect(tokens).toEqual(["a<", "end>b", 0]);
});

test("SmolLM3's template is taught to show calls, once", () => {
  const mend = (architecture, chat_template) =>
    mendTemplate({ general: { architecture }, tokenizer: { chat_template } });
  const mended = mend("smollm3", "{{ tool | string }}");
  expect(mended).toMatch(/tool_calls.*{{ tool \| tojson }}$/s);
  expect(mend("smollm3", mended)).toBe(mended);
  expect(mend("qwen3", "own")).toBe("own");
  expect(() => mend("llama", undefined)).toThrow("no chat template");
});

test("decoding keeps spaces before punctuation, and joins a character that spans tokens", () => {
  const decode = createDecoder(modelWith(["a", "Ġ!=", "Ċ", "ãģ", "Ĥ"]));
  expect([1, 2, 3, 4, 5, 0].map(decode)).toEqual(["a", " !=", "\n", "", "あ", "<end>"]);
});

test("reading starts after the cached tokens, goes in batches, and leaves the last token", async () => {
  const batches = [];
  const sequence = {
    nextTokenIndex: 2,
    adaptStateToTokens: vi.fn(),
    evaluateWithoutGeneratingNewTokens(tokens) {
      batches.push(tokens.join(""));
      this.nextTokenIndex += tokens.length;
    },
  };
  const progress = [];
  for await (const done of read(sequence, [..."abcdefgh"], 3)) progress.push(done);
  expect(sequence.adaptStateToTokens).toHaveBeenCalledWith([..."abcdefg"], false);
  expect({ batches, progress }).toEqual({ batches: ["cde", "fg"], progress: [2, 5, 7] });
});

test("progress is printed every few seconds of each prompt", () => {
  const lines = [];
  const report = progressPrinter((line) => lines.push(line.match(/\d+/)[0]));
  for (const seconds of [0, 3, 6, 9, 12, 0, 7])
    report({ total: 20, cache: 0, processed: seconds, time_ms: seconds * 1000 });
  expect(lines).toEqual(["6", "12", "7"]);
});

describe.skipIf(process.platform === "win32")("installing node-llama-cpp", () => {
  async function withNpm(script) {
    const { calls } = standIns({ npm: script });
    vi.stubEnv("XDG_CACHE_HOME", scratch().root).resetModules();
    return { calls, ...(await import("../../../scripts/lib/model/runtime.mjs")) };
  }

  test("it happens once, and runs no install script", async () => {
    const { calls, installRuntime } = await withNpm("");
    expect(installRuntime("darwin-arm64")).toBe(installRuntime("darwin-arm64"));
    expect(calls()).toEqual([expect.stringContaining("--ignore-scripts --omit=optional")]);
  });

  test("a failed install is tried again", async () => {
    const { installRuntime } = await withNpm("echo offline; exit 1");
    for (let run = 0; run < 2; run++) expect(() => installRuntime("linux-x64")).toThrow("offline");
  });

  test("a platform without a build is told what to do", async () => {
    const { installRuntime } = await withNpm("");
    expect(() => installRuntime("aix-ppc64")).toThrow("llama-server on PATH");
  });
});
