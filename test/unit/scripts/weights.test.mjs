// How `npm start` gets a model, against a stand-in for the hub.
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../scratch.mjs";

test("a missing quantizer is reported before the fallback model's weights are downloaded", async () => {
  const asked = [];
  vi.stubEnv("XDG_CACHE_HOME", scratch().root);
  vi.stubGlobal("fetch", async (url) => {
    asked.push(url.split("/").at(-1));
    return new Response("{}", { status: url.endsWith(".gguf") ? 403 : 200 });
  });
  onTestFinished(() => vi.unstubAllEnvs().unstubAllGlobals());
  const { obtainWeights } = await import("../../../scripts/lib/model/weights.mjs");
  const findQuantizer = () => {
    throw new Error("llama-quantize is missing");
  };

  await expect(obtainWeights(findQuantizer)).rejects.toThrow("llama-quantize is missing");
  expect(asked).toContain("config.json");
  expect(asked.filter((name) => name.endsWith(".safetensors"))).toEqual([]);
});

test("a published GGUF is taken before anything is converted", async () => {
  vi.stubEnv("XDG_CACHE_HOME", scratch().root).resetModules();
  vi.stubGlobal("fetch", async (url) => new Response("weights", { status: url.includes("Qwen") ? 403 : 200 }));
  onTestFinished(() => vi.unstubAllEnvs().unstubAllGlobals());
  const { obtainWeights } = await import("../../../scripts/lib/model/weights.mjs");
  const findQuantizer = vi.fn();

  expect(await obtainWeights(findQuantizer)).toMatch(/SmolLM3-Q4_K_M\.gguf$/);
  expect(findQuantizer).not.toHaveBeenCalled();
});
