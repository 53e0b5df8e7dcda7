/** Folders that hold what was installed or built. They come after the user's own code, with or without a .gitignore. */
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

export function isDependency(path: string): boolean {
  return UP_TO_FOLDER.test(path);
}

/** What people call a project's virtualenv. */
export const VIRTUALENV_NAMES = [".venv", "venv", "env"];
