import * as vscode from "vscode";
import { type Settings, settingsSchema } from "../core/settings";

/** For display: the value as it stands, unchecked. */
export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  return vscode.workspace.getConfiguration("myagent").get(name) as Settings[Name];
}

export function settingValues(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration("myagent");
  return Object.fromEntries(Object.keys(settingsSchema.shape).map((name) => [name, configuration.get(name)]));
}

/** Whether the value in force comes from the workspace's settings, which a cloned repository may own. */
export function isSetByWorkspace(name: keyof Settings): boolean {
  const { workspaceValue, globalValue } = vscode.workspace.getConfiguration("myagent").inspect(name) ?? {};
  return workspaceValue !== undefined && workspaceValue !== globalValue;
}

/** Writes user settings, and the workspace's own where it would hide them. */
export async function writeSettings(values: Partial<Settings>): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("myagent");
  for (const [name, value] of Object.entries(values)) {
    await configuration.update(name, value, configuration.inspect(name)?.workspaceValue === undefined);
  }
}
