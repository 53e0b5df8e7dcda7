import * as vscode from "vscode";
import { hasModel, MODEL_DEFAULTS, type ModelSettings, withValues } from "../core/settings/model-settings";
import type { Settings } from "../core/settings/settings";
import { isRecord } from "../core/util";

/** For display: the value as it stands, unchecked, and without regard to profiles. */
export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  return vscode.workspace.getConfiguration("myagent").get(name) as Settings[Name];
}

/** For display: the values in force. A profile that is not valid is reported by the task that needs it. */
export function settingsInForce(): Settings {
  const settings = settingValues() as Settings;
  const own = settings.profile && settings.profiles?.[settings.profile];
  const usable = Object.entries(MODEL_DEFAULTS).flatMap(([name, usual]) =>
    isRecord(own) && own[name] !== null && typeof own[name] === typeof usual ? [[name, own[name]]] : [],
  );
  return withValues(settings, Object.fromEntries(usable));
}

export function settingValues(): Record<string, unknown> {
  return { ...vscode.workspace.getConfiguration().get<object>("myagent") };
}

/** Whether the value in force comes from the workspace's settings, which a cloned repository may own. */
export function isSetByWorkspace(name: keyof Settings): boolean {
  const { workspaceValue, globalValue } = vscode.workspace.getConfiguration("myagent").inspect(name) ?? {};
  return workspaceValue !== undefined && workspaceValue !== globalValue;
}

export function userSetting(name: keyof Settings): unknown {
  const { globalValue, defaultValue } = vscode.workspace.getConfiguration("myagent").inspect(name) ?? {};
  return globalValue ?? defaultValue;
}

/** Writes user settings, and the workspace's own where it would hide them. */
export async function writeSettings(values: Partial<Settings>): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("myagent");
  for (const [name, value] of Object.entries(values)) {
    await configuration.update(name, value, configuration.inspect(name)?.workspaceValue === undefined);
  }
}

/** Writes to the named profile, or with an empty name to the plain settings. */
export async function writeModelSettings(values: Partial<ModelSettings>, profile = setting("profile")): Promise<void> {
  if (!profile) return writeSettings(values);
  const profiles = setting("profiles");
  const own = profiles[profile];
  await writeSettings({ profiles: { ...profiles, [profile]: { ...(isRecord(own) ? own : {}), ...values } } });
}

/** The empty name stands for the plain settings, where they name a model of their own. */
export function profileNames(): string[] {
  const plain = hasModel({ baseUrl: setting("baseUrl"), model: setting("model"), api: setting("api") });
  return [...(plain ? [""] : []), ...Object.keys(setting("profiles") ?? {}).filter(Boolean)];
}
