import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type PromptFolder, systemPrompts } from "../core/context/prompt";
import type { ActionsKind } from "../core/events";
import { t } from "../core/l10n";
import { ifPresent } from "../system/files/disk";
import { decode } from "../system/files/encoding";
import type { Folders } from "../system/files/folders";

const MOST_BYTES = 256 * 1024;
const SYSTEMS: Record<string, string> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

function promptFolder(folder: string): PromptFolder {
  return async (name) => {
    const file = path.join(folder, name);
    const stat = ifPresent(() => fs.statSync(file));
    // A link could pass off a secret as a part: a cloned repository may own this folder.
    if (!stat?.isFile() || !fs.realpathSync(file).endsWith(".txt")) return undefined;
    if (stat.size > MOST_BYTES) throw new Error(t("{0} is larger than 256 kB.", file));
    return (await decode(fs.readFileSync(file)))?.text;
  };
}

export function loadPrompts(
  from: { install: string; custom: string; folders: Folders; shell: string },
  warn: (text: string) => void,
): Promise<Record<ActionsKind, string>> {
  const { install, custom, folders, shell } = from;
  return systemPrompts(
    {
      custom: custom ? promptFolder(folders.absolute(custom.replace(/^~(?=[\\/])/, os.homedir()))) : undefined,
      bundled: promptFolder(path.join(install, "prompts")),
    },
    { os: SYSTEMS[process.platform] ?? process.platform, shell, folders: folders.roots },
    warn,
  );
}
