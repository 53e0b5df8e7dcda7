import { expect, test } from "vitest";
import { Keys } from "../../../src/agent/keys";

test.each(["sk-unit-not-a-real-key", 'sk-unit-"quoted"\\key'])("%s is hidden in text and in JSON", async (key) => {
  const keys = new Keys({ async store() {} });
  await keys.set("https://a.example/v1", key);
  expect(keys.redact(`It is ${key}.`)).toBe("It is [API key].");
  expect(JSON.parse(keys.redact(JSON.stringify({ text: key })))).toEqual({ text: "[API key]" });
});
