/** MCP entries as people paste them, from the setting, .mcp.json or .vscode/mcp.json. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseEnv } from "node:util";
import * as z from "zod";
import { t } from "../../core/l10n";
import { describeIssues } from "../../core/settings/settings";
import { mostLike } from "../../core/text/similarity";
import { isRecord, messageOf } from "../../core/util";
import { quietly } from "../files/disk";
import { variableIn } from "../shell/programs";

export type ServerConfig =
  | { command: string; args: string[]; env: Record<string, string>; cwd: string }
  /** Without a `type`, streamable HTTP is tried, and then SSE. */
  | { url: string; headers: Record<string, string>; type?: "http" | "sse" };

export interface Surroundings {
  /** What `${workspaceFolder}` and a relative `cwd` go by. */
  root: string;
  env: Record<string, string | undefined>;
  warn(text: string): void;
}

const scalar = z
  .union([z.string(), z.number(), z.boolean()], "must be a string, a number or a boolean")
  .transform(String);
const values = z.record(z.string(), scalar.nullable()).default({});
const entrySchema = z.object({
  type: z.string().optional(),
  command: z.string().trim().min(1).optional(),
  args: z.array(scalar).default([]),
  env: values,
  envFile: z.string().optional(),
  cwd: z.string().optional(),
  url: z.string().trim().optional(),
  headers: values,
});
const VARIABLE = /\$\{(?:(\w+):(?!-))?([\w.-]+?|\/)(?::-([^}]*))?\}/g;

export function isDisabled(entry: unknown): boolean {
  return isRecord(entry) && (String(entry.disabled) === "true" || String(entry.enabled) === "false");
}

/** Undefined for a bad entry, after a warning that names its field, which starts with `field`. */
export function serverConfigOf(entry: unknown, field: string, around: Surroundings): ServerConfig | undefined {
  try {
    return configOf(entry, field, around);
  } catch (error) {
    around.warn(t("An MCP server is left out. {0}", messageOf(error)));
    return undefined;
  }
}

function configOf(entry: unknown, field: string, around: Surroundings): ServerConfig {
  if (!isRecord(entry)) throw new Error(`${field}: ${t("It must be an object.")}`);
  for (const key of Object.keys(entry)) {
    const meant = mostLike(
      key.toLowerCase(),
      [...Object.keys(entrySchema.shape), "disabled"],
      (each) => each.toLowerCase(),
      0.7,
    );
    if (meant && meant !== key && key !== "enabled")
      around.warn(t("“{0}” is not known. Did you mean “{1}”?", `${field}.${key}`, meant));
  }
  const parsed = entrySchema.safeParse({ url: entry.serverUrl ?? entry.httpUrl, ...entry });
  if (!parsed.success) throw new Error(describeIssues(parsed.error, `${field}.`));
  const { type, command, args, env, envFile, cwd = ".", url, headers } = parsed.data;
  const fill = (text: string, name: string, own = {}): string => expand(text, `${field}.${name}`, around, own);
  const fillAll = (map: typeof env, name: string): Record<string, string> =>
    Object.fromEntries(
      Object.entries(map).flatMap(([key, value]) => (value === null ? [] : [[key, fill(value, `${name}.${key}`)]])),
    );
  const pathIn = (text: string, name: string): string => {
    const file = path.resolve(around.root, fill(text, name).replace(/^~(?=$|[\\/])/, os.homedir()));
    const stat = quietly(() => fs.statSync(file));
    if (name === "cwd" ? stat?.isDirectory() : stat?.isFile()) return file;
    throw new Error(`${field}.${name}: ${t("{0} does not exist.", file)}`);
  };
  if (command)
    return {
      command: fill(command, "command"),
      args: args.map((arg, index) => fill(arg, `args.${index}`, env)),
      env: {
        ...(envFile && parseEnv(new TextDecoder().decode(fs.readFileSync(pathIn(envFile, "envFile"))))),
        ...fillAll(env, "env"),
      } as Record<string, string>,
      cwd: pathIn(cwd, "cwd"),
    };
  if (url === undefined) throw new Error(`${field}.command: ${t("An entry needs a command or a url.")}`);
  const address = fill(url, "url");
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new Error(`${field}.url: ${t("It must start with http:// or https://.")}`);
  return {
    url: address,
    headers: fillAll(headers, "headers"),
    type: type === undefined ? undefined : type === "sse" ? type : "http",
  };
}

/** A bare `${NAME}` that is not set, or that the text or the entry's `own` environment sets, may be meant for the server's shell. */
function expand(text: string, field: string, { root, env, warn }: Surroundings, own: object): string {
  const known: Record<string, string> = {
    workspaceFolder: root,
    workspaceRoot: root,
    CLAUDE_PROJECT_DIR: root,
    workspaceFolderBasename: path.basename(root),
    userHome: os.homedir(),
    pathSeparator: path.sep,
    "/": path.sep,
  };
  return text.replace(VARIABLE, (whole, source: string | undefined, name: string, fallback?: string) => {
    if (source === "input")
      throw new Error(
        `${field}: ${t("{0} is not supported. Name an environment variable, as in {1}.", whole, `\${env:NAME}`)}`,
      );
    if (
      source
        ? source !== "env"
        : Object.hasOwn(own, name) ||
          text.split(/[^\w=]/).some((word) => word.startsWith(`${name}=`) && !word.endsWith("="))
    )
      return whole;
    const value = (!source && Object.hasOwn(known, name) ? known[name] : variableIn(env, name)) || fallback;
    if (value === undefined && (source || /^[A-Z_\d]+$/.test(name)))
      warn(`${field}: ${t("The variable {0} is not set.", name)}`);
    return value ?? (source ? "" : whole);
  });
}
