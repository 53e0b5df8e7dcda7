/** With no model configured: finds a server on this machine, or asks for one, and saves the answer. */
import fs from "node:fs";
import path from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { chatModels, findLocalServers } from "../agent/local-servers";
import { PRESETS } from "../agent/presets";
import { t } from "../core/l10n";
import { isSameServer, normaliseBaseUrl } from "../core/settings/base-url";
import { messageOf } from "../core/util";
import type { ListedModel } from "../model/describe";
import { Endpoint } from "../model/endpoint";
import type { Send } from "../model/transport";
import { ifPresent, writeAtomically } from "../system/files/disk";
import { parseUserJson } from "../system/store/json-file";
import { CONFIG_NAME, type Config } from "./config";
import { choose, confirm, type Terminal } from "./terminal";

/** A hosted service may list hundreds. */
const MAX_LISTED = 20;

interface Parts {
  terminal: Terminal;
  signal: AbortSignal;
  home: string;
  send?: Send;
}

interface Choice {
  baseUrl: string;
  model: string;
  apiKey?: string;
  monthlyRequestLimit?: number;
}

/** False if no model was chosen. `wanted` is the model that the user has named without a server. */
export async function setUpModel(wanted: string, parts: Parts): Promise<boolean> {
  const { terminal } = parts;
  const choice =
    (await chooseLocal(wanted, parts)) ?? (terminal.canAsk ? await askForServer(wanted, parts) : undefined);
  if (!choice) return false;
  const file = path.join(parts.home, CONFIG_NAME);
  await save(choice, file);
  terminal.line(t("Using {0} at {1}. This is saved in {2}.", choice.model, choice.baseUrl, file), "green");
  return true;
}

/** For a server that is configured without a model. Only a server's one model is taken, and nothing is saved. */
export async function modelOn({ settings, apiKey }: Config, parts: Parts): Promise<string | undefined> {
  const { requestHeaders: headers, timeout } = settings;
  const baseUrl = normaliseBaseUrl(settings.baseUrl);
  const listed = await new Endpoint({ baseUrl, apiKey, headers, timeout, send: parts.send }).listModels();
  const models = Array.isArray(listed) ? chatModels(listed) : [];
  const model = models.length === 1 ? models[0]?.id : parts.terminal.canAsk ? await askForModel(models, parts) : "";
  if (model) parts.terminal.line(t("Model: {0}", model), "dim");
  return model;
}

async function chooseLocal(wanted: string, { terminal, signal }: Parts): Promise<Choice | undefined> {
  const all = (await findLocalServers(process.env)).flatMap(({ label, baseUrl, models }) =>
    models.map(({ id }) => ({ label: `${id} (${label})`, baseUrl, model: id })),
  );
  const offered = wanted ? all.filter(({ model }) => model === wanted || model === `${wanted}:latest`) : all;
  if (offered.length < 2 || !terminal.canAsk) return offered[0];
  terminal.line(t("These models are running on this computer:"));
  const options = [
    ...offered.map(({ label }) => ({ label, value: label })),
    { label: t("Another server…"), value: "" },
  ];
  const answer = await choose(terminal, t("Which model?"), options, signal);
  return offered.find(({ label, model }) => answer === label || answer === model);
}

async function askForServer(wanted: string, parts: Parts): Promise<Choice | undefined> {
  const { terminal, signal } = parts;
  const hosted = PRESETS.filter(({ keyShape }) => keyShape);
  while (!signal.aborted) {
    terminal.line(t("Choose a service, or type the base URL of any OpenAI-compatible server."));
    const options = hosted.map(({ label, baseUrl }) => ({ label, value: baseUrl }));
    const answer = await choose(terminal, t("Where does the model run?"), options, signal);
    if (!answer) break;
    try {
      const { models, ...server } = await connect(normaliseBaseUrl(answer), parts);
      const model = wanted || (models.length === 1 ? models[0]?.id : await askForModel(models, parts));
      if (!model) break;
      const free = hosted.find(({ baseUrl }) => isSameServer(baseUrl, server.baseUrl))?.freeRequests;
      const isLimited = free && (await confirm(terminal, `${t("Stop at {0} requests a month", free)}?`, signal));
      return { ...server, model, monthlyRequestLimit: isLimited ? free : undefined };
    } catch (error) {
      terminal.line(messageOf(error), "yellow");
    }
  }
  return undefined;
}

/** Throws, with the server's words, unless it lists its models. */
async function connect(
  given: string,
  parts: Parts,
): Promise<{ baseUrl: string; apiKey?: string; models: ListedModel[] }> {
  const { terminal, signal, send } = parts;
  const isHosted = PRESETS.some(({ baseUrl, keyShape }) => keyShape && baseUrl === given);
  const baseUrl = isHosted
    ? given
    : ((await new Endpoint({ baseUrl: given, timeout: 1, send }).findBaseUrl()) ?? given);
  const list = (apiKey?: string): ReturnType<Endpoint["listModels"]> =>
    new Endpoint({ baseUrl, apiKey, timeout: 1, send }).listModels();
  let listed = isHosted ? undefined : await list();
  let apiKey: string | undefined;
  if (!listed || (!Array.isArray(listed) && listed.remedy === "setApiKey")) {
    apiKey = (await terminal.ask(`${t("API key for {0}", baseUrl)}:`, signal, { isSecret: true }))?.trim();
    listed = await list(apiKey);
  }
  if (!Array.isArray(listed)) throw new Error(listed.message);
  return { baseUrl, apiKey, models: chatModels(listed) };
}

export async function askForModel(
  models: Pick<ListedModel, "id">[],
  { terminal, signal }: Pick<Parts, "terminal" | "signal">,
): Promise<string | undefined> {
  if (models.length > MAX_LISTED)
    terminal.line(t("The first {0} of {1}. You can type any name.", MAX_LISTED, models.length));
  const options = models.slice(0, MAX_LISTED).map(({ id }) => ({ label: id, value: id }));
  return choose(terminal, t("Which model?"), options, signal);
}

/** Whatever else the file holds stays, with its comments. */
async function save({ baseUrl, model, apiKey, monthlyRequestLimit }: Choice, file: string): Promise<void> {
  const stored = ifPresent(() => fs.readFileSync(file));
  let text = stored ? (await parseUserJson(stored)).source : "{}\n";
  const values = [
    { at: ["llm", "base_url"], value: baseUrl },
    { at: ["llm", "model"], value: model },
    { at: ["llm", "api_key"], value: apiKey },
    { at: ["settings", "monthlyRequestLimit"], value: monthlyRequestLimit },
  ];
  const format = { formattingOptions: { insertSpaces: true, tabSize: 2 } };
  for (const { at, value } of values) if (value) text = applyEdits(text, modify(text, at, value, format));
  writeAtomically(stored ? fs.realpathSync(file) : file, text);
}
