/** Reads a config.json: the original Python program's `llm` and `permissions`, and our own `settings`. */
import * as z from "zod";
import { t } from "../../core/l10n";
import { describeIssues, levelSchema, type Settings, settingsSchema, unknownNames } from "../../core/settings/settings";
import { TOOL_NAMES } from "../../core/tools";
import { isRecord } from "../../core/util";
import { MAX_CONFIG_BYTES, parseUserJson } from "./json-file";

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

/** `providers` maps a provider's name to its base URL. A file that `isFound` may be another program's. Throws, naming the field or the line, for a bad file. */
export async function readConfigFile(
  bytes: Uint8Array,
  env: NodeJS.ProcessEnv,
  providers: Record<string, string>,
  isFound = false,
): Promise<ConfigFile> {
  if (bytes.length > MAX_CONFIG_BYTES) throw new Error(t("The file is larger than 1 MB."));
  const { source, json, problem } = await parseUserJson(bytes);
  if (problem)
    throw /\b(llm|run_command|(edit|write|read)_file|deniedCommands)\b/.test(source)
      ? new Error(problem)
      : new NotOurConfig(problem);
  const names = Object.keys(isRecord(json) ? json : {});
  const isNamedOurs = !isFound && (!names.length || names.some((name) => name in schema.shape));
  if (!isRecord(json) || !(isNamedOurs || isOurs(json)))
    throw new NotOurConfig(
      t("The file has none of “llm”, “permissions” and “settings”. A setting goes inside “settings”."),
    );
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Error(describeIssues(parsed.error));
  const { llm } = parsed.data;
  const levels = Object.entries({ ...parsed.data.settings?.permissions, ...parsed.data.permissions });
  // A misspelt name is reported below, with its field.
  const permissions = levels.length
    ? Object.fromEntries(levels.filter(([name]) => TOOL_NAMES.includes(name) || name.includes("__")))
    : undefined;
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
      ...unknownNames(parsed.data.permissions, "permissions.", TOOL_NAMES),
      ...unknownNames(parsed.data.settings?.permissions, "settings.permissions.", TOOL_NAMES),
    ],
  };
}

/** Other programs have `permissions` and `settings` too, so those count only if they hold a level or a setting of ours. */
function isOurs(json: Record<string, unknown>): boolean {
  const { llm, permissions, settings } = json;
  const isLevel = (value: unknown): boolean => /^\s*(auto|ask|deny)\s*$/i.test(String(value));
  const hasLevels = (section: unknown): boolean =>
    isRecord(section) && (TOOL_NAMES.some((name) => name in section) || Object.values(section).some(isLevel));
  const names = Object.keys(isRecord(settings) ? settings : {});
  // Any program may have a `timeout` or a `model`, so such a name counts only in a file that holds nothing foreign.
  const isAllOurs =
    Object.keys(json).every((name) => name in schema.shape) && settingsSchema.strict().safeParse(settings).success;
  return (
    isRecord(llm) ||
    hasLevels(permissions) ||
    (isRecord(settings) && hasLevels(settings.permissions)) ||
    names.some((name) => name in settingsSchema.shape && (isAllOurs || /[A-Z]/.test(name)))
  );
}
