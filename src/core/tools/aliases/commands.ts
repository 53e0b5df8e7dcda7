/** Turns a command that is given as a list of words into one line for the shell. */
import { listOf } from "./arguments";

export function argvOf(command: unknown): string[] | undefined {
  const list = listOf(command);
  return list?.length && list.every((word) => typeof word !== "object") ? list.map(String) : undefined;
}

/** A script is taken out of `bash -lc`, so that the command rules see what really runs. */
export function commandOf(argv: string[]): string {
  const [program = "", ...rest] = argv;
  const isScript =
    /^(?:(?:\/usr)?\/bin\/)?(?:ba|z|da)?sh$/.test(program) && /^-(?:l -|l)?c$/.test(rest.slice(0, -1).join(" "));
  if (isScript) return rest.at(-1) ?? "";
  // A quote goes between double quotes, not after a backslash, which PowerShell would take for the end of the string.
  const quoted = (word: string): string => `'${word.replace(/['‘’‚‛]/g, `'"$&"'`)}'`;
  return argv
    .map((word, index) => ((index ? /^[\w./-][\w./:=+-]*$/ : /^[\w./-]+$/).test(word) ? word : quoted(word)))
    .join(" ");
}
