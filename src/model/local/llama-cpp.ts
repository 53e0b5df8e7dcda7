import fs from "node:fs";
import { t } from "../../core/l10n";
import { isRecord, sleep, sum } from "../../core/util";
import { asList, asText, type Json } from "../reply-stream";
import { hubName } from "./downloads";
import { type LocalModel, type Manager, type OnProgress, POLL_MS, RouteError, requestJson } from "./server";

const statusOf = (model: Json | undefined): Json => (isRecord(model?.status) ? model.status : {});
const isWhole = (model: Json): boolean => !["downloading", "incomplete"].includes(asText(statusOf(model).value));

/** Started with no model, it is a router, which serves several and can download one. */
export async function llamaCppAt(root: string, signal: AbortSignal): Promise<Manager | undefined> {
  const props = await requestJson(`${root}/props`, signal);
  if (!props.default_generation_settings) return undefined;
  const models = asList((await requestJson(`${root}/v1/models`, signal)).data)
    .filter(isWhole)
    .map(modelOf);
  if (props.role !== "router") return { label: "llama.cpp", models };
  return {
    label: "llama.cpp",
    models,
    download: (what, onProgress, until) => download(root, hubName(what), onProgress, until),
  };
}

/** A router gives the size only of a model that is loaded, but its file is on this computer. */
function modelOf(model: Json): LocalModel {
  const args = [statusOf(model).args].flat();
  const file = asText(model.path ?? (args.includes("--model") ? args[args.indexOf("--model") + 1] : ""));
  const onDisk = file && fs.existsSync(file) ? fs.statSync(file).size : undefined;
  return { id: asText(model.id), bytes: (isRecord(model.meta) && Number(model.meta.size)) || onDisk };
}

async function download(
  root: string,
  model: string,
  onProgress: OnProgress,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    await requestJson(`${root}/models`, signal, { model });
    for (;;) {
      await sleep(POLL_MS, signal);
      const entry = asList((await requestJson(`${root}/models`, signal)).data).find(({ id }) => id === model);
      if (entry && isWhole(entry)) return model;
      const { value, progress } = statusOf(entry);
      if (value !== "downloading") throw new Error(t("The server ended the download before it was complete."));
      const files = asList(Object.values(isRecord(progress) ? progress : {}));
      onProgress(sum(files.map(({ done }) => Number(done))), sum(files.map(({ total }) => Number(total))));
    }
  } catch (error) {
    // Older builds have no such route.
    if (error instanceof RouteError && error.status === 404) return undefined;
    // Unloading pauses a download, and keeps its files.
    if (signal.aborted)
      await requestJson(`${root}/models/unload`, AbortSignal.timeout(5000), { model }).catch(() => {});
    throw error;
  }
}
