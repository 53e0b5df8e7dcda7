import fs from "node:fs";
import path from "node:path";
import { t } from "../core/l10n";
import { CONFIG_NAME } from "./config";
import type { Options } from "./options";

const TEMPLATE = {
  llm: { provider: "ollama", base_url: "http://localhost:11434/v1", model: "qwen3", api_key: "", timeout: 600 },
  // Edits and commands are left out: they ask by default, and a level named here would outrank --mode auto.
  permissions: { read_file: "auto", list_files: "auto", search_files: "auto" },
};

/** Writes a config to fill in and, where a folder is named, the bundled prompt. Returns the files that it wrote. */
export function init({ config = CONFIG_NAME, prompts, force }: Options, install: string): string[] {
  const files = new Map([[config, `${JSON.stringify(TEMPLATE, null, 2)}\n`]]);
  if (prompts) {
    const bundled = (name: string): string => fs.readFileSync(path.join(install, "prompts", name), "utf8");
    const parts = bundled("00-seq.txt").match(/^[\w-]+/gm) ?? [];
    for (const name of ["00-seq", ...parts]) files.set(path.join(prompts, `${name}.txt`), bundled(`${name}.txt`));
  }
  const existing = [...files.keys()].filter((file) => fs.existsSync(file));
  if (existing.length && !force)
    throw new Error(
      t("Nothing was written, since this exists: {0}. Add --force to overwrite it.", existing.join(", ")),
    );
  for (const [file, text] of files) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode: file === config ? 0o600 : undefined });
  }
  return [...files.keys()];
}
