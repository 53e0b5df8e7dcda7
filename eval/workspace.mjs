// Folders as plain objects, from a relative path to its content.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** Null in place of a content deletes the file. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // Removed first, so that a link which an agent left there is not written through.
    fs.rmSync(file, { recursive: true, force: true });
    if (content !== null) fs.writeFileSync(file, content);
  }
}

/** Regular files only, in a fixed order. */
export function readFiles(folder, prefix = "", isWanted = () => true) {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  const files = {};
  for (const entry of entries) {
    const file = path.join(folder, entry.name);
    if (entry.isFile() && isWanted(prefix + entry.name)) files[prefix + entry.name] = fs.readFileSync(file);
    else if (entry.isDirectory() && entry.name !== "node_modules") {
      Object.assign(files, readFiles(file, `${prefix}${entry.name}/`, isWanted));
    }
  }
  return files;
}

/** One SHA-256 over every name and content. */
export function fingerprint(files) {
  const hash = createHash("sha256");
  for (const [name, content] of Object.entries(files)) hash.update(`${name}\0${content.length}\0`).update(content);
  return hash.digest("hex");
}

export function changedPaths(before, after) {
  const isSame = (name) => name in before && name in after && Buffer.from(before[name]).equals(after[name]);
  return Object.keys({ ...before, ...after }).filter((name) => !isSame(name));
}
