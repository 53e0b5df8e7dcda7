/** A command line as the rules see it, whichever shell it is for. */
import type { Shell } from "../ports/shell";

export interface Word {
  /** Quotes and escapes removed. Expansions stay as they were written. */
  value: string;
  /** The shell will replace part of it: a variable, a substitution, braces or `~`. */
  expands: boolean;
  /** Windows' wildcards ignore case, and match a leading dot. */
  glob: boolean | "windows";
  /** In PowerShell, the cmdlet that a command's name stands for, in lower case. */
  cmdlet?: string;
  /** In PowerShell, `-Name` outside quotes. */
  isParameter?: boolean;
  /** In PowerShell, a comma joins it to the word before. */
  continuesList?: boolean;
}

export interface Script {
  dialect: Shell["dialect"];
  /** Every simple command, also those inside substitutions, loops and functions. */
  commands: Word[][];
  /** In PowerShell, each command that reads a pipe, and the one that writes it. */
  piped: Map<Word[], Word[]>;
  /** In PowerShell, strings that are no command's argument. Any of them may end up as a path. */
  mentions: Word[];
  /** The files that redirects name. */
  redirects: { target: Word; writes: boolean }[];
  /** Here-documents and here-strings: input that a shell would take as code. */
  inputs: string[];
  /** A function that calls itself in a pipeline or in the background. */
  forksItself: boolean;
  variables: Map<string, string>;
  /** Its first command is sure to run, in the shell itself and before the others. */
  startsPlainly?: boolean;
  /** Part of it could not be read, and may hold any command. */
  unparsed: boolean;
  /** Why the commands' words do not tell the whole story, if they do not. */
  opaque?: string;
}

/** Stands for code that is put together as the script runs. */
export const UNKNOWN_PROGRAM: Word = { value: "$unknown", expands: true, glob: false };

export function emptyScript(dialect: Shell["dialect"]): Script {
  return {
    dialect,
    commands: [],
    piped: new Map(),
    mentions: [],
    redirects: [],
    inputs: [],
    forksItself: false,
    variables: new Map(),
    unparsed: false,
  };
}

/** `/usr/bin/RM.exe` is `rm`. */
export function programOf(word: Word | undefined): string {
  return (word?.value ?? "")
    .replace(/^.*[\\/]/, "")
    .replace(/\.(exe|com|cmd|bat|ps1)$/i, "")
    .toLowerCase();
}

/** As `programOf`, but in PowerShell `del` and `rm` are both `remove-item`. */
export function commandOf(word: Word | undefined): string {
  return word?.cmdlet ?? programOf(word);
}

/** Which program the word names is only known when it runs. `~/bin/tool` and `$VENV/bin/pip` are known. */
export function isUnknownProgram(word: Word | undefined): boolean {
  return Boolean(word && (word.expands || word.glob) && !/^\[$|\/[\w.+-]+$/.test(word.value));
}

export function quote(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
}
