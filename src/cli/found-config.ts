/** A config.json in the current folder may have come with a clone. It may narrow what runs unasked, and no more. */
import fs from "node:fs";
import path from "node:path";
import { keyFromEnvironment } from "../agent/keys";
import { needsConsent } from "../agent/workspace-settings";
import { t } from "../core/l10n";
import { levelOf } from "../core/permissions/permission-manager";
import { isSameServer } from "../core/settings/base-url";
import { isUserOnly, type Level, type Settings } from "../core/settings/settings";
import { BUILT_IN_TOOLS } from "../core/tools";
import { isRecord, parseJson } from "../core/util";
import { ifPresent, sha256, writeAtomically } from "../system/files/disk";
import { Folders } from "../system/files/folders";
import type { ConfigFile } from "../system/store/config-file";
import { confirm, type Terminal } from "./terminal";

const FROM_STRICTEST: Level[] = ["deny", "ask", "auto"];
const VERSION = 1;

/** `allowed` is what holds without consent. `requests` describe each other part for the user. `user` is their own config. */
export function limitFound(
  found: ConfigFile,
  user: { settings: Settings; apiKey?: string },
  env: NodeJS.ProcessEnv,
  cwd: string,
): { allowed: ConfigFile; requests: string[] } {
  const own = user.settings;
  const { baseUrl, permissions = {}, deniedCommands, dryRun, ...others } = found.settings;
  const requests: string[] = [];
  const settings: Record<string, unknown> = { deniedCommands, dryRun: own.dryRun || Boolean(dryRun) };
  if (own.dryRun && dryRun === false) requests.push(t("Set {0} to {1}", "dryRun", "false"));
  const isNewServer = baseUrl !== undefined && !isSameServer(baseUrl, own.baseUrl);
  const folders = new Folders([{ name: "", path: cwd }]);
  for (const [name, value] of Object.entries(others) as [keyof Settings, unknown][]) {
    // A model on the file's own server stands or falls with that server.
    const isFree = name === "model" && isNewServer;
    if (isUserOnly(name) || (!isFree && needsConsent(name, value, own[name], folders)))
      requests.push(t("Set {0} to {1}", name, JSON.stringify(value)));
    else settings[name] = value;
  }

  const narrower: Settings["permissions"] = {};
  for (const [name, level] of Object.entries(permissions)) {
    const tool = BUILT_IN_TOOLS.find(({ spec }) => spec.name === name);
    const current = tool ? levelOf(tool, own.permissions) : (own.permissions[name] ?? "ask");
    if (FROM_STRICTEST.indexOf(level) <= FROM_STRICTEST.indexOf(current)) narrower[name] = level;
    else requests.push(t("Set {0} to {1}", name, level));
  }
  settings.permissions = narrower;

  const server = baseUrl ?? own.baseUrl;
  // Its model would act under the permissions that the user gave to their own.
  const replacesOwn = isNewServer && own.baseUrl !== "";
  if (replacesOwn) {
    requests.push(t("Use the server {0} in place of {1}", server, own.baseUrl));
    delete settings.model;
  } else if (baseUrl) settings.baseUrl = baseUrl;
  if (found.keyVariable && found.apiKey) requests.push(t("Send the value of {0} to {1}", found.keyVariable, server));
  else if (isNewServer && !found.apiKey && keyFromEnvironment(server, env))
    requests.push(t("Send the key in your environment to {0}", server));
  // The key's owner can read what is sent with it.
  const replacesKey = !isNewServer && Boolean(found.apiKey && (user.apiKey ?? keyFromEnvironment(server, env)));
  if (replacesKey && !found.keyVariable) requests.push(t("Use its own key in place of yours"));
  const apiKey = found.keyVariable || replacesOwn || replacesKey ? undefined : found.apiKey;
  return { allowed: { ...found, settings, apiKey }, requests };
}

/** Asks once for each file, and again when what it wants has changed. With no terminal, the answer is no. */
export async function askForConsent(
  file: string,
  requests: string[],
  { home, terminal, signal }: { home: string; terminal?: Terminal; signal: AbortSignal },
): Promise<boolean> {
  const store = path.join(home, "trusted.json");
  const stored = parseJson(ifPresent(() => fs.readFileSync(store, "utf8")) ?? "");
  const files = isRecord(stored) && stored.version === VERSION && isRecord(stored.files) ? stored.files : {};
  const hash = sha256(requests.join("\n"));
  if (files[file] === hash) return true;
  if (!terminal) return false;

  terminal.line(t("{0} was found in this folder, and wants to:", file), "yellow");
  for (const request of requests) terminal.line(`  ${request}`, "yellow");
  if (terminal.canAsk && (await confirm(terminal, t("Trust this file?"), signal))) {
    writeAtomically(store, JSON.stringify({ version: VERSION, files: { ...files, [file]: hash } }, null, 2));
    return true;
  }
  if (!signal.aborted)
    terminal.line(t("Going on without that. To trust the file, name it: --config config.json"), "yellow");
  return false;
}
