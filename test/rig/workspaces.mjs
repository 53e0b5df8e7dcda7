import fs from "node:fs";
import path from "node:path";

/**
 * The kinds of window that a test can ask for, each with its workspace folders. They lie in `parent`, so that
 * "../name" is outside the workspace and still inside the scratch folder.
 */
export const WORKSPACES = {
  folder: { root: "project", folders: ["project"] },
  "multi-root": { root: "projects", folders: ["projects/api", "projects/web"] },
  none: { root: "unopened", folders: [] },
};

/** Returns what to `open`, the `root` of a test's files, and the `folders` to empty after each test. */
export function createWorkspace(kind, parent) {
  const root = path.join(parent, WORKSPACES[kind].root);
  const folders = WORKSPACES[kind].folders.map((folder) => path.join(parent, folder));
  for (const folder of [root, ...folders]) fs.mkdirSync(folder, { recursive: true });
  if (folders.length < 2) return { open: folders[0], root, folders };

  const open = path.join(parent, "test.code-workspace");
  fs.writeFileSync(open, JSON.stringify({ folders: folders.map((folder) => ({ path: folder })) }));
  return { open, root, folders };
}
