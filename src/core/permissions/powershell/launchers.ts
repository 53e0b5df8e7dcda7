/** What PowerShell's and Windows' own ways of starting a command would start. For refusing only. */
import { commandOf, emptyScript, type Script, UNKNOWN_PROGRAM, type Word } from "../script";
import { parseScript } from "../shell-syntax";

const plain = (value: string): Word => ({ value, expands: false, glob: false });
const scriptOf = (commands: Word[][]): Script => ({ ...emptyScript("powershell"), commands });
const unreadable = (): Script => ({ ...emptyScript("powershell"), unparsed: true });

/** PowerShell takes any start of a parameter's name for the whole. */
export function abbreviates(given: string, name: string): boolean {
  return given.length > 1 && name.toLowerCase().startsWith(given.toLowerCase());
}

export function scriptsStartedBy([name, ...rest]: Word[]): Script[] {
  const command = commandOf(name);
  if (/^(iex|invoke-expression)$/.test(command)) return code(rest.filter((word) => !word.isParameter));
  if (/^(pwsh|powershell)$/.test(command)) return startedByPowerShell(rest);
  if (command === "start-process") return [scriptOf([startedProcess(rest)])];
  if (command === "cmd") {
    const line = /(?:^| )\/+[ckr](.*)/is.exec(rest.map(({ value }) => value).join(" "))?.[1];
    return line === undefined ? [unreadable()] : [scriptOf(commandsOfCmd(line))];
  }
  // After these, any name may stand for any program.
  const renames =
    /^(set|new|import)-alias$/.test(command) ||
    (/^(set|new|copy|rename)-/.test(command) && rest.some(({ value }) => /^(alias|function):/i.test(value)));
  return renames ? [scriptOf([[UNKNOWN_PROGRAM]])] : [];
}

/** Code that comes down a pipe, or out of a variable, cannot be read. */
function code(words: Word[]): Script[] {
  const source = words.map(({ value }) => value).join(" ");
  const isKnown = /^(?!-?$)/.test(source) && !words.some(({ value, expands }) => expands && /[$(]/.test(value));
  return [parseScript(source, "powershell"), ...(isKnown ? [] : [unreadable()])];
}

const VALUED_OPTIONS = ["-executionpolicy", "-ep", "-workingdirectory", "-wd", "-windowstyle", "-outputformat", "-of"];

function startedByPowerShell(words: Word[]): Script[] {
  for (let index = 0; index < words.length; index++) {
    const value = words[index]?.value ?? "";
    const option = value.replace(/^(--|\/(?=\w+$))/, "-");
    // With no option, version 5 takes the rest for a command.
    if (!option.startsWith("-")) return code(words.slice(index));
    if (abbreviates(option, "-command") || /^-(cwa|commandwithargs)$/i.test(option))
      return code(words.slice(index + 1));
    if (abbreviates(option, "-encodedcommand") || /^-ec$/i.test(option)) break;
    if (abbreviates(option, "-file") && words[index + 1]?.value !== "-") return [scriptOf([words.slice(index + 1)])];
    if (abbreviates(option, "-version") && index === words.length - 1) return [];
    if (VALUED_OPTIONS.some((each) => abbreviates(option, each))) index++;
    else if (!/^-(no|sta$|mta$|l)/i.test(option)) break;
  }
  return [unreadable()];
}

const NOT_THE_COMMAND = /^-(wo|wi|verb$|r|cr|er|ea$|en)/i;

function startedProcess(words: Word[]): Word[] {
  const follows = (index: number, pattern: RegExp): boolean =>
    Boolean(words[index - 1]?.isParameter) && pattern.test(words[index - 1]?.value ?? "");
  const kept = words.filter((word, index) => !word.isParameter && !follows(index, NOT_THE_COMMAND));
  const program = words.find((_, index) => follows(index, /^-(f|path|pspath)/i)) ?? kept[0] ?? UNKNOWN_PROGRAM;
  // The arguments are joined to one line, which the program splits again.
  const rest = kept
    .filter((word) => word !== program)
    .flatMap((word) => (word.value.match(/[^\s"]+/g) ?? []).map((value) => ({ ...word, value })));
  return [program, ...rest];
}

/** Loosely: every part between cmd.exe's separators, and after a keyword every word, may start a command. */
function commandsOfCmd(line: string): Word[][] {
  return line
    .replace(/[\^"@]/g, "")
    .split(/[&|()\n]/)
    .map((part) => (part.match(/[^\s,;]+/g) ?? []).map((value) => ({ ...plain(value), expands: /[%!$]/.test(value) })))
    .flatMap((words) => {
      if (!/^(if|else|for|do|call|start)$/i.test(words[0]?.value ?? "")) return words.length ? [words] : [];
      return words.slice(0, 16).map((_, index) => words.slice(index));
    });
}

/** `Get-ChildItem C:\ | Remove-Item -Recurse` removes what it is handed, so that is added to its words. */
export function pipedRemovals({ piped }: Script): Word[][] {
  return [...piped].flatMap(([words, [source, ...given]]) => {
    if (commandOf(words[0]) !== "remove-item") return [];
    if (!/^(get-(childitem|item|location)|resolve-path|write-output)$/.test(commandOf(source))) return [];
    if (given.some(({ value, isParameter }) => isParameter && /^-(fi|i|di|ad|af)/i.test(value))) return [];
    const paths = given.filter((word) => !word.isParameter);
    const recursion = given.filter(({ value }) => abbreviates(value, "-recurse"));
    // A second path would be a filter.
    const removed = paths.filter((word, index) => index === 0 || word.continuesList);
    return removed.length < paths.length ? [] : [[...words, ...recursion, ...(paths.length ? removed : [plain(".")])]];
  });
}
