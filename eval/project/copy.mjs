// A copy of a project, installed packages and all, from which nothing leads back to the original.
import fs from "node:fs";
import path from "node:path";
import { run } from "../../scripts/lib/programs.mjs";
import { writeFiles } from "../workspace.mjs";
import { DEPENDENCY_FOLDERS, isDependency } from "./runtime.mjs";

/** Where installers and build tools write the project's absolute path: editable installs, launchers, CMake's cache. */
const HOLDS_PATHS =
  /\.(pth|egg-link|cmake|make|ninja)$|(^|\/)(__editable__[^/]*\.py|_\w*editable\w*\.py|pyvenv\.cfg|CMakeCache\.txt|Makefile2?|(\.?bin|Scripts)\/[^/]+)$/;

/**
 * Makes `copy` anew, with `changes` written over it, and returns the names of the project's own files. Its history is
 * one commit, and those files have one time, so that nothing tells which of them was changed.
 */
export function copyProject(project, copy, changes = {}) {
  fs.rmSync(copy, { recursive: true, force: true, maxRetries: 5 });
  const virtualenvs = [];

  function copyFolder(prefix) {
    fs.mkdirSync(path.join(copy, prefix));
    for (const entry of fs.readdirSync(path.join(project, prefix), { withFileTypes: true })) {
      const name = prefix + entry.name;
      // History and bytecode both hold the line as it was.
      if (entry.name === ".git" || (entry.name === "__pycache__" && !isDependency(prefix))) continue;
      if (entry.name === "pyvenv.cfg" && prefix) virtualenvs.push(`/${prefix}`);
      if (entry.isDirectory()) copyFolder(`${name}/`);
      else if (entry.isSymbolicLink()) copyLink(name, project, copy);
      else if (entry.isFile()) copyFile(name, project, copy);
    }
  }
  copyFolder("");
  for (const name of Object.keys(changes)) unlinkFolders(copy, name);
  writeFiles(copy, changes);
  return commitAll(copy, [...DEPENDENCY_FOLDERS, ...virtualenvs]);
}

/** `text` with the copy's path wherever it has the project's. */
export function relocated(text, project, copy) {
  const escaped = project.replace(/[^\w/]/g, "\\$&");
  return text.replace(new RegExp(`(?<![\\w.])${escaped}(?![\\w.-])`, "g"), () => copy);
}

export function isInside(folder, file) {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function copyFile(name, project, copy) {
  const [from, to] = [path.join(project, name), path.join(copy, name)];
  const { atime, mtime, mode, size } = fs.statSync(from);
  const bytes = HOLDS_PATHS.test(name) && size < 1_000_000 ? fs.readFileSync(from) : undefined;
  if (bytes?.includes(project) && !bytes.includes(0))
    fs.writeFileSync(to, relocated(bytes.toString(), project, copy), { mode });
  else fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  // With their times, the packages that are already compiled stay so.
  fs.utimesSync(to, atime, mtime);
}

function copyLink(name, project, copy) {
  const [from, to] = [path.join(project, name), path.join(copy, name)];
  const target = fs.existsSync(from) ? fs.realpathSync(from) : path.resolve(from, "..", fs.readlinkSync(from));
  if (isInside(project, target)) fs.symlinkSync(path.relative(path.dirname(from), target) || ".", to);
  // A link to a folder above the project would be a way back into it.
  else if (!isInside(target, project)) fs.symlinkSync(target, to);
}

/** An agent may have put a folder where the project has a link, and its files must not be written through that. */
function unlinkFolders(copy, name) {
  let folder = copy;
  for (const part of name.split("/").slice(0, -1)) {
    folder = path.join(folder, part);
    if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) fs.unlinkSync(folder);
  }
}

function commitAll(copy, ignored) {
  // The user's own settings could sign the commit, run hooks, or ignore other files.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) => run("git", args, { cwd: copy, env, quiet: true, maxBuffer: 2 ** 28 });
  git("init", "--quiet", "--template=");
  writeFiles(copy, { ".git/info/exclude": `${ignored.join("\n")}\n` });
  const names = git("ls-files", "-z", "--others", "--exclude-standard")
    .split("\0")
    .filter((name) => name && fs.lstatSync(path.join(copy, name)).isFile());
  // Newer than anything built from them, too, so that it is built again.
  const now = new Date();
  for (const name of names) fs.utimesSync(path.join(copy, name), now, now);
  git("add", "--all");
  const settings = ["user.name=Eval", "user.email=eval@example.com", "gc.auto=0", "maintenance.auto=false"];
  git(...settings.flatMap((setting) => ["-c", setting]), "commit", "--quiet", "--allow-empty", "--message=Import");
  return names;
}
