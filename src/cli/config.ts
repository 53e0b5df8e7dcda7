/** Works out the settings and the key from the environment, the config files and the flags, each over the one before. */
import fs from "node:fs";
import path from "node:path";
import { keyFromEnvironment } from "../agent/keys";
import { PROVIDER_URLS } from "../agent/presets";
import { t } from "../core/l10n";
import { isSameServer } from "../core/settings/base-url";
import { chosenProfile, withProfile } from "../core/settings/profiles";
import { parseSettings, type Settings } from "../core/settings/settings";
import { BUILT_IN_TOOLS } from "../core/tools";
import { isRecord, messageOf } from "../core/util";
import { ifPresent } from "../system/files/disk";
import { type ConfigFile, NotOurConfig, readConfigFile } from "../system/store/config-file";
import { MAX_CONFIG_BYTES } from "../system/store/json-file";
import { limitFound } from "./found-config";
import { needsModel, type Options } from "./options";
import { pathInside } from "./paths";

export const CONFIG_NAME = "config.json";

export interface Config {
  settings: Settings;
  /** For `settings.baseUrl`, and no other server. */
  apiKey?: string;
  /** Every key that was read, used or not. */
  secrets: string[];
  /** The names of the settings that a config.json found in the workspace has set. */
  fromRepository: string[];
}

export interface Surroundings {
  cwd: string;
  /** MyAgent's own folder. */
  home: string;
  env: NodeJS.ProcessEnv;
  /** Whether the user lets a file that was merely found do these things. */
  consents(file: string, requests: string[]): Promise<boolean>;
  warn(text: string): void;
}

export async function loadConfig(options: Options, around: Surroundings): Promise<Config> {
  const { cwd, home, env } = around;
  const fromEnv = { baseUrl: env.MYAGENT_BASE_URL || undefined, model: env.MYAGENT_MODEL || undefined };
  let config: Config = { settings: parseSettings(fromEnv), secrets: [], fromRepository: [] };
  const protect = [".myagent"];
  const apply = (file: string, contents: ConfigFile): void => {
    config = overlaid(config, contents);
    for (const warning of contents.warnings) around.warn(`${file}: ${warning}`);
    // The file holds a key and the rules, so the model may not read or change it unasked.
    const inside = pathInside(cwd, file);
    if (inside) protect.push(inside);
  };

  const chosen = (): Settings => ({ ...config.settings, profile: options.profile ?? config.settings.profile });

  const own = path.join(home, CONFIG_NAME);
  if (fs.existsSync(own)) apply(own, await read(own, env));
  const file = path.resolve(cwd, options.config ?? CONFIG_NAME);
  let mayUseEnvKey = true;
  if (options.config) apply(file, await read(file, env));
  else if (file !== own && needsModel(options)) {
    const found = await readIfOurs(file, env);
    if (found) {
      const { allowed, requests } = limitFound(found, { ...config, settings: withProfile(chosen()) }, env, cwd);
      const isTrusted = !requests.length || (await around.consents(file, requests));
      mayUseEnvKey =
        isTrusted || !allowed.settings.baseUrl || isSameServer(allowed.settings.baseUrl, config.settings.baseUrl);
      if (!withProfile(chosen()).baseUrl && allowed.settings.baseUrl)
        around.warn(t("Using the server that {0} names: {1}", CONFIG_NAME, allowed.settings.baseUrl));
      apply(file, isTrusted ? found : allowed);
      config.fromRepository = Object.keys(found.settings);
    }
  }

  const plain = chosen();
  const settings = withProfile(plain);
  const { keyVariable = "", isElsewhere } = chosenProfile(plain) ?? {};
  const profileKey = env[keyVariable]?.trim();
  const envKey = mayUseEnvKey ? keyFromEnvironment(settings.baseUrl, env, isElsewhere) : undefined;
  return {
    ...config,
    secrets: profileKey ? [...config.secrets, profileKey] : config.secrets,
    apiKey: profileKey || ((isElsewhere ? undefined : config.apiKey) ?? envKey),
    settings: { ...withFlags(settings, options, cwd), protectedPaths: [...settings.protectedPaths, ...protect] },
  };
}

function overlaid(config: Config, { settings, apiKey }: ConfigFile): Config {
  const base = config.settings;
  const keepsServer = !settings.baseUrl || isSameServer(settings.baseUrl, base.baseUrl);
  const permissions = { ...base.permissions, ...settings.permissions };
  const deniedCommands = [...base.deniedCommands, ...(settings.deniedCommands ?? [])];
  return {
    ...config,
    secrets: apiKey ? [...config.secrets, apiKey] : config.secrets,
    apiKey: apiKey ?? (keepsServer ? config.apiKey : undefined),
    settings: { ...base, ...(keepsServer ? {} : leaving(base)), ...settings, permissions, deniedCommands },
  };
}

/** What was set for the old server stays with it, and no chosen profile hides the new one. */
function leaving({ baseUrl, profiles }: Settings): Partial<Settings> {
  const bound = Object.entries(profiles).map(([name, own]) => [name, isRecord(own) ? { baseUrl, ...own } : own]);
  return { requestHeaders: {}, profile: "", profiles: Object.fromEntries(bound) };
}

function withFlags(settings: Settings, options: Options, cwd: string): Settings {
  const { maxTurns = settings.maxTurns, model = settings.model, prompts, yes } = options;
  const reasoningEffort = options.reasoning ?? settings.reasoningEffort;
  const permissions = { ...settings.permissions };
  for (const { spec, ruledAs } of BUILT_IN_TOOLS) {
    const level = permissions[spec.name];
    if (ruledAs && !level) continue;
    if (yes && level !== "deny") permissions[spec.name] = "auto";
  }
  if (prompts && !fs.existsSync(path.resolve(cwd, prompts))) throw new Error(t("{0} does not exist.", prompts));
  const promptsDirectory = prompts ? path.resolve(cwd, prompts) : settings.promptsDirectory;
  return { ...settings, permissions, promptsDirectory, maxTurns, model, reasoningEffort };
}

async function read(file: string, env: NodeJS.ProcessEnv, isFound = false): Promise<ConfigFile> {
  const stat = ifPresent(() => fs.statSync(file));
  if (!stat?.isFile()) throw new Error(t("{0} does not exist.", file));
  try {
    if (stat.size > MAX_CONFIG_BYTES) throw new NotOurConfig(t("The file is larger than 1 MB."));
    const contents = await readConfigFile(fs.readFileSync(file), env, PROVIDER_URLS, isFound);
    // The original program keeps its prompt beside its config.
    const prompts = path.join(path.dirname(file), "prompts");
    if (fs.existsSync(path.join(prompts, "00-seq.txt"))) contents.settings.promptsDirectory ??= prompts;
    return contents;
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error)}`, { cause: error });
  }
}

/** Many projects have a config.json of their own. */
async function readIfOurs(file: string, env: NodeJS.ProcessEnv): Promise<ConfigFile | undefined> {
  if (!ifPresent(() => fs.statSync(file))?.isFile()) return undefined;
  return read(file, env, true).catch((error) => {
    if (error.cause instanceof NotOurConfig) return undefined;
    throw error;
  });
}
