/** Finds the commands behind sudo, env, sh -c and their kind. For refusing only: a wrapper is never allowed by what it wraps. */
import { braceExpand } from "minimatch";
import { pipedRemovals, scriptsStartedBy } from "./powershell/launchers";
import { cmdletNamed } from "./powershell/names";
import { programOf, type Script, type Word } from "./script";
import { parseScript } from "./shell-syntax";

/** Each wrapper, and its options that take a value. */
const WRAPPERS: Record<string, RegExp> = {
  sudo: /^-[A-Za-z]*[ugCDhpRTU]$|^--(user|group|chdir|host|prompt)$/,
  doas: /^-[uC]$/,
  env: /^-[uC]$|^--(unset|chdir)$/,
  timeout: /^-[sk]$|^--(signal|kill-after)$/,
  xargs: /^-[IEda]$/,
  exec: /^-a$/,
  stdbuf: /^-[ioe]$/,
  time: /^-[fo]$/,
  pkexec: /^--user$/,
  wsl: /^-[du]$|^--(distribution|user|cd)$/,
  strace: /^-[eops]$/,
  ...Object.fromEntries(
    [
      "nice",
      "ionice",
      "nohup",
      "setsid",
      "command",
      "builtin",
      "busybox",
      "toybox",
      "watch",
      "npx",
      "caffeinate",
      "noglob",
    ].map((name) => [name, /^$/]),
  ),
};
const SHELLS = /^((ba|z|da|k|c|tc|fi|a)?sh|su)$/;
const DEEPEST = 8;

/** `script` with every wrapped and nested command added, and variables that it sets itself filled in. */
export function unwrap(script: Script, depth = 0): Script {
  const commands = spelt(script).flatMap(peel);
  const sources = commands.flatMap(codeIn);
  // A shell that is given a script reads what was printed only if this same command line may have written the script.
  const readsCode = commands.some(
    (words) =>
      SHELLS.test(programOf(words[0])) &&
      !codeIn(words).length &&
      (script.redirects.length > 0 || script.inputs.length > 0 || !/\.\w+$/.test(words[1]?.value ?? "")),
  );
  const printed = commands
    .filter(([name]) => /^(echo|printf)$/.test(programOf(name)))
    .map((words) =>
      valuesOf(words)
        .filter((value) => !/^(-[neE]+|%[sb](\\n)?)$/.test(value))
        .join(" "),
    );
  if (readsCode) sources.push(...script.inputs, ...printed.map((text) => text.replaceAll("\\n", "\n")));
  if (commands.some((words) => programOf(words[0]) === "xargs")) {
    const piped = printed.flatMap((text) => text.split(" ")).map((value) => ({ value, expands: false, glob: false }));
    commands.push(...commands.map((words) => [...words, ...piped]));
  }

  const inner = [...sources.map((source) => parseScript(source)), ...commands.flatMap(scriptsStartedBy)];
  // PowerShell that is given no code reads it from the pipe.
  if (inner.some(({ unparsed, dialect }) => unparsed && dialect === "powershell"))
    inner.push(...[...script.inputs, ...printed].map((source) => parseScript(source, "powershell")));
  const nested = depth < DEEPEST ? inner.map((each) => unwrap(each, depth + 1)) : [];
  const redirects = script.redirects.flatMap((each) =>
    spell(each.target, script.variables).map((target) => ({ ...each, target })),
  );
  return {
    ...script,
    commands: [...commands, ...nested.flatMap((each) => each.commands)],
    redirects: [...redirects, ...nested.flatMap((each) => each.redirects)],
    mentions: [...script.mentions, ...nested.flatMap((each) => each.mentions)],
    piped: new Map([script, ...nested].flatMap((each) => [...each.piped])),
    forksItself: script.forksItself || nested.some((each) => each.forksItself),
    unparsed: script.unparsed || nested.some((each) => each.unparsed) || (depth >= DEEPEST && inner.length > 0),
  };
}

/** A wrapper with nothing to run yet, such as `timeout 5`. */
export function lacksCommand(words: Word[]): boolean {
  return Object.hasOwn(WRAPPERS, programOf(peel(words).at(-1)?.[0]));
}

export function valuesOf(words: Word[]): string[] {
  return words.slice(1).map((word) => word.value);
}

function spelt(script: Script): Word[][] {
  const { dialect, commands, variables } = script;
  if (dialect === "posix") return commands.map((words) => words.flatMap((word) => spell(word, variables)));
  const fill = (word: Word): Word => {
    const value = word.value.replace(/\$(\w+)/g, (whole, name: string) => variables.get(name.toLowerCase()) ?? whole);
    return word.expands && value !== word.value ? { ...word, value, cmdlet: cmdletNamed(value) } : word;
  };
  // The words as written stay too, since a variable may have been set in other ways as well.
  const all = [...commands, ...pipedRemovals(script)];
  return [...all, ...all.flatMap((words) => (words.some((word) => fill(word) !== word) ? [words.map(fill)] : []))];
}

function spell(word: Word, variables: Script["variables"]): Word[] {
  if (!word.expands) return [word];
  const filled = word.value.replace(
    /\$\{?(\w+)\}?/g,
    (whole, name: string) => variables.get(name) ?? (name === "IFS" ? " " : whole),
  );
  const values = /\$\(|`/.test(filled)
    ? [filled]
    : braceExpand(filled, { braceExpandMax: 200 }).flatMap((each) => each.split(/\s+/));
  return values.filter(Boolean).map((value) => ({ ...word, value, expands: /[$`~]/.test(value) }));
}

/** The command itself, then what it wraps, and so on. */
function peel(words: Word[]): Word[][] {
  const program = programOf(words[0]);
  if (program === "find") {
    const starts = words.flatMap(({ value }, index) => (/^-(exec|execdir|ok|okdir)$/.test(value) ? index + 1 : []));
    return [words, ...starts.flatMap((start) => peel(words.slice(start)))];
  }
  const takesValue = Object.hasOwn(WRAPPERS, program) ? WRAPPERS[program] : undefined;
  if (!takesValue || (program === "command" && /^-[vV]$/.test(words[1]?.value ?? ""))) return [words];
  const start = words.findIndex(
    ({ value }, index) =>
      index > 0 && !/^-|^\w+=|^[\d.]+[smhd]?$/.test(value) && !takesValue.test(words[index - 1]?.value ?? ""),
  );
  return start < 0 ? [words] : [words, ...peel(words.slice(start))];
}

/** The shell code that a command takes as arguments. */
function codeIn(words: Word[]): string[] {
  const [program, values] = [programOf(words[0]), valuesOf(words)];
  if (/^(eval|trap)$/.test(program)) return [values.join(" ")];
  if (program === "env") {
    const joined = values.findIndex((value) => /^(-S|--split-string=)./.test(value));
    if (joined >= 0)
      return [
        values
          .slice(joined)
          .join(" ")
          .replace(/^(-S|--split-string=)/, ""),
      ];
  }
  if (program === "watch") return values.filter((value) => value.includes(" "));
  const flag = SHELLS.test(program) ? /^(-[a-z]*c[a-z]*|--?command)$/i : program === "env" ? /^-S$/ : undefined;
  const at = flag ? values.findIndex((value) => flag.test(value)) : -1;
  return at < 0 ? [] : [...values.slice(at + 1), values.slice(at + 1).join(" ")];
}
