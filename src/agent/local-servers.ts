import { Endpoint } from "../model/endpoint";
import { llamaCppAt } from "../model/local/llama-cpp";
import { lmStudioAt } from "../model/local/lm-studio";
import { ollamaAt } from "../model/local/ollama";
import type { Manager } from "../model/local/server";
import { localServers } from "./presets";

/** A server on this machine answers at once, or not at all. */
export const LOCAL_MS = 1000;

export interface LocalServer extends Manager {
  baseUrl: string;
}

/** The model servers that are running on this machine now. Each is known by its routes, whatever its port. */
export async function findLocalServers(env: NodeJS.ProcessEnv): Promise<LocalServer[]> {
  const found = localServers(env).map(async ({ label, baseUrl }): Promise<LocalServer[]> => {
    const listed = await new Endpoint({ baseUrl, timeout: 1 }).listModels(LOCAL_MS);
    if (!Array.isArray(listed)) return [];
    const [root, signal] = [baseUrl.replace(/\/v1\/?$/, ""), AbortSignal.timeout(LOCAL_MS)];
    const kinds = await Promise.all(
      [ollamaAt, lmStudioAt, llamaCppAt].map((at) => at(root, signal).catch(() => undefined)),
    );
    const manager = kinds.find(Boolean) ?? { label, models: listed };
    return [{ ...manager, baseUrl, models: chatModels(manager.models) }];
  });
  return (await Promise.all(found)).flat();
}

/** Servers also list models for embeddings, which cannot chat. */
export function chatModels<Model extends { id: string }>(models: Model[]): Model[] {
  return models.filter(({ id }) => !/embed/i.test(id));
}
