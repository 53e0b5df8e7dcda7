import readline from "node:readline";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { t } from "../../core/l10n";
import { isRecord, parseJson, sum } from "../../core/util";
import { asList, asText } from "../reply-stream";
import { type Manager, type OnProgress, request, requestJson } from "./server";

export async function ollamaAt(root: string, signal: AbortSignal): Promise<Manager | undefined> {
  const { models } = await requestJson(`${root}/api/tags`, signal);
  // llama.cpp imitates this route, and not that one.
  if (models === undefined || !(await requestJson(`${root}/api/version`, signal)).version) return undefined;
  return {
    label: "Ollama",
    models: asList(models)
      // Such a model only stands for one in Ollama's cloud.
      .filter(({ remote_host }) => !remote_host)
      .map(({ name, size }) => ({ id: asText(name), bytes: Number(size) || undefined })),
    async download({ ollama: model }, onProgress, until) {
      await pull(root, model, onProgress, until);
      return model;
    },
    // Its OpenAI route takes no window, so the model gets a second name that has one. The two share their files.
    async widen(from, tokens, until) {
      const model = `${from.includes(":") ? from : `${from}:latest`}-${tokens / 1024}k`;
      await requestJson(`${root}/api/create`, until, { model, from, parameters: { num_ctx: tokens }, stream: false });
      return model;
    },
  };
}

/** The answer is a line of JSON for each step, and each of the model's files counts its own bytes. */
async function pull(root: string, model: string, onProgress: OnProgress, signal: AbortSignal): Promise<void> {
  const { body } = await request(`${root}/api/pull`, signal, { model });
  const files = new Map<unknown, { done: number; total: number }>();
  for await (const line of readline.createInterface({ input: Readable.fromWeb(body as ReadableStream) })) {
    const step = parseJson(line);
    if (!isRecord(step)) continue;
    if (step.error) throw new Error(asText(step.error));
    if (step.status === "success") return;
    if (!step.total) continue;
    files.set(step.digest, { done: Number(step.completed ?? 0), total: Number(step.total) });
    onProgress(sum([...files.values()].map(({ done }) => done)), sum([...files.values()].map(({ total }) => total)));
  }
  throw new Error(t("The server ended the download before it was complete."));
}
