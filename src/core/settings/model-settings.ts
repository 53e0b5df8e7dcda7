/** The settings that choose a model. The status bar and the chat show them, so this file does without the schema, which is slow to load. */
import { t } from "../l10n";
import { isSameServer } from "./base-url";
import type { Settings } from "./settings";

/** The settings that a profile may hold, with their defaults. */
export const MODEL_DEFAULTS = {
  baseUrl: "",
  model: "",
  api: "auto",
  timeout: 600,
  contextWindow: 0,
  actions: "auto",
  reasoningEffort: "",
  monthlyRequestLimit: 0,
  requestBody: {},
  requestHeaders: {},
} as const;
export type ModelSettings = Pick<Settings, keyof typeof MODEL_DEFAULTS>;

export const REASONING_EFFORTS = ["none", "low", "medium", "high"] as const;

export function describeEffort(effort: Settings["reasoningEffort"]): string {
  return { "": t("Default"), none: t("Off"), low: t("Low"), medium: t("Medium"), high: t("High") }[effort] ?? effort;
}

export function hasModel({ baseUrl, model, api }: Pick<Settings, "baseUrl" | "model" | "api">): boolean {
  return Boolean(model && (baseUrl || api === "vscode"));
}

/** Whether a profile's values name another server than the plain settings do. */
export function isElsewhere({ api, baseUrl }: Settings, values: Partial<ModelSettings>): boolean {
  if (values.api === "vscode" || values.baseUrl === undefined) return values.api === "vscode";
  return api === "vscode" || !(values.baseUrl === baseUrl || isSameServer(values.baseUrl, baseUrl));
}

/** Lays a profile's values over the settings. Those that were meant for one server, its headers above all, never pass to another. */
export function withValues(settings: Settings, values: Partial<ModelSettings>): Settings {
  const forgotten = isElsewhere(settings, values) ? { ...MODEL_DEFAULTS, timeout: settings.timeout } : {};
  return { ...settings, ...forgotten, ...values };
}
