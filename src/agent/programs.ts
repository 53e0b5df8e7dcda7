/** Gathers a task's hooks and MCP servers: the user's own, and those of the repository that the user has accepted. */
import fs from "node:fs";
import path from "node:path";
import { type Hook, hooksIn } from "../core/hooks/config";
import { t } from "../core/l10n";
import type { Programs } from "../core/ports";
import type { Settings } from "../core/settings";
import { isRecord } from "../core/util";
import { quietly, sha256 } from "../system/files/disk";
import type { Folders } from "../system/files/folders";
import { isDisabled, type ServerConfig, serverConfigOf } from "../system/mcp/config";
import { childEnvironment } from "../system/shell/user-shell";
import { MOST_CONFIG_BYTES, parseUserJson } from "../system/store/json-file";
import type { Agent } from "./agent";

const HOOK_FILES = [".claude/settings.json", ".claude/settings.local.json"];
const SERVER_FILES = [".mcp.json", ".vscode/mcp.json"];
/** More than this could not be read in a dialog. */
const MOST_SHOWN = 10_000;
const SYSTEM = process.platform === "win32" ? "windows" : process.platform === "darwin" ? "osx" : "linux";

interface Context {
  agent: Agent;
  folders: Folders;
  signal: AbortSignal;
  warn(text: string): void;
}

interface FoundFile {
  /** Its workspace path. */
  file: string;
  root: string;
  json: Record<string, unknown>;
}

export async function gatherHooks(settings: Settings, context: Context): Promise<Hook[]> {
  const hooks = hooksIn(settings.hooks, SYSTEM, "myagent.hooks", context.warn);
  const files = await filesNamed(HOOK_FILES, context);
  const withHooks = new Set<string>();
  for (const { file, root, json } of files) {
    if (files.some((each) => each.root === root && each.json.disableAllHooks === true)) continue;
    const own = hooksIn(json.hooks, SYSTEM, `${file}: hooks`, context.warn);
    const lines = own.map(({ point, matcher, command, cwd, env }) => {
      const more = cwd || env ? ` ${JSON.stringify({ cwd, env })}` : "";
      return `${point}${matcher && ` (${matcher})`}${more}: ${command}`;
    });
    if (own.length) withHooks.add(file);
    if (await isAccepted("hooks", file, lines, context)) hooks.push(...own.map((hook) => ({ ...hook, root })));
  }
  await reportGone(withHooks, context);
  return [...new Map(hooks.map((hook) => [JSON.stringify(hook), hook])).values()];
}

/** The user may be relying on hooks that an edit, perhaps the model's, has removed or switched off. */
async function reportGone(withHooks: Set<string>, { agent: { services }, warn }: Context): Promise<void> {
  const grantFile = await services.grantFile();
  const isGone = (key: string): boolean =>
    HOOK_FILES.some((name) => fileOf(key).endsWith(name)) && !withHooks.has(fileOf(key));
  const gone = grantFile.read().accepted.filter(isGone);
  if (!gone.length) return;
  for (const key of gone) warn(t("The hooks that you accepted in {0} are gone or switched off.", fileOf(key)));
  grantFile.change((grants) => {
    grants.accepted = grants.accepted.filter((key) => !isGone(key));
  });
}

/** A stored answer is the file's name and the hash of its entries. */
const fileOf = (key: string): string => key.replace(/ \w+$/, "");

/** Of two with one name the first counts, so the user's own entry replaces a repository's, or switches it off. */
export async function gatherServers(settings: Settings, context: Context): Promise<Map<string, ServerConfig>> {
  const { agent, folders, warn } = context;
  const servers = new Map<string, ServerConfig>();
  const names = new Set<string>();
  const add = (entries: [string, unknown][], field: string, root: string): void => {
    for (const [name, entry] of entries) {
      const around = { root, env: childEnvironment(agent.services.host.redact), warn };
      const config = serverConfigOf(entry, `${field}.${name}`, around);
      if (config) servers.set(name, config);
    }
  };
  const wanted = (all: Record<string, unknown>): [string, unknown][] =>
    Object.entries(all).filter(([name, entry]) => !names.has(name) && names.add(name) && !isDisabled(entry));

  add(wanted(settings.mcpServers), "myagent.mcpServers", folders.absolute("."));
  for (const { file, root, json } of await filesNamed(SERVER_FILES, context)) {
    const key = "servers" in json ? "servers" : "mcpServers";
    const all = json[key];
    if (!isRecord(all) && Object.keys(json).length)
      warn(`${file}: ${t("It has no object “mcpServers” or “servers”.")}`);
    const entries = wanted(isRecord(all) ? all : {});
    // As written: a variable's value may be a secret, and what matters is that this entry asks for it.
    const lines = entries.map(([name, entry]) => `${name}: ${JSON.stringify(entry)}`);
    if (await isAccepted("servers", file, lines, context)) add(entries, `${file}: ${key}`, root);
  }
  return servers;
}

async function filesNamed(names: string[], { folders, warn }: Context): Promise<FoundFile[]> {
  const found: FoundFile[] = [];
  for (const { path: root, prefix } of folders.roots) {
    for (const name of names) {
      const file = prefix ? `${prefix}/${name}` : name;
      const stat = quietly(() => fs.statSync(path.join(root, name), { throwIfNoEntry: false }));
      if (!stat?.isFile() || !stat.size) continue;
      const bytes = stat.size <= MOST_CONFIG_BYTES && quietly(() => fs.readFileSync(path.join(root, name)));
      const { json = {}, problem } = bytes
        ? await parseUserJson(bytes)
        : { problem: bytes === false ? t("The file is larger than 1 MB.") : t("It cannot be read.") };
      if (!problem && isRecord(json)) found.push({ file, root, json });
      else warn(`${file}: ${problem ?? t("It must be an object.")}`);
    }
  }
  return found;
}

/** Asks unless this exact content has had its answer. An earlier content's answer is then forgotten. */
async function isAccepted(kind: Programs["kind"], file: string, lines: string[], context: Context): Promise<boolean> {
  const { agent, signal, warn } = context;
  const { host } = agent.services;
  const content = lines.join("\n");
  if (!content || signal.aborted) return false;
  if (content.length > MOST_SHOWN) {
    warn(`${file}: ${t("It is left out, as its entries have more than {0} characters.", MOST_SHOWN)}`);
    return false;
  }
  const key = `${file} ${sha256(JSON.stringify(lines))}`;
  const grantFile = await agent.services.grantFile();
  const { accepted, declined } = grantFile.read();
  if (accepted.includes(key) || declined.includes(key)) return accepted.includes(key);

  agent.live.show({ is: "askingAboutPrograms" });
  const call = { id: "", name: file, arguments: "{}" };
  const answer = await host.user.ask(
    { call, action: { kind, file, content }, cautions: [{ is: "repositoryPrograms" }] },
    signal,
    agent,
  );
  agent.live.show({ is: "starting" });
  const list = answer === "allow" ? "accepted" : answer === "alwaysSkip" ? "declined" : undefined;
  if (list)
    grantFile.change((grants) => {
      const isOther = (each: string): boolean => fileOf(each) !== file;
      Object.assign(grants, { accepted: grants.accepted.filter(isOther), declined: grants.declined.filter(isOther) });
      grants[list].push(key);
    });
  else if (!signal.aborted) warn(t("{0} has not been accepted, so nothing in it runs.", file));
  return list === "accepted";
}
