/** Reads a config.json: the original Python program's `llm` and `permissions`, and our own `settings`. */
import * as z from "zod";
import { t } from "../../core/l10n";
import { describeIssues, levelSchema, type Settings, settingsSchema } from "../../core/settings";
import { mostLike } from "../../core/text/similarity";
import { BUILT_IN_TOOLS } from "../../core/tools";
import { isRecord } from "../../core/util";
import { MOST_CONFIG_BYTES, parseUserJson } from "./json-file";

const TOOL_NAMES = BUILT_IN_TOOLS.map(({ spec }) => spec.name);
const text = z.string().trim().nullish();
const schema = z.object({
  llm: z
    .object({
      provider: text,
      api_key: text,
      base_url: text,
      model: text,
      timeout: z.preprocess(
        (value) => (typeof value === "string" ? Number(value) : value),
        z.number().positive().nullish(),
      ),
    })
    .optional(),
  permissions: z.record(z.string(), z.string().trim().toLowerCase().pipe(levelSchema)).optional(),
  settings: settingsSchema.strict().optional(),
});

/** The file is some other program's. */
export class NotOurConfig extends Error {}

export interface ConfigFile {
  settings: Partial<Settings>;
  apiKey?: string;
  /** The environment variable that the key was read from. */
  keyVariable?: string;
  warnings: string[];
}

/** `providers` maps a provider's name to its base URL. Throws, naming the field or the line, for a bad file. */
export async function readConfigFile(
  bytes: Uint8Array,
  env: NodeJS.ProcessEnv,
  providers: Record<string, string>,
): Promise<ConfigFile> {
  if (bytes.length > MOST_CONFIG_BYTES) throw new Error(t("The file is larger than 1 MB."));
  const { source, json, problem } = await parseUserJson(bytes);
  if (problem)
    throw /\b(llm|run_command|(edit|write|read)_file|deniedCommands)\b/.test(source)
      ? new Error(problem)
      : new NotOurConfig(problem);
  if (!isRecord(json) || !isOurs(json)) throw new NotOurConfig(t("The file has neither “llm” nor “permissions”."));
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Error(describeIssues(parsed.error));
  const { llm, permissions } = parsed.data;
  // The schema fills in defaults, which must not hide what the user has set elsewhere.
  const named = Object.entries(parsed.data.settings ?? {}).filter(
    ([name]) => isRecord(json.settings) && name in json.settings,
  );

  const baseUrl = llm?.base_url || providers[llm?.provider?.toLowerCase() ?? ""];
  if (baseUrl && !(/^https?:\/\/\S+$/i.test(baseUrl) && URL.canParse(baseUrl)))
    throw new Error(`llm.base_url: ${t("It must start with http:// or https://.")}`);
  if (baseUrl && (new URL(baseUrl).username || new URL(baseUrl).search))
    throw new Error(`llm.base_url: ${t("It must not hold a key or a query.")}`);
  if (!baseUrl && llm?.provider)
    throw new Error(`llm.base_url: ${t("It is needed for the provider “{0}”.", llm.provider)}`);
  const key = llm?.api_key || undefined;
  if (key && /[^!-~]/.test(key)) throw new Error(`llm.api_key: ${t("A key has no spaces or non-ASCII characters.")}`);
  const variable = /^\$\{(\w+)\}$/.exec(key ?? "")?.[1];
  const dryRun = key === undefined ? undefined : key === "DEBUG";
  const settings = { baseUrl, model: llm?.model || undefined, timeout: llm?.timeout ?? undefined, dryRun, permissions };
  return {
    settings: Object.fromEntries([...named, ...Object.entries(settings)].filter(([, value]) => value !== undefined)),
    apiKey: dryRun ? undefined : variable ? env[variable] || undefined : key,
    keyVariable: variable,
    warnings: [
      ...(variable && !env[variable]
        ? [`llm.api_key: ${t("The variable {0} is not set, so there is no key.", variable)}`]
        : []),
      ...unknownNames(json, "", Object.keys(schema.shape)),
      ...unknownNames(json.llm, "llm.", Object.keys(schema.shape.llm.unwrap().shape)),
      ...unknownNames(permissions, "permissions.", TOOL_NAMES),
      ...unknownNames(parsed.data.settings?.permissions, "settings.permissions.", TOOL_NAMES),
    ],
  };
}

/** A misspelt `"run_comand": "deny"` would deny nothing. Notes such as `_comment` pass, and so do MCP tools. */
function unknownNames(section: unknown, field: string, known: string[]): string[] {
  const names = Object.keys(isRecord(section) ? section : {});
  return names
    .filter((name) => !known.includes(name) && !/^([_$#/]|comment)|__/.test(name))
    .map((name) => {
      const meant = mostLike(name.toLowerCase(), known, (each) => each, 0.6);
      return meant
        ? t("“{0}” is not known. Did you mean “{1}”?", field + name, meant)
        : t("“{0}” is not known, and has no effect. These are: {1}", field + name, known.join(", "));
    });
}

/** Other programs have `permissions` and `settings` too, so those count only if they hold a level or a setting of ours. */
function isOurs({ llm, permissions, settings }: Record<string, unknown>): boolean {
  const isLevel = (value: unknown): boolean => /^\s*(auto|ask|deny)\s*$/i.test(String(value));
  return (
    isRecord(llm) ||
    (isRecord(permissions) && ("run_command" in permissions || Object.values(permissions).some(isLevel))) ||
    (isRecord(settings) && Object.keys(settings).some((name) => /[A-Z]/.test(name) && name in settingsSchema.shape))
  );
}
