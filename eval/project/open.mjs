// What the eval needs to know of a project, read from a first copy.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { fingerprint } from "../workspace.mjs";
import { copyProject, isInside } from "./copy.mjs";
import { isSource } from "./source.mjs";
import { findTestCommand } from "./tests.mjs";

/** Larger files are generated or bundled. */
const SOURCE_LIMIT = 500_000;

/** Resolves to { folder, copy, command, sources, sha256 }. `sources` has the text of each file that may get a fault. */
export async function openProject({ project, test }, scratch) {
  const folder = fs.realpathSync(project);
  if (isInside(folder, scratch)) throw new Error(`--project: ${folder} holds the temporary folder for its own copy.`);
  const copy = path.join(scratch, "workspace");
  const names = copyProject(folder, copy);
  const command = test ?? (await findTestCommand(copy));
  if (!command) throw new Error(`MyAgent finds no test command in ${folder}. Give one with --test.`);

  const files = names.map((name) => [name, fs.readFileSync(path.join(folder, name))]);
  const sources = files
    .filter(([name, bytes]) => isSource(name) && bytes.length < SOURCE_LIMIT && isUtf8(bytes))
    .map(([name, bytes]) => [name, bytes.toString()]);
  if (!sources.length) throw new Error(`${folder} has no source, apart from tests, in a language that MyAgent parses.`);
  return {
    folder,
    copy,
    command,
    sources: Object.fromEntries(sources),
    sha256: fingerprint(Object.fromEntries(files)),
  };
}
