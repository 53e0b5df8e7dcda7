import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

let fileCount = 0;

/** Helpers for the files under `root`. They go straight to the disk, behind the editor's back. */
export function filesIn(root) {
  const files = {
    root,
    path: (name) => path.resolve(root, name),
    exists: (name) => fs.existsSync(files.path(name)),
    read: (name) => fs.readFileSync(files.path(name), "utf8"),
    bytes: (name) => fs.readFileSync(files.path(name)),

    /** Takes { name: content }, and makes folders as needed. */
    write(contents) {
      for (const [name, content] of Object.entries(contents)) {
        fs.mkdirSync(path.dirname(files.path(name)), { recursive: true });
        fs.writeFileSync(files.path(name), content);
      }
    },

    /** Writes a file and returns its new name. VS Code remembers a name's text, encoding and Undo stack. */
    fresh(content, extension = "txt") {
      const name = `scratch-${++fileCount}.${extension}`;
      files.write({ [name]: content });
      return name;
    },
  };
  return files;
}

export function emptyFolder(folder) {
  for (const name of fs.readdirSync(folder)) {
    fs.rmSync(path.join(folder, name), { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Makes the folder a repository. Returns a way to run git there. */
export function commitAll(files) {
  const git = (args) => execSync(`git ${args}`, { cwd: files.root, encoding: "utf8" }).trimEnd();
  git("init -q && git config user.name t && git config user.email t@example.com && git add . && git commit -qm first");
  return git;
}
