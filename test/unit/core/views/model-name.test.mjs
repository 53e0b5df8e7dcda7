import { expect, test } from "vitest";
import { shortModelName } from "../../../../src/core/views/model-name";

test.each([
  ["/srv/models/Qwen3-4B.gguf", "Qwen3-4B"],
  ["C:\\models\\Qwen3-4B.GGUF", "Qwen3-4B"],
  ["openai/gpt-oss-120b", "openai/gpt-oss-120b"],
])("%s is shown as %s", (model, shown) => {
  expect(shortModelName(model)).toBe(shown);
});
