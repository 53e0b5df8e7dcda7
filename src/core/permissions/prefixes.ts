/** Whole-word command prefixes: what allowedCommands and Always Allow cover. */
import { unique } from "../util";
import { abbreviates } from "./powershell/launchers";
import { cmdletNamed } from "./powershell/names";
import { commandOf, isUnknownProgram, programOf, quote, type Script, type Word } from "./script";
import { parseScript } from "./shell-syntax";
import { lacksCommand } from "./unwrap";

/** Programs that run whatever their arguments say, so that their name alone would allow everything. */
const RUNS_ANYTHING =
  /^((ba|z|da|k|c|tc|fi|a)?sh|pwsh|powershell|cmd|busybox|node(js)?|deno|bun|tsx|ts-node|(i?pythonw?|pypy|ruby|perl|php|lua|luajit)[\d.]*|py|rscript|java|osascript|tclsh|[gm]?awk|sed|find|env|sudo|doas|su|xargs|eval|exec|source|\.|command|builtin|time|timeout|nice|nohup|setsid|stdbuf|watch|ssh|npx|pnpx|bunx|uvx|ionice|toybox|pkexec|chroot|strace|flock|parallel|caffeinate|noglob|trap|alias|irb|julia|start|start-process|wsl|iex|invoke-(expression|command|item)|start-(job|threadjob)|foreach-object|(set|new)-alias|import-module)$/;

/** Programs whose next word says what they do, and the subcommands of which the same is true. */
const HAS_SUBCOMMANDS =
  /^(git|npm|pnpm|yarn|cargo|go|docker|podman|kubectl|gh|pip3?|uv|poetry|conda|dotnet|mvn|gradlew?|make|bundle|composer|brew|apt(-get)?|systemctl|terraform)$/;
const NAMES_A_TARGET = /^(run|run-script|compose|mod|tool)$/;
const RUNS_A_PROGRAM = /^(exec|x|dlx)$/;

/** Removing and overwriting are granted with all their arguments, never by name. */
const HARD_TO_UNDO =
  /^(rm|rmdir|mv|dd|chmod|chown|kill|pkill|killall|curl|wget|(remove|move)-item|clear-content|stop-process|invoke-(webrequest|restmethod))$/;
const OVERWRITES_FILES = /^(clean|restore|rm|checkout)$/;

/** Options with which a program that is trusted to look runs another or writes. A prefix covers them only by naming them. */
const REACHES_FURTHER = new Map([
  ["find", /^-(exec|execdir|ok|okdir|delete|fprint[0f]?|fls)$/],
  ["git", /^--(output|upload-pack|receive-pack|exec|open-files-in-pager)(=|$)/],
  ["rg", /^--(pre|hostname-bin)(=|$)/],
  ["sort", /^-[a-z]*o|^--(o|com)/],
]);

/** What makes an everyday git command throw work away. Here too, a prefix covers it only by naming it. */
const DISCARDS = new Map([
  ["branch", /^-[a-z]*[dDfMC]|^--(d|forc)/],
  ["tag", /^-[a-z]*[df]|^--(d|forc)/],
  ["push", /^-[a-z]*[df]|^--(de|forc|mi|pru)|^[+:]/],
  ["stash", /^(drop|clear)$/],
  ["reset", /^--(h|me)/],
  ["checkout", /^-[a-z]*[fB]|^--(f|$)|^\.\/?$/],
  ["clean", /^-[a-z]*f|^--f/],
  ["restore", /^-[a-zA-Z]*W|^--w/],
  ["switch", /^-[a-z]*[fC]|^--(f|di)/],
  ["remote", /^(remove|rm|set-url|prune)$/],
  ["worktree", /^(remove|prune)$/],
  ["reflog", /^(expire|delete|drop)$/],
]);

/** Prefixes are quoted as for a POSIX shell on every system, but on Windows a backslash is part of a path. */
function wordsOfPrefix(prefix: string, dialect: Script["dialect"]): Word[] {
  if (dialect === "posix") return parseScript(prefix).commands[0] ?? [];
  const [name, ...rest] = parseScript(prefix.replace(/\\(?!')/g, "/")).commands[0] ?? [];
  return name ? [{ ...name, cmdlet: cmdletNamed(name.value) }, ...rest] : [];
}

export function isCovered(words: Word[], prefixes: readonly string[], dialect: Script["dialect"]): boolean {
  const spelling = (word: Word | undefined, index: number): string | undefined =>
    dialect === "powershell" && index === 0 ? (word?.cmdlet ?? word?.value.toLowerCase()) : word?.value;
  return prefixes.some((prefix) => {
    const wanted = wordsOfPrefix(prefix, dialect);
    const further = REACHES_FURTHER.get(programOf(words[0]));
    // A bare `git` is a prefix that only the user can write, and says that all of git is meant.
    const discards = programOf(wanted[0]) === "git" ? DISCARDS.get(wanted[1]?.value ?? "") : undefined;
    if (words.slice(wanted.length).some(({ value }) => further?.test(value) || discards?.test(value))) return false;
    return (
      wanted.length > 0 &&
      wanted.every((word, index) => spelling(words[index], index) === spelling(word, index) && !words[index]?.expands)
    );
  });
}

export function isAllowed({ opaque, commands, dialect }: Script, prefixes: readonly string[]): boolean {
  return !opaque && commands.length > 0 && commands.every((words) => isCovered(words, prefixes, dialect));
}

/** By any of its names. PowerShell also runs Get-Content for `content`. */
function isSameCommand(name: Word | undefined, wanted: Word | undefined): boolean {
  if (!wanted) return false;
  return (
    programOf(name) === programOf(wanted) || [commandOf(name), `get-${programOf(name)}`].includes(commandOf(wanted))
  );
}

/** A cmdlet takes its arguments in any order and case, and its parameters shortened. */
function hasArgument(words: Word[], { value: wanted }: Word): boolean {
  return words.some(({ value, isParameter }) =>
    isParameter
      ? abbreviates(value, wanted) || abbreviates(wanted, value)
      : value.toLowerCase() === wanted.toLowerCase(),
  );
}

/** Reads more loosely than allowing does: `/usr/bin/git -C sub push` counts as `git push`. */
export function deniedPrefix(script: Script, prefixes: readonly string[]): string | undefined {
  return prefixes.find((prefix) => {
    const [program, ...wanted] = wordsOfPrefix(prefix, script.dialect);
    return script.commands.some(([name, ...rest]) => {
      if (!isSameCommand(name, program)) return false;
      if (name?.cmdlet) return wanted.every((word) => hasArgument(rest, word));
      return [0, subjectOf(rest)].some((from) =>
        wanted.every(({ value }, index) => rest[from + index]?.value === value),
      );
    });
  });
}

/** Where the words start that follow a program's own options. */
function subjectOf(rest: Word[]): number {
  return rest.findIndex(
    ({ value }, index) =>
      !value.startsWith("-") &&
      !/^(-[Cc]|--(git-dir|work-tree|prefix|cwd|context|namespace))$/.test(rest[index - 1]?.value ?? ""),
  );
}

/** Whether a denied command could stand where the script's words are not known until it runs. */
export function mayHideDenied(script: Script, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => {
    const [program, ...wanted] = wordsOfPrefix(prefix, script.dialect);
    const hides = ([name, ...rest]: Word[]): boolean => {
      const deciding = name?.cmdlet
        ? rest
        : [0, subjectOf(rest)].flatMap((from) => rest.slice(from, from + wanted.length));
      return isUnknownProgram(name) || (isSameCommand(name, program) && deciding.some((word) => word.expands));
    };
    return script.unparsed || script.commands.some(hides);
  });
}

/** What Always Allow would add so that every part is covered. Empty when some part has no prefix that is safe to offer. */
export function prefixesToGrant(script: Script, allowed: readonly string[]): string[] {
  const prefixes = script.commands
    .filter((words) => !isCovered(words, allowed, script.dialect))
    .map((words) => (isCovered(words, [prefixOf(words)], script.dialect) ? prefixOf(words) : ""));
  return prefixes.includes("") ? [] : unique(prefixes);
}

function prefixOf(words: Word[]): string {
  const kept = words.slice(0, prefixLength(words));
  const lacksSubject = kept
    .slice(1)
    .every(({ value }) => value.startsWith("-") && !/^(--version|--help|-V)$/.test(value));
  const endsInRunner = RUNS_ANYTHING.test(
    programOf(kept.findLast(({ value }) => !value.startsWith("-"))).replace(/^\.$/, ""),
  );
  const program = commandOf(words[0]);
  const needsSubject =
    RUNS_ANYTHING.test(program) || HARD_TO_UNDO.test(program) || (HAS_SUBCOMMANDS.test(program) && program !== "make");
  const last = kept.at(-1)?.value ?? "";
  const lacksTarget =
    HAS_SUBCOMMANDS.test(program) &&
    !/^(cargo|dotnet|make)$/.test(program) &&
    (NAMES_A_TARGET.test(last) || RUNS_A_PROGRAM.test(last));
  if (kept.some((word) => word.expands) || (lacksSubject && needsSubject) || lacksTarget || lacksCommand(kept))
    return "";
  if (endsInRunner && kept.length > 1 && !/^(--version|--help|-V)$/.test(kept.at(-1)?.value ?? "")) return "";
  return kept.map(({ value }) => quote(value)).join(" ");
}

function prefixLength(words: Word[]): number {
  const program = commandOf(words[0]);
  const [second = "", third = ""] = words.slice(1).map((word) => word.value);
  if (RUNS_ANYTHING.test(program) || HARD_TO_UNDO.test(program)) {
    if (/^py/.test(program) && second === "-m") return 3;
    const namesScript = /\.([cm]?[jt]s|py|rb|pl|php|sh|lua|ps1)$/.test(second) && !HARD_TO_UNDO.test(program);
    return namesScript || (/x$/.test(program) && /^\w/.test(second)) ? 2 : words.length;
  }
  if (!HAS_SUBCOMMANDS.test(program)) return 1;
  if (program === "git" && OVERWRITES_FILES.test(second))
    return second === "checkout" && third === "-b" ? 3 : words.length;
  if (second.startsWith("-") || RUNS_A_PROGRAM.test(second)) return words.length;
  if (!NAMES_A_TARGET.test(second)) return 2;
  return third.startsWith("-") || RUNS_ANYTHING.test(third) ? words.length : 3;
}
