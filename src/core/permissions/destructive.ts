/** Commands that no setting allows. A net for a model's blunder: a program can do all of this unseen. */
import { isUnknownProgram, programOf, type Script, type Word } from "./script";
import { valuesOf } from "./unwrap";

const DISK = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|r?disk|mapper\/|md\d|dm-\d|loop\d|k?mem$)|physicaldrive\d/i;
const FORMATS = /^(mkfs(\..+)?|mke2fs|mkswap|mkdosfs|mkntfs|newfs(_.+)?|format-volume|clear-disk|diskpart)$/;
const WRITES_ARGUMENTS = /^(tee|shred|wipefs|blkdiscard|truncate|sgdisk)$/;
const REMOVES = /^(rm|remove-item|ri|rd|rmdir|del|erase)$/;
const RECURSIVE = /^-(?!force$|filter$|verbose$|erroraction$|literalpath$|confirm)[a-z]*r|^--r|^\/s$/i;
const RM_FLAGS = /^-[rRfdv]+$|^--(recursive|force|no-preserve-root)$/;
/** The root and the system's folders, home, the current folder and those above it. */
const EVERYTHING =
  /^(\/|\/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|srv|usr|var|Users|System|Library|Applications)|\/(home|Users)\/[^/]+|[A-Z]:(\/(Windows(\/System32)?|Program Files( \(x86\))?|ProgramData|Users(\/[^/]+)?))?|~[\w-]*|\.|\.\.(\/\.\.)*)$/i;
const WINDOWS_FOLDERS: Record<string, string> = {
  home: "~",
  userprofile: "~",
  homepath: "~",
  homedrive: "C:",
  systemdrive: "C:",
  systemroot: "C:/Windows",
  windir: "C:/Windows",
  programfiles: "C:/Program Files",
};

/** `script` must be unwrapped. `roots` are the workspace folders' own paths. */
export function destructionIn(script: Script, roots: readonly string[]): string | undefined {
  if (script.forksItself) return "a fork bomb";
  if (script.redirects.some(({ target, writes }) => writes && DISK.test(normalised(target.value))))
    return "writing to a disk device";
  for (const words of script.commands) {
    const [program, values] = [programOf(words[0]), valuesOf(words)];
    if (FORMATS.test(program) || (program === "format" && /^[a-z]:/i.test(values[0] ?? ""))) return "formatting a disk";
    if (writtenBy(program, values).some((path) => DISK.test(normalised(path)))) return "writing to a disk device";
    const target = removedBy(words).find((path) => isEverything(path, roots));
    if (target) return `recursive removal of ${target}`;
  }
  return undefined;
}

function writtenBy(program: string, values: string[]): string[] {
  if (program === "dd") return values.flatMap((value) => (value.startsWith("of=") ? value.slice(3) : []));
  if (/^(cp|mv|install)$/.test(program)) return values.slice(-1);
  return WRITES_ARGUMENTS.test(program) ? values : [];
}

function removedBy(words: Word[]): string[] {
  const [program, values] = [programOf(words[0]), valuesOf(words)];
  if (program === "find") {
    const removes = values.some(
      (value, index) => value === "-delete" || (/^-exec/.test(value) && /(^|\/)rm$/.test(values[index + 1] ?? "")),
    );
    const selects = values.some(
      (value, index) =>
        values[index + 1] !== "*" &&
        /^-(i?name|i?path|i?regex|i?lname|empty|newer\w*|xtype|perm|[amc](time|min)|size|user)$/.test(value),
    );
    const starts = values.slice(
      0,
      values.findIndex((value) => /^-[a-z]/.test(value)),
    );
    if (!removes || selects) return [];
    return starts.length ? starts : ["."];
  }
  // A program that is only known when it runs might be rm.
  const removes = REMOVES.test(program) || (isUnknownProgram(words[0]) && RM_FLAGS.test(values[0] ?? ""));
  return removes && values.some((value) => RECURSIVE.test(value))
    ? values.filter((value) => !value.startsWith("-"))
    : [];
}

function isEverything(target: string, roots: readonly string[]): boolean {
  const spelt = target
    .replace(/^(\\\\|\/\/)[?.][\\/]|^(\S+\/)?FileSystem::/i, "")
    .replace(/^\$\{?env:(\w+)\}?|^%(\w+)%/i, (whole, a, b) => WINDOWS_FOLDERS[(a ?? b).toLowerCase()] ?? whole)
    .replace(/^\$(\{HOME[^}]*\}|HOME\b)/i, "~")
    .replace(/^(\$\{?PWD\}?|\$?\((pwd|gl|Get-Location)\)|`pwd`)(\.Path)?/i, ".");
  const path = normalised(spelt.replace(/(^|\/)(\.?\?*\*[*?]*|\*\.\*|\.\[[!^]\.\]\*)(?=\/|$)(?!\/+[^/*])/g, "$1."));
  // Windows and macOS ignore case, and a drive's letter comes in either.
  const holds = (root: string): boolean => `${normalised(root)}/`.toLowerCase().startsWith(`${path.toLowerCase()}/`);
  return target !== "" && (EVERYTHING.test(path) || roots.some(holds));
}

function normalised(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    const climbs = part === ".." && (parts.length ? parts.at(-1) !== ".." : path.startsWith("/"));
    if (climbs) parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return (path.startsWith("/") ? "/" : "") + parts.join("/") || ".";
}
