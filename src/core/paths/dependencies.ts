/** Folders that hold what was installed or built. They come after the user's own code, with or without a .gitignore. */
import type { Workspace } from "../ports/workspace";

export const DEPENDENCY_FOLDERS = [
  "node_modules",
  "bower_components",
  ".yarn",
  ".pnpm-store",
  ".venv",
  "venv",
  "site-packages",
  "__pycache__",
  "vendor",
  "Pods",
  "target",
];

const UP_TO_FOLDER = new RegExp(`^(?:.*?/)??(?:${DEPENDENCY_FOLDERS.join("|").replaceAll(".", "\\.")})(?=/)`);

/** The outermost such folder that holds `path`. Folders down to `below`, which somebody has asked for, do not count. */
export function dependencyFolderOf(path: string, below = "."): string | undefined {
  const start = below === "." ? 0 : below.length + 1;
  const folder = UP_TO_FOLDER.exec(path.slice(start))?.[0];
  return folder && path.slice(0, start) + folder;
}

/** Below the top, people give these names to their own code too. Beside such a file, a tool has made the folder. */
const MANIFESTS: Record<string, string[]> = {
  vendor: ["go.mod", "composer.json", "Gemfile", "Cargo.toml"],
  target: ["Cargo.toml", "pom.xml", "build.sbt"],
};

/** Like `dependencyFolderOf`, but sure enough to leave a file out, and not only to put it last. */
export function installedFolders(workspace: Pick<Workspace, "resolve" | "kindOf">): typeof dependencyFolderOf {
  const known = new Map<string, boolean>();
  const isInstalled = (folder: string): boolean => {
    const [, parent, name = ""] = /^(.*\/)?(.*)$/s.exec(folder) ?? [];
    const exists = (file: string): boolean => {
      try {
        return Boolean(workspace.kindOf(workspace.resolve(parent + file)));
      } catch {
        return false;
      }
    };
    return !parent || (MANIFESTS[name]?.some(exists) ?? true);
  };
  const folderOf: typeof dependencyFolderOf = (path, below) => {
    const folder = dependencyFolderOf(path, below);
    if (!folder) return undefined;
    if (!known.has(folder)) known.set(folder, isInstalled(folder));
    return known.get(folder) ? folder : folderOf(path, folder);
  };
  return folderOf;
}

export function isDependency(path: string): boolean {
  return UP_TO_FOLDER.test(path);
}

/** What people call a project's virtualenv. */
export const VIRTUALENV_NAMES = [".venv", "venv", "env"];
