/** On Windows a program gets one line, not words, and does not always find in it the words that were written. */
import { programOf, type Script, UNKNOWN_PROGRAM, type Word } from "../script";

/** Any other may be a batch file, as npm, yarn, mvn and gradlew are, and then cmd.exe reads the line as code. */
const NO_BATCH_FILE = /^(git|rg|grep|findstr|node|python3?|py|pytest|cargo|go|dotnet|cmd|pwsh|powershell|bash|sh|wsl)$/;

/** Marks the words that may arrive changed as expanding, and their script as opaque. */
export function asPassedToProgram(name: Word, words: Word[], script: Script): Word[] {
  const mayBeBatchFile = !NO_BATCH_FILE.test(programOf(name)) || /\.(cmd|bat)$/i.test(name.value);
  return words.map((word) => {
    const { value, continuesList } = word;
    // Version 5 quotes a word only if it has a space, escapes no quote or last backslash, and drops an empty word.
    const isRequoted = /"|\s.*\/$|^$/s.test(value);
    const isCode = mayBeBatchFile && !word.expands && /^\S*[&|<>^]\S*$|%\w+%|"/.test(value);
    if (isCode && /[&|]/.test(value)) script.commands.push([UNKNOWN_PROGRAM]);
    if (continuesList) script.opaque ??= "a comma list";
    if (isRequoted || isCode) script.opaque ??= "an argument that Windows may pass on changed";
    // Programs that come from Unix expand wildcards themselves.
    return { ...word, expands: word.expands || isRequoted || isCode, glob: word.glob && "windows" };
  });
}
