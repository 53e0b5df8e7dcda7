import type { ListedModel } from "../model/describe";
import { Endpoint } from "../model/endpoint";
import { localServers } from "./presets";

/** A server on this machine answers at once, or not at all. */
export const LOCAL_MS = 1000;

export interface LocalServer {
  label: string;
  baseUrl: string;
  models: ListedModel[];
}

/** The model servers that are running on this machine now. */
export async function findLocalServers(env: NodeJS.ProcessEnv): Promise<LocalServer[]> {
  const found = localServers(env).map(async ({ label, baseUrl }) => {
    const models = await new Endpoint({ baseUrl, timeout: 1 }).listModels(LOCAL_MS);
    return Array.isArray(models) ? [{ label, baseUrl, models: chatModels(models) }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** LM Studio comes with a model for embeddings, which cannot chat. */
export const chatModels = (models: ListedModel[]): ListedModel[] => models.filter(({ id }) => !/embed/i.test(id));
