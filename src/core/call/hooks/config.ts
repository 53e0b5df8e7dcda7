/** Reads hooks in Claude Code's form, grouped under matchers, and in VS Code's, which has no groups. */

import * as z from "zod";
import { t } from "../../l10n";
import { HOOK_POINTS, type HookPoint } from "../../log/events";
import type { Hook } from "../../ports/hooks";
import { describeIssues, unknownNames } from "../../settings/settings";
import { mostLike } from "../../text/similarity";
import { isRecord } from "../../util";

const DEFAULT_SECONDS = 60;
const MAX_SECONDS = 600;

const command = z.string().trim().min(1).optional();
const seconds = z.coerce.number().positive().optional();
/** Without these, such a hook would run on other calls or with other words than its author meant. */
const unsupported = z.never("is not supported").optional();
const hookSchema = z.object({
  type: z.literal("command", 'only "command" is supported').optional(),
  command,
  linux: command,
  osx: command,
  windows: command,
  timeout: seconds,
  timeoutSec: seconds,
  cwd: z.string().optional(),
  env: z.record(z.string(), z.coerce.string()).optional(),
  shell: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["bash", "powershell"]))
    .optional(),
  onFailure: z.coerce.string().toLowerCase().optional(),
  if: unsupported,
  args: unsupported,
});

/** One bad hook costs a warning that names its field, which starts with `field`. */
export function hooksIn(
  config: unknown,
  system: "linux" | "osx" | "windows",
  field: string,
  warn: (text: string) => void,
): Hook[] {
  const skip = (problem: string): [] => {
    warn(t("A hook is left out. {0}", problem));
    return [];
  };
  const hookOf = (entry: unknown, at: string, point: HookPoint, matcher: string): Hook | [] => {
    const parsed = hookSchema.safeParse(entry);
    if (!isRecord(entry)) return skip(`${at}: ${t("It must be an object.")}`);
    if (!parsed.success) {
      const problem = describeIssues(parsed.error, `${at}.`);
      if (String(entry.onFailure).toLowerCase() !== "block") return skip(problem);
      // Leaving it out would let through what it guards.
      return {
        point,
        matcher,
        command: String(entry.command),
        seconds: DEFAULT_SECONDS,
        blocksOnFailure: true,
        problem,
      };
    }
    const { timeout, timeoutSec, cwd, env, onFailure } = parsed.data;
    for (const text of unknownNames(entry, `${at}.`, [...Object.keys(hookSchema.shape), "matcher"])) warn(text);
    if (onFailure && onFailure !== "block") warn(t("{0} takes one of: {1}.", `${at}.onFailure`, "block"));
    // VS Code's own command for Windows is written for PowerShell.
    const shell = parsed.data.shell ?? (system === "windows" && parsed.data.windows ? "powershell" : undefined);
    const command = parsed.data[system] ?? parsed.data.command;
    if (!command) return skip(`${at}.command: ${t("It is missing.")}`);
    return {
      point,
      matcher,
      command,
      seconds: Math.min(timeout ?? timeoutSec ?? DEFAULT_SECONDS, MAX_SECONDS),
      shell,
      blocksOnFailure: onFailure === "block" || undefined,
      cwd,
      env,
    };
  };
  if (!isRecord(config)) return config === undefined ? [] : skip(`${field}: ${t("It must be an object.")}`);
  return Object.entries(config).flatMap(([name, groups]) => {
    const point = HOOK_POINTS.find((each) => each.toLowerCase() === name.toLowerCase());
    if (!point) {
      const meant = mostLike(name, HOOK_POINTS, (each) => each, 0.75);
      const problem = meant
        ? t("“{0}” is not known. Did you mean “{1}”?", name, meant)
        : t("MyAgent runs only {0}.", HOOK_POINTS.join(", "));
      return skip(`${field}.${name}: ${problem}`);
    }
    return [groups].flat().flatMap((group, index) => {
      const at = `${field}.${name}.${index}`;
      const { hooks, matcher = "" } = isRecord(group) ? group : {};
      if (typeof matcher !== "string" || !patternOf(matcher))
        return skip(`${at}.matcher: ${t("It is not a regular expression.")}`);
      if (hooks === undefined) return hookOf(group, at, point, matcher);
      return [hooks].flat().flatMap((entry, position) => hookOf(entry, `${at}.hooks.${position}`, point, matcher));
    });
  });
}

/** Plain names match whole, so that `Edit` is not `NotebookEdit`. Undefined for a broken regex. */
export function patternOf(matcher: string): RegExp | undefined {
  if (/^\s*\*?\s*$/.test(matcher)) return /^/;
  try {
    return new RegExp(/^[\w\s|,-]+$/.test(matcher) ? `^(?:${matcher.trim().replace(/\s*[|,]\s*/g, "|")})$` : matcher);
  } catch {
    return undefined;
  }
}
