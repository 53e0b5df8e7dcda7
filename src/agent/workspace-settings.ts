/** A workspace's settings may have come with a clone. Those that choose where code goes, or what checks it, need consent. */
import { parseSettings, type Settings } from "../core/settings/settings";
import type { Folders } from "../system/files/folders";
import { type Context, isAccepted } from "./consent";
import { promptsFolderOf } from "./prompts";

const GUARDED = ["model", "verifyCommand", "promptsDirectory"] as const;

/** Whether a repository needs consent to put `value` in the place of the user's `own`. */
export function needsConsent(name: string, value: unknown, own: unknown, folders: Folders): boolean {
  if (value === own) return false;
  if (name === "verifyCommand") return value === "off" || Boolean(own);
  if (name === "promptsDirectory") return Boolean(value) && !folders.relative(promptsFolderOf(String(value), folders));
  return name === "model";
}

/** The host's settings, with the user's own value wherever the workspace's has no consent. */
export async function consentedSettings(context: Context): Promise<Settings> {
  const { host } = context.agent.services;
  const settings = parseSettings(host.settings());
  const ownOf = (name: keyof Settings): unknown => host.userSetting?.(name);
  const wanted = GUARDED.filter(
    (name) =>
      host.userSetting &&
      host.isSetByRepository(name) &&
      needsConsent(name, settings[name], ownOf(name), context.folders),
  );
  const lines = wanted.map((name) => `myagent.${name}: ${JSON.stringify(settings[name])}`);
  if (!lines.length || (await isAccepted("settings", ".vscode/settings.json", lines, context))) return settings;
  return parseSettings({ ...settings, ...Object.fromEntries(wanted.map((name) => [name, ownOf(name)])) });
}
