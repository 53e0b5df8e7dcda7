/** A test file may import half the project, while the line that failed uses little of it. */
import { unique } from "../../util";
import type { Candidate } from "./candidates";
import type { ProjectFiles } from "./project-files";
import { isTestFile, stemOf } from "./references";
import { definitionPattern } from "./terms";

const MOST_NAMES = 60;
const LONGEST_LINE = 200;
const namesIn = (lines: string[]): string[] =>
  unique(lines.join("\n").match(/[A-Za-z_]\w*/g) ?? []).slice(0, MOST_NAMES);

/** The imports of this file that its failing lines use, directly or through a variable. A test's helpers are no lead. */
export async function importsUsedOn(files: ProjectFiles, { path, lines }: Candidate): Promise<string[]> {
  const all = ((await files.read(path)) ?? "").split("\n");
  const failing = lines.map((line) => all[line - 1] ?? "");
  const own = namesIn(failing);
  const assignments = all.filter((line) => {
    const [, target = ""] = /^([^=(]*)=(?!=)/.exec(line) ?? [];
    return namesIn([target]).some((name) => own.includes(name));
  });
  const names = namesIn([...failing, ...assignments]);
  if (!names.length) return [];
  // At the margin, since a variable inside some function is not what was imported.
  const defines = new RegExp(`^(?=\\S).{0,30}?(?:${definitionPattern(names)})`);
  const definesOne = (text = ""): boolean => text.split("\n").some((line) => defines.test(line.slice(0, LONGEST_LINE)));
  const used: string[] = [];
  for (const imported of (await files.importedBy(path)).filter((each) => !isTestFile(each)))
    if (names.includes(stemOf(imported)) || definesOne(await files.read(imported))) used.push(imported);
  return used;
}
