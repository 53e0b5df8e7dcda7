/**
 * Hides the lines of protected files in a command's output. The rules ask about a command that is seen to read such a
 * file. This is for the rest: a script, a test that prints its settings, `git config --list`.
 */
import fs from "node:fs";
import path from "node:path";
import type { IsProtected } from "../../core/paths/protected-paths";
import { splitLines } from "../../core/text/hunks";
import { HIDDEN_LINE, unique } from "../../core/util";
import { quietly } from "../files/disk";
import { decode } from "../files/encoding";
import { configFilesOf } from "../git/run";
import type { Found } from "../sandbox/protected-files";

const LIMITS = { files: 1000, fileBytes: 256 * 1024, secrets: 5000 };
/** A shorter text, such as `DEBUG=1`, turns up in output that has nothing to do with the file. */
const SHORTEST = 8;
const SECRET_VALUE =
  /(?:pass|pwd|secret|token|key|auth|credential|salt|dsn)[\w.-]*["']?\s*[=:][ \t]*(?:"([^"\r\n]+)|'([^'\r\n]+)|(\S+))/gi;
/** Under any name, a long run of letters and digits is a key. */
const RANDOM = /(?<![\w+/-])([\w+/-]{16,})/g;
/** `postgres` or `src/keys` stands in much else. It is hidden only in its line. */
const PLAIN_WORD = /^[a-z/]{1,15}$/;
/** The password in an address, or a token in the user name's place. */
const IN_ADDRESS = /:\/\/(?:[^\s/:@]*:)?([^\s/@]+)@/g;
const IN_DIFF = /^([ +@\\\n-]|(index|new|old|deleted|rename|copy|similarity) )/;
const IN_GIT_CONFIG = /^\s*(?:extraheader|password|\w*token)\s*=\s*"?(?:.* )?([^\s"]+)/gim;

const capturesOf = (text: string, ...patterns: RegExp[]): string[] =>
  patterns.flatMap((pattern) => Array.from(text.matchAll(pattern), ([, ...groups]) => groups.join("")));

/** `roots` are the workspace's folders. The mask is given whole lines, in order. */
export async function maskFor(
  { hidden, readOnly }: Found,
  roots: string[],
  isProtected: IsProtected,
): Promise<(text: string) => string> {
  const secrets: string[] = [];
  const repositories = readOnly.filter((file) => path.basename(file) === ".git").map((file) => path.dirname(file));
  for (const file of unique([...roots, ...repositories].flatMap(configFilesOf)))
    secrets.push(...capturesOf(await textOf(file), IN_ADDRESS, IN_GIT_CONFIG));
  // Most of an editor's settings stand in other files too.
  const isSettings = (file: string): boolean =>
    /[\\/]\.vscode[\\/]|\.(code-workspace|mcp\.json)$|settings\.local\.json$/.test(file);
  for (const file of filesAmong([...hidden, ...readOnly.filter((each) => path.basename(each) !== ".git")])) {
    const text = await textOf(file);
    const lines = isSettings(file) ? [] : text.split(/[\r\n]+/).map((line) => line.trim());
    const keys = isSettings(file) ? [] : capturesOf(text, RANDOM).filter((run) => /\d/.test(run) && /[a-z]/i.test(run));
    const values = capturesOf(text, SECRET_VALUE, IN_ADDRESS).filter((value) => !PLAIN_WORD.test(value));
    for (const secret of [...lines, ...keys, ...values]) secrets.push(secret);
  }
  const kept = unique(secrets.filter((each) => each.length >= SHORTEST && /[\p{L}\p{N}]/u.test(each)))
    .slice(0, LIMITS.secrets)
    .sort((a, b) => b.length - a.length);
  const withoutDiffs = diffFilter(isProtected);
  return (text) => kept.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN_LINE), withoutDiffs(text));
}

/** A diff says whose lines it holds, also where they are no longer on disk, or git could not be asked beforehand. */
function diffFilter(isProtected: IsProtected): (text: string) => string {
  let isHiding = false;
  const filter = (line: string): string => {
    const names = /^diff --(?:git|cc|combined) (.*)/.exec(line)?.[1]?.replaceAll('"', "");
    if (names === undefined) {
      isHiding &&= IN_DIFF.test(line);
      return isHiding ? "" : line;
    }
    isHiding = [...names.split(/ (?=\w\/)/), ...names.split(" ")].some(isProtected);
    return isHiding ? `${line}${HIDDEN_LINE}\n` : line;
  };
  return (text) => (isHiding || text.includes("diff --") ? splitLines(text).map(filter).join("") : text);
}

function filesAmong(places: string[]): string[] {
  const [queue, files] = [[...places], [] as string[]];
  for (const place of queue) {
    if (queue.length < LIMITS.files && quietly(() => fs.lstatSync(place).isDirectory()))
      for (const name of quietly(() => fs.readdirSync(place)) ?? []) queue.push(path.join(place, name));
    else if (files.length < LIMITS.files) files.push(place);
  }
  return files;
}

async function textOf(file: string): Promise<string> {
  const stat = quietly(() => fs.statSync(file));
  const bytes = stat?.isFile() && stat.size <= LIMITS.fileBytes && quietly(() => fs.readFileSync(file));
  return (bytes && (await decode(bytes))?.text) || "";
}
