import * as vscode from "vscode";
import type { Keys } from "../../agent/keys";
import { PROVIDER_URLS } from "../../agent/presets";
import { t } from "../../core/l10n";
import { isSameServer, normaliseBaseUrl } from "../../core/settings/base-url";
import type { Settings } from "../../core/settings/settings";
import { messageOf } from "../../core/util";
import { readConfigFile } from "../../system/store/config-file";
import { confirm, notify } from "../dialogs";
import { setting, writeSettings } from "../settings";

export async function importConfig(keys: Keys, given?: vscode.Uri): Promise<void> {
  const [uri] = given
    ? [given]
    : ((await vscode.window.showOpenDialog({ title: t("Import config.json"), filters: { JSON: ["json", "jsonc"] } })) ??
      []);
  if (!uri) return;
  const { settings, apiKey, warnings } = await readConfigFile(
    await vscode.workspace.fs.readFile(uri),
    process.env,
    PROVIDER_URLS,
  ).catch((error) => {
    throw new Error(t("Nothing was imported from {0}. {1}", uri.fsPath, messageOf(error)));
  });
  if (settings.permissions) settings.permissions = { ...setting("permissions"), ...settings.permissions };
  // The file's model would otherwise be hidden by the chosen profile.
  if (setting("profile") && (settings.baseUrl || settings.model)) settings.profile ??= "";
  if (settings.baseUrl && setting("api") === "vscode") settings.api ??= "auto";
  // Headers were meant for the old server. The list of changes shows that they go.
  if (settings.baseUrl && !isSameServer(settings.baseUrl, setting("baseUrl"))) settings.requestHeaders ??= {};
  const target = settings.baseUrl ?? setting("baseUrl");
  const keyOwner = apiKey && normaliseBaseUrl(target);

  const changes = Object.entries(settings).flatMap(([name, value]) => {
    const [from, to] = [setting(name as keyof Settings), value].map((each) => JSON.stringify(each));
    return from === to ? [] : `myagent.${name}: ${from} → ${to}`;
  });
  if (keyOwner) changes.push(t("The API key is stored for {0}, and will be sent there.", keyOwner));
  if (!changes.length) return notify("info", [t("The settings already match this file."), ...warnings].join(" "));
  if (!(await confirm(t("Import these settings?"), [...changes, ...warnings].join("\n"), t("Import")))) return;
  await writeSettings(settings);
  if (apiKey && keyOwner) await keys.set(keyOwner, apiKey);
}
