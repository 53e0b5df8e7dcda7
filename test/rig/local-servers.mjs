// Imitations of the routes by which Ollama, LM Studio and llama.cpp's router list, download and load models.
import { frames, startScriptedModel } from "./scripted-model.mjs";

const line = (step) => `${JSON.stringify(step)}\n`;

/** Its first download stops half way, until the client hangs up. Every model has 4,096 tokens unless it was made with more. */
export async function imitateOllama(sizes = {}) {
  const server = await startScriptedModel();
  const windows = {};
  let [loaded, arrived] = [undefined, 0];
  const pull = ({ model }) => {
    const progress = (completed) => line({ status: "pulling 3e4c", digest: "sha256:3e4c", total: 2.5e9, completed });
    const isFirst = arrived === 0;
    arrived = 1e9;
    if (isFirst) return frames(line({ status: "pulling manifest" }), progress(arrived), () => new Promise(() => {}));
    sizes[model] = 2.5e9;
    return frames(progress(arrived), progress(2.5e9), line({ status: "success" }));
  };
  Object.assign(server.routes, {
    "GET /v1/models": () => ({ object: "list", data: Object.keys(sizes).map((id) => ({ id })) }),
    "GET /api/version": () => ({ version: "0.24.0" }),
    "GET /api/tags": () => ({ models: Object.entries(sizes).map(([name, size]) => ({ name, size })) }),
    "GET /api/ps": () => ({ models: loaded ? [{ name: loaded, context_length: windows[loaded] ?? 4096 }] : [] }),
    "POST /api/generate": ({ model }) => {
      loaded = model;
      return { done: true };
    },
    "POST /api/create": ({ model, from, parameters }) => {
      [sizes[model], windows[model]] = [sizes[from], parameters.num_ctx];
      return { status: "success" };
    },
    "POST /api/pull": pull,
  });
  return server;
}

export async function imitateLmStudio() {
  const server = await startScriptedModel({ models: [] });
  const models = [{ type: "embedding", key: "nomic", loaded_instances: [] }];
  const job = { job_id: "job_1", total_size_bytes: 100 };
  const steps = [{ status: "downloading", downloaded_bytes: 40 }, { status: "completed" }];
  Object.assign(server.routes, {
    "GET /api/v1/models": () => ({ models }),
    "POST /api/v1/models/download": () => ({ ...job, status: "downloading" }),
    "GET /api/v1/models/download/status/job_1": () => {
      const loaded_instances = [{ id: "old", config: { context_length: 4096 } }];
      if (steps.length === 1)
        models.push({ type: "llm", key: "qwen3-4b-instruct-2507", size_bytes: 100, loaded_instances });
      return { ...job, ...steps.shift() };
    },
    "POST /api/v1/models/unload": ({ instance_id }) => {
      models[1].loaded_instances = models[1].loaded_instances.filter(({ id }) => id !== instance_id);
      return {};
    },
    "POST /api/v1/models/load": ({ model, context_length }) => {
      models[1].loaded_instances.push({ id: model, config: { context_length } });
      return { status: "loaded" };
    },
  });
  return server;
}

/** A download goes on until `finish` is called. */
export async function imitateRouter() {
  const server = await startScriptedModel({ models: [] });
  const setStatus = (id, status) => {
    server.models = [{ id, status }];
    return { success: true };
  };
  Object.assign(server.routes, {
    "GET /props": () => ({ role: "router", default_generation_settings: { n_ctx: 0 } }),
    "GET /models": () => ({ data: server.models }),
    "POST /models": ({ model }) =>
      setStatus(model, { value: "downloading", progress: { file: { done: 40, total: 100 } } }),
    "POST /models/unload": ({ model }) => setStatus(model, { value: "incomplete" }),
  });
  return Object.assign(server, { finish: () => setStatus(server.models[0].id, { value: "unloaded" }) });
}
