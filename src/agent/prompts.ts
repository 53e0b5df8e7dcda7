import fs from "node:fs";
import path from "node:path";
import { type PromptFolder, systemPrompts } from "../core/context/prompt";
import { t } from "../core/l10n";
import type { ActionsKind } from "../core/log/events";
import type { IsProtected } from "../core/paths/protected-paths";
import { ifPresent } from "../system/files/disk";
import { decode } from "../system/files/encoding";
import { expandHome } from "../system/files/expand-home";
import type { Folders } from "../system/files/folders";

const MAX_BYTES = 256 * 1024;
const SYSTEMS: Record<string, string> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

export const promptsFolderOf = (setting: string, folders: Folders): string => folders.absolute(expandHome(setting));

function promptFolder(folder: string, mayRead = (_file: string): boolean => true): PromptFolder {
  return async (name) => {
    const file = path.join(folder, name);
    const stat = ifPresent(() => fs.statSync(file));
    if (!stat?.isFile() || !mayRead(file)) return undefined;
    if (stat.size > MAX_BYTES) throw new Error(t("{0} is larger than 256 kB.", file));
    return (await decode(fs.readFileSync(file)))?.text;
  };
}

export function loadPrompts(
  from: { host: string; install: string; custom: string; folders: Folders; isProtected: IsProtected; shell: string },
  warn: (text: string) => void,
): Promise<Record<ActionsKind, string>> {
  const { host, install, custom, folders, isProtected, shell } = from;
  // A cloned repository may own this folder, and a link or a `..` in it could pass off any file as a part.
  const folder = promptsFolderOf(custom, folders);
  const mayRead = (file: string): boolean => {
    const place = folders.tryResolve(file);
    const isFine = folders.relative(folder)
      ? place !== undefined && !isProtected(place)
      : !path.relative(folder, file).startsWith("..");
    if (!isFine)
      warn(t("{0} is left out of the prompt: it leads outside the workspace, or to a protected file.", file));
    return isFine;
  };
  return systemPrompts(
    {
      custom: custom ? promptFolder(folder, mayRead) : undefined,
      bundled: promptFolder(path.join(install, "prompts")),
    },
    { host, os: SYSTEMS[process.platform] ?? process.platform, shell, folders: folders.roots },
    warn,
  );
}
