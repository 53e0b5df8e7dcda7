import { t } from "../../core/l10n";
import { sleep } from "../../core/util";
import { asList, asText, type Json } from "../reply-stream";
import { type LocalModel, type Manager, POLL_MS, requestJson } from "./server";

/** From version 0.4. An older one is used like any other server. */
export async function lmStudioAt(root: string, signal: AbortSignal): Promise<Manager | undefined> {
  const api = `${root}/api/v1/models`;
  const entries = async (until: AbortSignal): Promise<Json[]> => asList((await requestJson(api, until)).models);
  const chatModels = (all: Json[]): LocalModel[] =>
    all
      .filter(({ type }) => type === "llm")
      .map(({ key, size_bytes }) => ({ id: asText(key), bytes: Number(size_bytes) || undefined }));
  const { models } = await requestJson(api, signal);
  if (!Array.isArray(models) || !asList(models).every((each) => "loaded_instances" in each)) return undefined;
  return {
    label: "LM Studio",
    models: chatModels(asList(models)),
    keepsDownloading: true,
    async download({ name, repository, quantisation }, onProgress, until) {
      const wanted = { model: `https://huggingface.co/${repository}`, quantization: quantisation };
      let job = await requestJson(`${api}/download`, until, wanted);
      while (job.status === "downloading" || job.status === "paused") {
        onProgress(Number(job.downloaded_bytes ?? 0), Number(job.total_size_bytes));
        await sleep(POLL_MS, until);
        job = await requestJson(`${api}/download/status/${encodeURIComponent(asText(job.job_id))}`, until);
      }
      const model = chatModels(await entries(until)).find(({ id }) => id.toLowerCase().includes(name.toLowerCase()));
      if (job.status === "failed" || !model)
        throw new Error(t("The server ended the download before it was complete."));
      return model.id;
    },
    async widen(model, tokens, until) {
      const loaded = asList((await entries(until)).find(({ key }) => key === model)?.loaded_instances);
      // Requests for the model's name would otherwise still go to the instance with the small window.
      for (const { id } of loaded) await requestJson(`${api}/unload`, until, { instance_id: id });
      await requestJson(`${api}/load`, until, { model, context_length: tokens });
      return model;
    },
  };
}
