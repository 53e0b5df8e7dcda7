/** Reads the JSON files that a repository brings for other agents. */
import fs from "node:fs";
import path from "node:path";
import { t } from "../core/l10n";
import { isRecord } from "../core/util";
import { quietly } from "../system/files/disk";
import { repositoryAround } from "../system/git/run";
import { MAX_CONFIG_BYTES, parseUserJson } from "../system/store/json-file";

export const CLAUDE_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];

export interface FoundFile {
  /** Its workspace path. */
  file: string;
  root: string;
  json: Record<string, unknown>;
}

interface Source<Root> {
  folders: { roots: readonly Root[] };
  warn(text: string): void;
}

export async function filesNamed(
  names: string[],
  { folders, warn }: Source<{ path: string; prefix: string }>,
): Promise<FoundFile[]> {
  const found: FoundFile[] = [];
  for (const { path: root, prefix } of folders.roots) {
    for (const name of names) {
      const file = prefix ? `${prefix}/${name}` : name;
      const stat = quietly(() => fs.statSync(path.join(root, name), { throwIfNoEntry: false }));
      if (!stat?.isFile() || !stat.size) continue;
      const bytes = stat.size <= MAX_CONFIG_BYTES && quietly(() => fs.readFileSync(path.join(root, name)));
      const { json = {}, problem } = bytes
        ? await parseUserJson(bytes)
        : { problem: bytes === false ? t("The file is larger than 1 MB.") : t("It cannot be read.") };
      if (!problem && isRecord(json)) found.push({ file, root, json });
      else warn(`${file}: ${problem ?? t("It must be an object.")}`);
    }
  }
  return found;
}

/** The paths that `permissions.deny` closes with `Read(…)`, as globs. A denial only narrows, so it needs no consent. */
export function deniedReadsIn(files: FoundFile[], home = ""): string[] {
  return files.flatMap(({ root, json: { permissions } }) => {
    const rules = isRecord(permissions) && Array.isArray(permissions.deny) ? permissions.deny : [];
    return rules.flatMap((rule) => {
      const pattern = /^\s*Read\(\s*(.+?)\s*\)\s*$/i.exec(String(rule))?.[1];
      // Two slashes start at the disk's root, and one at the project's.
      const absolute = pattern?.replace(/^~(?=\/)/, `/${home}`).match(/^\/(\/.*)/)?.[1];
      if (!absolute || absolute.startsWith("/**/")) return absolute ?? pattern ?? [];
      const inner = path.relative(root, absolute).replaceAll(path.sep, "/");
      return inner.startsWith("..") ? [] : inner;
    });
  });
}

/** The same for the repository's own settings, where the workspace is one of its packages. */
export async function deniedReadsAbove({ folders, warn }: Source<{ real: string }>, home?: string): Promise<string[]> {
  const lists = folders.roots.map(async ({ real }) => {
    const top = repositoryAround(real) ?? real;
    const roots = top === real ? [] : [{ path: top, prefix: path.relative(real, top) }];
    const globs = deniedReadsIn(await filesNamed(CLAUDE_SETTINGS, { folders: { roots }, warn }), home);
    const way = path.relative(top, real).split(path.sep);
    return globs.map((glob) => {
      const parts = glob.replace(/^\.?\//, "").split("/");
      const shared = parts.findIndex((part, index) => index >= way.length || (part !== "*" && part !== way[index]));
      return shared < way.length ? glob : parts.slice(shared).join("/");
    });
  });
  return (await Promise.all(lists)).flat();
}
