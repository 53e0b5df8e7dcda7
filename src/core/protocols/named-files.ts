/** Which files a task speaks of, and which of them it asks to have made. */

import { baseName } from "../paths/names";
import { existingFile, referencesIn } from "../paths/references";
import type { Workspace } from "../ports/workspace";
import { languageOf } from "../syntax/languages";
import { type Pattern, TASK_WORDS } from "../text/word-lists";
import { escapeRegExp, unique } from "../util";
import type { Intent } from "../wording/intent";

const LIBRARY = /^(?:node|vue|next|nuxt|react|express|chart|d3|three)\.js$/i;
const NOT_CODE =
  /(?:^|\/)(?:\.[\w.-]+|[^./]+)$|\.(?:md|rst|txt|json|ya?ml|toml|ini|cfg|conf|xml|html?|csv|sql|vue|ps1)$/i;

/** Japanese puts no space before a name, so `修正後のshapes.py` reads as one word. */
export const withoutLeadingWords = (name: string): string =>
  name.replace(/^[^/]*\p{Script=Hiragana}(?=[A-Za-z][\w./-]*$)/u, "");

function namedFiles({ text }: Intent): string[] {
  return unique(referencesIn(text).map(({ written }) => withoutLeadingWords(written.replace(/^@/, ""))));
}

/** `console.log` and `Node.js` have the form of a file's name too. */
export const looksLikeFile = (name: string): boolean =>
  !LIBRARY.test(name) && (languageOf(name) !== undefined || NOT_CODE.test(name));

function saysOf(name: string, pattern: Pattern, { text }: Intent): boolean {
  const mention = new RegExp(`[\`"'«「@]?${escapeRegExp(name)}[\`"'»」]?`, "g");
  return !LIBRARY.test(name) && pattern.test(text.replace(mention, "<file>"));
}

/** The task is to make files that it names, and names none that exists. */
export function onlyCreates(intent: Intent, workspace: Workspace): boolean {
  const named = namedFiles(intent);
  return intent.adds && named.length > 0 && !named.some((name) => existingFile(workspace, name));
}

/** The files that the task asks to have made, and that do not exist. */
export function stillMissing(
  intent: Intent,
  workspace: Workspace,
  edits: readonly { path: string; diff: string }[],
): string[] {
  // It may have gone into another folder, or be a file that the new code creates when it runs.
  const isSeenTo = (name: string): boolean =>
    edits.some(({ path, diff }) => `${path}\n${diff}`.toLowerCase().includes(baseName(name).toLowerCase()));
  return namedFiles(intent).filter(
    (name) =>
      looksLikeFile(name) &&
      saysOf(name, TASK_WORDS.createsFile, intent) &&
      !existingFile(workspace, name) &&
      !isSeenTo(name),
  );
}
