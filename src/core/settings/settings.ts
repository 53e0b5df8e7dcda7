import * as z from "zod";
import { t } from "../l10n";
import { PROTECTED_PATHS } from "../paths/secret-files";
import { mostLike } from "../text/similarity";
import { isRecord } from "../util";
import { MODEL_DEFAULTS, REASONING_EFFORTS } from "./model-settings";

export const levelSchema = z.enum(["auto", "ask", "deny"]);
export type Level = z.infer<typeof levelSchema>;

const strings = z.array(z.string());
/** Each entry is checked where it is used, so that a bad one costs a warning and not the task. */
const entries = z.record(z.string(), z.unknown());

/** A cloned repository must not choose where the key goes, or what runs unasked. */
const USER_ONLY = { scope: "user" };

/** MyAgent could not read the reply, or promise what the model has seen, with these changed. */
const OWN_FIELDS = ["model", "messages", "input", "instructions", "tools", "stream"];
const requestBody = entries.refine((body) => !OWN_FIELDS.some((name) => name in body), {
  error: () => t("MyAgent sets these itself: {0}", OWN_FIELDS.join(", ")),
});
const requestHeaders = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
  z.string().regex(/^[ -~]*$/, { error: () => t("A header holds one line of ASCII characters.") }),
);

/** The `myagent.*` settings. VS Code reads their defaults and scopes from package.json, which a test holds to these. */
export const settingsSchema = z.object({
  baseUrl: z.string().trim().default(MODEL_DEFAULTS.baseUrl).meta(USER_ONLY),
  model: z.string().trim().default(MODEL_DEFAULTS.model),
  timeout: z.number().positive().default(MODEL_DEFAULTS.timeout),
  maxTurns: z.int().positive().default(50),
  contextWindow: z.int().nonnegative().default(MODEL_DEFAULTS.contextWindow),
  dryRun: z.boolean().default(false),
  permissions: z.record(z.string(), levelSchema).default({}).meta(USER_ONLY),
  allowedCommands: strings.default([]).meta(USER_ONLY),
  deniedCommands: strings.default([]).meta(USER_ONLY),
  protectedPaths: strings.default(PROTECTED_PATHS).meta(USER_ONLY),
  editApproval: z.enum(["inline", "modal"]).default("inline"),
  commandApproval: z.enum(["modal", "chat"]).default("modal"),
  sandboxNetwork: z.boolean().default(false).meta(USER_ONLY),
  sandboxWritable: strings.default([]).meta(USER_ONLY),
  verifyCommand: z.string().trim().default(""),
  promptsDirectory: z.string().trim().default(""),
  monthlyRequestLimit: z.int().nonnegative().default(MODEL_DEFAULTS.monthlyRequestLimit).meta(USER_ONLY),
  actions: z.enum(["auto", "tools", "text", "code"]).default(MODEL_DEFAULTS.actions),
  reasoningEffort: z.enum(["", ...REASONING_EFFORTS]).default(MODEL_DEFAULTS.reasoningEffort),
  mcpServers: entries.default({}).meta(USER_ONLY),
  hooks: entries.default({}).meta(USER_ONLY),
  api: z.enum(["auto", "chat", "responses", "vscode"]).default(MODEL_DEFAULTS.api).meta(USER_ONLY),
  requestBody: requestBody.default(MODEL_DEFAULTS.requestBody).meta(USER_ONLY),
  requestHeaders: requestHeaders.default(MODEL_DEFAULTS.requestHeaders).meta(USER_ONLY),
  profiles: entries.default({}).meta(USER_ONLY),
  profile: z.string().default("").meta(USER_ONLY),
});
export type Settings = z.infer<typeof settingsSchema>;

export function isUserOnly(name: keyof Settings): boolean {
  return settingsSchema.shape[name].meta()?.scope === USER_ONLY.scope;
}

/** Fills in the defaults. Throws, naming the setting, rather than run a task under a rule that it could not read. */
export function parseSettings(values: Record<string, unknown>): Settings {
  const parsed = settingsSchema.safeParse(values);
  if (!parsed.success) throw new Error(t("A setting is not valid. {0}", describeIssues(parsed.error, "myagent.")));
  return parsed.data;
}

/** Names each field that is wrong, and why. */
export function describeIssues(error: z.ZodError, prefix = ""): string {
  return error.issues
    .map(({ path, message }) => (path.length ? `${prefix}${path.join(".")}: ${message}` : message))
    .join("; ");
}

/** A misspelt `"run_comand": "deny"` would deny nothing. Notes such as `_comment` pass, and so do MCP tools. */
export function unknownNames(section: unknown, field: string, known: string[]): string[] {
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
