/** Asks a server for a model's real window, and its size. None of this counts as a request to the model. */
import { t } from "../core/l10n";
import type { Traits } from "../core/ports/model";
import { isRecord } from "../core/util";
import { asList, asText, type Json } from "./reply-stream";
import { sizeInName } from "./served-model";

export interface Description extends Omit<Traits, "refused"> {
  /** The user is likely to restart the server with another window, so each task asks again. */
  mayChange?: boolean;
  /** The server loads models as they are needed, each time with a window of its own choosing. */
  isLoadedOnDemand?: boolean;
  /** The model was not loaded, so the window is worth asking for again once it has answered. */
  isProvisional?: boolean;
  /** If it is asked to, the server says how much of a request it has read. */
  reportsProgress?: boolean;
}

export interface ListedModel extends Pick<Traits, "window" | "parameters"> {
  id: string;
}

/**
 * A GET, or with `body` a POST, below the server's root. Undefined unless the answer is a JSON object.
 * One that `loadsModel` may take minutes.
 */
export type Probe = (route: string, options?: { body?: Json; loadsModel?: boolean }) => Promise<Json | undefined>;

const OLLAMA_LEAST_WINDOW = 4096;

/** Undefined for a body that is no list of models. */
export function modelsIn(json: unknown): ListedModel[] | undefined {
  // Ollama has `"data": null` until its first model is pulled.
  const list = isRecord(json) ? (json.data ?? json.models ?? (json.object === "list" ? [] : undefined)) : json;
  if (!Array.isArray(list)) return undefined;
  return asList(list).map((model) => ({
    id: String(model.id ?? model.name),
    window: windowIn(model),
    parameters: (isRecord(model.meta) && Number(model.meta.n_params)) || undefined,
  }));
}

export async function describe(model: string, listed: ListedModel[], probe: Probe): Promise<Description> {
  // OpenRouter lists a model once, without the suffix that chooses how it is routed, such as `:nitro`.
  const plain = model.replace(/(?<=\/.*):[a-z]+$/, "");
  const named = listed.find(({ id }) => id === model) ?? listed.find(({ id }) => id === plain);
  // llama.cpp serves its one model under whatever name a request gives.
  const parameters = (named ?? (listed.length === 1 ? listed[0] : undefined))?.parameters;
  if (named?.window) return { window: named.window, parameters, ...(parameters ? llamaCpp() : {}) };
  const found = await Promise.all([fromLlamaCpp(model, probe), fromOllama(model, probe), fromLmStudio(model, probe)]);
  const windowAdvice = t("With Ollama, raise OLLAMA_CONTEXT_LENGTH; or set myagent.contextWindow to the real size.");
  const description = found.find(Boolean) ?? { windowAdvice };
  return { ...description, parameters: description.parameters ?? parameters };
}

function llamaCpp(): Description {
  const windowAdvice = t("Start llama-server with a larger window, such as -c 32768.");
  return { windowAdvice, mayChange: true, continuesReplies: true, isLocal: true, reportsProgress: true };
}

/** A router has no window of its own, and loads the model that it is asked about. */
async function fromLlamaCpp(model: string, probe: Probe): Promise<Description | undefined> {
  const settings = (await probe("/props"))?.default_generation_settings;
  const ofModel = async (): Promise<unknown> =>
    (await probe(`/props?model=${encodeURIComponent(model)}`, { loadsModel: true }))?.default_generation_settings;
  const window = settings ? (windowIn(settings) ?? windowIn(await ofModel())) : undefined;
  return window ? { window, ...llamaCpp() } : undefined;
}

/** Ollama drops what does not fit without a word, and tells the window only of a model that is loaded. */
async function fromOllama(model: string, probe: Probe): Promise<Description | undefined> {
  const running = await probe("/api/ps");
  if (!Array.isArray(running?.models) || /[:-]cloud$/.test(model)) return undefined;
  const names = [model.toLowerCase(), `${model.toLowerCase()}:latest`];
  const loadedIn = (answer?: Json): Json | undefined =>
    asList(answer?.models).find((each) => names.includes(asText(each.name).toLowerCase()));
  // Without a prompt, this only loads the model, as the first request would have to. So it does if another client has
  // loaded it with a window of its own, which our requests would not keep.
  const hasLoaded = await probe("/api/generate", { body: { model }, loadsModel: true });
  const loaded = loadedIn(hasLoaded ? await probe("/api/ps") : running);
  return {
    window: windowIn(loaded) ?? (loaded ? undefined : OLLAMA_LEAST_WINDOW),
    parameters: isRecord(loaded?.details) ? sizeInName(asText(loaded.details.parameter_size)) : undefined,
    windowAdvice: t("Raise the context length in Ollama's settings, or start it with OLLAMA_CONTEXT_LENGTH=32768."),
    isLoadedOnDemand: true,
    isProvisional: !loaded,
    isLocal: true,
    continuesReplies: true,
  };
}

async function fromLmStudio(model: string, probe: Probe): Promise<Description | undefined> {
  const models = asList((await probe("/api/v1/models"))?.models).filter((each) => "loaded_instances" in each);
  if (!models.length) return fromOlderLmStudio(model, probe);
  const isNamed = ({ id }: Json): boolean => id === model;
  const entry = models.find((each) => each.key === model || asList(each.loaded_instances).some(isNamed));
  const instances = asList(entry?.loaded_instances);
  const window = windowIn((instances.find(isNamed) ?? instances[0])?.config);
  return {
    parameters: sizeInName(asText(entry?.params_string)),
    ...lmStudio(window),
  };
}

/** Version 0.3. `max_context_length` is what the model could hold, and not what it was loaded with. */
async function fromOlderLmStudio(model: string, probe: Probe): Promise<Description | undefined> {
  const models = asList((await probe("/api/v0/models"))?.data).filter((each) => "state" in each);
  const window = Number(models.find(({ id }) => id === model)?.loaded_context_length) || undefined;
  return models.length ? lmStudio(window) : undefined;
}

function lmStudio(window: number | undefined): Description {
  const windowAdvice = t("In LM Studio, load the model again with a larger Context Length, such as 32768.");
  return { window, windowAdvice, isLoadedOnDemand: true, isProvisional: !window, isLocal: true };
}

/** llama.cpp's `n_ctx_train` is left out: it is what the model could hold, not what the server gives it. */
function windowIn(model: unknown): number | undefined {
  if (!isRecord(model)) return undefined;
  const fields = [
    "n_ctx",
    "loaded_context_length",
    "max_model_len",
    "context_length",
    "context_window",
    "max_context_length",
  ];
  return fields.map((field) => Number(model[field])).find((size) => size > 0) ?? windowIn(model.meta);
}
