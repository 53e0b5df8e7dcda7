/** The front matter of a SKILL.md, as people type it. */
import { parse } from "yaml";
import { t } from "../l10n";
import { mostLike } from "../text/similarity";

const KEYS = ["name", "description", "disable-model-invocation", "arguments"];
const OPENING = /^\s*-{3,}[ \t]*\n/;
const CLOSING = /^[ \t]*(-{3,}|\.{3})[ \t]*$/m;

export interface FrontMatter {
  name?: string;
  description?: string;
  /** Only the user may invoke the skill. */
  isManual: boolean;
  /** The names of the words that follow `/name`, in order. */
  parameters: string[];
  /** For the user. */
  problems: string[];
}

/** People write `description: Use when: …`, which is not YAML, and mean the whole line. So each field is read alone. */
export function frontMatterOf(text: string): FrontMatter {
  const [, rest = ""] = text.replace(/\r\n?/g, "\n").split(new RegExp(`${OPENING.source}([^]*)`));
  const end = rest.search(CLOSING);
  const indent = /^\n*([ \t]*)/.exec(rest)?.[1] ?? "";
  const source = rest.slice(0, Math.max(0, end)).replace(new RegExp(`^${indent}`, "gm"), "");
  const fields = new Map<string, string>();
  const problems = rest && end < 0 ? [t("Its front matter has no closing ---.")] : [];
  for (const [, written = "", value = ""] of source.matchAll(
    /^["']?([\w-]+)["']?[ \t\u3000]*[:：](.*(?:\n(?:[ \t].*|- .*|$))*)/gm,
  )) {
    const key = written.toLowerCase().replaceAll("_", "-");
    const meant = mostLike(key, KEYS, (each) => each, 0.75);
    // YAML would end "Use colour #fff" at the #.
    const isProse = key === "description" && !/^\s*["'|>]/.test(value);
    if (meant === key) fields.set(key, isProse ? value.trim() : scalarOf(value));
    else if (meant && key !== "argument-hint")
      problems.push(t("“{0}” is not known. Did you mean “{1}”?", written, meant));
  }
  // A list in either of YAML's forms, of names or of entries with a `name`, or names with spaces between them.
  const listed = fields.get("arguments") ?? "";
  const names = listed.includes(":") ? /(?<=\bname:\s*["']?)[\p{L}_][\p{L}\d_-]*/gu : /[\p{L}_][\p{L}\d_-]*/gu;
  const parameters = listed.match(names) ?? [];
  const manual = fields.get("disable-model-invocation");
  const isManual = manual !== undefined && !/^(false|no|off|0)$/i.test(manual);
  if (!problems.length && !fields.get("description") && !isManual)
    problems.push(t("It has no description between --- lines at its top, so the model cannot tell when to use it."));
  return { name: fields.get("name"), description: fields.get("description"), isManual, parameters, problems };
}

function scalarOf(written: string): string {
  try {
    const { value } = parse(`value: ${written}`, { logLevel: "error", schema: "failsafe" });
    return typeof value === "string" ? value : written.trim();
  } catch {
    return written.trim();
  }
}
