/** The AGENTS.md files that hold for a workspace and lie outside it: the user's own, and those of its repository. */
import fs from "node:fs";
import path from "node:path";
import { RULES_FILES } from "../../core/context/project";
import { repositoryAround } from "../git/run";
import { quietly } from "./disk";
import { decode } from "./encoding";
import type { Folders } from "./folders";

const MAX_BYTES = 1024 * 1024;

/** Outermost first. `home` is MyAgent's own folder. */
export async function outerRulesOf(folders: Folders, home: string): Promise<{ label: string; text: string }[]> {
  const found = new Map<string, { label: string; text: string }>();
  const add = async (file: string, label: string, within?: string): Promise<boolean> => {
    const real = quietly(() => fs.realpathSync.native(file));
    const stat = real ? fs.statSync(real) : undefined;
    // A repository's link must not pass off some other file as its rules.
    const isOwn = !within || (real?.startsWith(within + path.sep) && /\.md$/i.test(real));
    const bytes = real && isOwn && stat?.isFile() && stat.size <= MAX_BYTES && quietly(() => fs.readFileSync(real));
    const text = bytes ? (await decode(bytes))?.text.trim() : "";
    if (text && !found.has(file)) found.set(file, { label, text });
    return Boolean(text);
  };
  for (const name of RULES_FILES) if (await add(path.join(home, name), `~/.myagent/${name}`)) break;
  for (const { real, prefix } of folders.roots) {
    const top = repositoryAround(real) ?? real;
    const parts = path.relative(top, real).split(path.sep).filter(Boolean);
    for (const depth of parts.keys()) {
      const folder = path.join(top, ...parts.slice(0, depth));
      const up = (prefix && `${prefix}/`) + "../".repeat(parts.length - depth);
      if (folders.relative(folder, "real")) continue;
      for (const name of RULES_FILES) if (await add(path.join(folder, name), up + name, top)) break;
    }
  }
  return [...found.values()];
}
