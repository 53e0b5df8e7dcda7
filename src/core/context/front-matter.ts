/** The name and description of a SKILL.md. */
import { parse } from "yaml";

/** People write `description: Use when: …`, which is not YAML, and mean the whole line. So each field is read alone. */
export function frontMatterOf(text: string): Record<string, unknown> {
  const source = /^\s*---\r?\n([\s\S]*?)\r?\n---/.exec(text)?.[1] ?? "";
  const fields = source
    .replaceAll("\r\n", "\n")
    .matchAll(/^["']?(name|description)["']?[ \t]*:(.*(?:\n(?:[ \t].*|$))*)/gm);
  return Object.fromEntries([...fields].map(([, key, value = ""]) => [key, scalarOf(value)]));
}

function scalarOf(written: string): string {
  try {
    const { value } = parse(`value: ${written}`, { logLevel: "error", schema: "failsafe" });
    return typeof value === "string" ? value : written.trim();
  } catch {
    return written.trim();
  }
}
