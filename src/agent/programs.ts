/** Gathers a task's hooks and MCP servers: the user's own, and those of the repository that the user has accepted. */
import path from "node:path";
import { hooksIn } from "../core/call/hooks/config";
import { t } from "../core/l10n";
import type { Hook } from "../core/ports/hooks";
import type { Settings } from "../core/settings/settings";
import { isRecord } from "../core/util";
import { scriptsNamedBy } from "../system/files/named-scripts";
import { isDisabled, type ServerConfig, serverConfigOf } from "../system/mcp/config";
import { childEnvironment } from "../system/shell/user-shell";
import { type Context, fileOf, isAccepted } from "./consent";
import { CLAUDE_SETTINGS, type FoundFile, filesNamed } from "./found-files";

const SERVER_FILES = [".mcp.json", ".vscode/mcp.json"];
const SYSTEM = process.platform === "win32" ? "windows" : process.platform === "darwin" ? "osx" : "linux";

export interface GatheredHooks {
  all: Hook[];
  /** Asks again if a repository's hook has had its script changed since the task began, perhaps by the model. */
  mayRun(hook: Hook): Promise<boolean>;
}

/** `files` are the repository's settings for Claude Code. */
export async function gatherHooks(settings: Settings, files: FoundFile[], context: Context): Promise<GatheredHooks> {
  const hooks = hooksIn(settings.hooks, SYSTEM, "myagent.hooks", context.warn);
  const consents = new Map<Hook, () => Promise<boolean>>();
  const withHooks = new Set<string>();
  for (const { file, root, json } of files) {
    if (files.some((each) => each.root === root && each.json.disableAllHooks === true)) continue;
    const own = hooksIn(json.hooks, SYSTEM, `${file}: hooks`, context.warn);
    const lines = own.map(({ point, matcher, command, cwd, env, shell }) => {
      const more = cwd || env || shell ? ` ${JSON.stringify({ cwd, env, shell })}` : "";
      return `${point}${matcher && ` (${matcher})`}${more}: ${command}`;
    });
    if (own.length) withHooks.add(file);
    const scripts = (): string[] =>
      own.flatMap(({ command, cwd = "." }) =>
        scriptsNamedBy(command, [path.resolve(root, cwd), root], context.folders),
      );
    let answer = { scripts: scripts(), isAccepted: false };
    answer.isAccepted = await isAccepted("hooks", file, lines, context, answer.scripts);
    const hasConsent = async (): Promise<boolean> => {
      const now = scripts();
      if (String(now) !== String(answer.scripts))
        answer = { scripts: now, isAccepted: await isAccepted("hooks", file, lines, context, now) };
      return answer.isAccepted;
    };
    for (const hook of answer.isAccepted ? own : []) consents.set({ ...hook, root }, hasConsent);
  }
  await reportGone(withHooks, context);
  const all = [...new Map([...hooks, ...consents.keys()].map((hook) => [JSON.stringify(hook), hook])).values()];
  return { all, mayRun: async (hook) => consents.get(hook)?.() ?? true };
}

/** The user may be relying on hooks that an edit, perhaps the model's, has removed or switched off. */
async function reportGone(withHooks: Set<string>, { agent: { services }, warn }: Context): Promise<void> {
  const grantFile = await services.grantFile();
  const isGone = (key: string): boolean =>
    CLAUDE_SETTINGS.some((name) => fileOf(key).endsWith(name)) && !withHooks.has(fileOf(key));
  const gone = grantFile.read().accepted.filter(isGone);
  if (!gone.length) return;
  for (const key of gone) warn(t("The hooks that you accepted in {0} are gone or switched off.", fileOf(key)));
  grantFile.change((grants) => {
    grants.accepted = grants.accepted.filter((key) => !isGone(key));
  });
}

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
    const scripts = entries.flatMap(([, entry]) => {
      const { command = "", args = [], cwd = "." } = isRecord(entry) ? entry : {};
      const folder = path.resolve(root, String(cwd).replace(/^\$\{\w+\}/, "."));
      return scriptsNamedBy([command, args].flat().join(" "), [folder, root], folders);
    });
    if (await isAccepted("servers", file, lines, context, scripts)) add(entries, `${file}: ${key}`, root);
  }
  return servers;
}
