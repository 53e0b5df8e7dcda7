/** Whole-word command prefixes: what allowedCommands and Always Allow cover. */
import { unique } from "../util";
import { isUnknownProgram, parseScript, programOf, quote, type Script, type Word } from "./shell-syntax";
import { lacksCommand } from "./unwrap";

/** Programs that run whatever their arguments say, so that their name alone would allow everything. */
const RUNS_ANYTHING =
  /^((ba|z|da|k|c|tc|fi|a)?sh|pwsh|powershell|cmd|busybox|node(js)?|deno|bun|tsx|ts-node|(i?pythonw?|pypy|ruby|perl|php|lua|luajit)[\d.]*|py|rscript|java|osascript|tclsh|[gm]?awk|sed|find|env|sudo|doas|su|xargs|eval|exec|source|\.|command|builtin|time|timeout|nice|nohup|setsid|stdbuf|watch|ssh|npx|pnpx|bunx|uvx|ionice|toybox|pkexec|chroot|strace|flock|parallel|caffeinate|noglob|trap|alias|irb|julia|start|start-process|wsl|iex|invoke-expression)$/;

/** Programs whose next word says what they do, and the subcommands of which the same is true. */
const HAS_SUBCOMMANDS =
  /^(git|npm|pnpm|yarn|cargo|go|docker|podman|kubectl|gh|pip3?|uv|poetry|conda|dotnet|mvn|gradlew?|make|bundle|composer|brew|apt(-get)?|systemctl|terraform)$/;
const NAMES_A_TARGET = /^(run|run-script|compose|mod|tool)$/;
const RUNS_A_PROGRAM = /^(exec|x|dlx)$/;

/** Removing and overwriting are granted with all their arguments, never by name. */
const HARD_TO_UNDO = /^(rm|rmdir|mv|dd|chmod|chown|kill|pkill|killall|curl|wget|remove-item)$/;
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

function wordsOfPrefix(prefix: string): string[] {
  return parseScript(prefix).commands[0]?.map((word) => word.value) ?? [];
}

export function isCovered(words: Word[], prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => {
    const wanted = wordsOfPrefix(prefix);
    const further = REACHES_FURTHER.get(programOf(words[0]));
    // A bare `git` is a prefix that only the user can write, and says that all of git is meant.
    const discards = wanted[0] === "git" ? DISCARDS.get(wanted[1] ?? "") : undefined;
    if (words.slice(wanted.length).some(({ value }) => further?.test(value) || discards?.test(value))) return false;
    return wanted.length > 0 && wanted.every((value, index) => words[index]?.value === value && !words[index].expands);
  });
}

export function isAllowed(script: Script, prefixes: readonly string[]): boolean {
  return !script.opaque && script.commands.length > 0 && script.commands.every((words) => isCovered(words, prefixes));
}

/** Reads more loosely than allowing does: `/usr/bin/git -C sub push` counts as `git push`. */
export function deniedPrefix(script: Script, prefixes: readonly string[]): string | undefined {
  return prefixes.find((prefix) => {
    const [program, ...wanted] = parseScript(prefix).commands[0] ?? [];
    return script.commands.some(([name, ...rest]) => {
      if (!program || programOf(name) !== programOf(program)) return false;
      const start = rest.findIndex(
        ({ value }, index) =>
          !value.startsWith("-") &&
          !/^(-[Cc]|--(git-dir|work-tree|prefix|cwd|context|namespace))$/.test(rest[index - 1]?.value ?? ""),
      );
      return [0, start].some((from) => wanted.every(({ value }, index) => rest[from + index]?.value === value));
    });
  });
}

/** Whether a denied command could stand where the script's words are not known until it runs. */
export function mayHideDenied(script: Script, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => {
    const [program, ...wanted] = parseScript(prefix).commands[0] ?? [];
    const hides = ([name, ...rest]: Word[]): boolean =>
      isUnknownProgram(name) ||
      (programOf(name) === programOf(program) && rest.slice(0, wanted.length).some((word) => word.expands));
    return script.unparsed || script.commands.some(hides);
  });
}

/** What Always Allow would add so that every part is covered. Empty when some part has no prefix that is safe to offer. */
export function prefixesToGrant(script: Script, allowed: readonly string[]): string[] {
  const prefixes = script.commands
    .filter((words) => !isCovered(words, allowed))
    .map((words) => (isCovered(words, [prefixOf(words)]) ? prefixOf(words) : ""));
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
  const program = programOf(words[0]);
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
  const program = programOf(words[0]);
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
