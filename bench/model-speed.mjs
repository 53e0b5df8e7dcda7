// `node bench/model-speed.mjs [--model-file FILE.gguf] [--runs N]`: how fast the local model reads and writes.
// It measures from outside, through the API, so the embedded server and a llama-server on PATH can be compared.
import path from "node:path";
import { parseArgs } from "node:util";
import OpenAI from "openai";
import { runScript } from "../scripts/lib/exit.mjs";
import { startModelServer } from "../scripts/lib/model/launch.mjs";

const FIELDS = ["price", "weight", "tax", "discount", "volume", "deposit", "postage", "points", "margin", "duty"];
const CODE = FIELDS.map(
  (field) => `export function ${field}Total(items) {
  let sum = 0;
  for (const item of items) {
    if (item.${field} !== undefined) sum += item.${field};
  }
  return sum;
}`,
).join("\n\n");

/** One reply can copy from the prompt and the other cannot, which matters to a server that guesses ahead. */
const TASKS = {
  code: "Make taxTotal and dutyTotal multiply by item.quantity. Give only those two functions.",
  prose: "In a long paragraph and without code, tell a shopkeeper why software should be tested.",
};

async function measure(client, model, content) {
  const started = performance.now();
  const stream = await client.chat.completions.create({
    model,
    messages: [{ role: "user", content }],
    temperature: 0,
    max_tokens: 96,
    stream: true,
    stream_options: { include_usage: true },
  });
  let first, usage;
  for await (const chunk of stream) {
    if (chunk.choices[0]?.delta.content) first ??= performance.now();
    usage = chunk.usage ?? usage;
  }
  const read = usage.prompt_tokens - (usage.prompt_tokens_details?.cached_tokens ?? 0);
  // The first token comes out of the reading.
  const written = usage.completion_tokens - 1;
  return { reading: rate(read, first - started), writing: rate(written, performance.now() - first) };
}

const rate = (tokens, ms) => `${((1000 * tokens) / ms).toFixed(1)} (${tokens} tokens)`;

await runScript(async () => {
  const { values } = parseArgs({ options: { "model-file": { type: "string" }, runs: { type: "string" } } });
  const runs = Number(values.runs ?? 3);
  if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs must be a whole number above 0.");
  const modelFile = values["model-file"] && path.resolve(values["model-file"]);
  const { baseUrl, apiKey, model } = await startModelServer({ modelFile });
  const client = new OpenAI({ baseURL: baseUrl, apiKey });
  // The first request also pays for bringing the weights into memory.
  await client.chat.completions.create({ model, messages: [{ role: "user", content: "Hello" }], max_tokens: 2 });

  console.log("Tokens a second:\n| Run | Reads | Writes code | Writes prose |\n| --- | --- | --- | --- |");
  for (let run = 1; run <= runs; run++) {
    // The run's number comes first, so that the code is not in the server's cache.
    const ask = (task) => measure(client, model, `// Version ${run}\n${CODE}\n\n${task}`);
    const code = await ask(TASKS.code);
    const prose = await ask(TASKS.prose);
    console.log(`| ${run} | ${code.reading} | ${code.writing} | ${prose.writing} |`);
  }
});
