import * as z from "zod";
import { editOf, type FileEdit } from "../ports/action";
import type { SymbolPosition } from "../ports/language";
import { shortName } from "../syntax/item";
import { definitionsIn } from "../syntax/outline";
import { merge } from "../text/hunks";
import { followLineEnds, withLf } from "../text/line-ends";
import { linesOf } from "../text/lines";
import { wordPattern } from "../text/names";
import { readExisting } from "./files";
import { leftOver } from "./left-over";
import { defineTool, type ToolContext } from "./tool";

const BY_HAND = "Use edit_file with edits instead.";

export const renameSymbol = defineTool({
  name: "rename_symbol",
  description: "Rename a symbol everywhere.",
  kind: "edit",
  ruledAs: "edit_file",
  asksLanguageServer: true,
  schema: z.object({
    path: z.string(),
    symbol: z.string().trim().min(1),
    new_name: z
      .string()
      .trim()
      .regex(/^[\p{L}_$#@-][\p{L}\p{N}_$?!-]*$/u, "must be a plain name"),
  }),
  async prepare({ path: written, symbol, new_name }, context) {
    const { workspace, navigator, isProtected, signal } = context;
    const [, path = "", line] = /^(.*?)(?::(\d+))?$/s.exec(written) ?? [];
    const place = workspace.resolve(path);
    if (isProtected(place)) throw new Error(`${place.named} is a protected path. ${BY_HAND}`);
    const { text } = await readExisting(workspace, place);
    const parts = symbol.replace(/\(.*$/, "").split(/\.|::/);
    const [name = symbol, owner] = parts.toReversed();
    if (name === new_name) throw new Error("Nothing was changed: new_name is the symbol's present name.");

    const giveUp = async (answer: unknown): Promise<never> => {
      const cause =
        answer === "timeout"
          ? "The language server did not answer in time."
          : `No language server knows ${name} in ${place.path}.`;
      throw new Error(`Nothing was changed. ${cause} ${BY_HAND} ${await leftOver(name, [], context)}`.trim());
    };
    if (line && !hasWord(linesOf(text)[Number(line) - 1] ?? "", name))
      throw new Error(`Nothing was changed: line ${line} of ${place.path} does not have ${name}.`);
    const found = await navigator.locate(name, place, signal, line ? Number(line) : undefined);
    if (found === "timeout" || !found.length) return giveUp(found);
    const position = await theOneMeant(found, name, owner, context);
    const changes = await navigator.rename({ ...position, name }, new_name, signal);
    if (changes === "timeout" || !changes.length) return giveUp(changes);

    const files = await Promise.all(changes.map((change) => fileEditOf(change, context)));
    const edited = files.map((file) => file.place.path);
    const others = await leftOver(name, edited, context);
    const remarks = [
      ...files.flatMap((file) => cautionsOf(file, name, new_name)),
      others && `${others} See whether they mean the same symbol.`,
    ];
    return { ...editOf(...files), remark: remarks.filter(Boolean).join(" ") };
  },
});

const hasWord = (text: string, word: string): boolean => new RegExp(wordPattern(word), "u").test(text);

/** Servers neither check for a clash, nor follow a name past an export such as `{ old: new }` or `{ new as old }`. */
function cautionsOf({ place: { path }, before = "", after }: FileEdit, name: string, newName: string): string[] {
  const old = linesOf(before);
  const alias = linesOf(after).findIndex((line, index) => line !== old[index] && hasWord(line, name));
  return [
    hasWord(before, newName) ? `${path} already had the word ${newName}: check that the two do not clash.` : "",
    alias >= 0 ? `${path}:${alias + 1} keeps ${name} beside ${newName}, so what imports it still uses ${name}.` : "",
  ];
}

/** Of several definitions, `Cart.total` means the one in `Cart`, and a bare name the one at a file's top level. */
async function theOneMeant(
  found: SymbolPosition[],
  name: string,
  owner: string | undefined,
  { workspace, parser }: ToolContext,
): Promise<SymbolPosition> {
  const fitting: SymbolPosition[] = [];
  for (const position of found) {
    const { text } = await readExisting(workspace, workspace.resolve(position.path));
    const definition = (await definitionsIn(parser, position.path, text)).findLast(
      ({ item, first, last }) => shortName(item) === name && first <= position.line && position.line <= last,
    );
    const parent = definition?.item.parent?.name;
    if (definition && parent === owner) fitting.push(position);
    else if (found.length === 1 && owner && parent && !/^(this|self)$/.test(owner))
      throw new Error(
        `Nothing was changed: the ${name} at ${position.path}:${position.line} belongs to ${parent}. Give the file that defines ${owner} as path.`,
      );
  }
  const [meant, other] = found.length === 1 ? found : fitting;
  if (meant && !other) return meant;
  const places = found.map(({ path, line }) => `"${path}:${line}"`).join(", ");
  throw new Error(`Nothing was changed: several symbols are named ${name}. Call again with one of ${places} as path.`);
}

/** The editor may hold the file in another encoding than ours, so only the changed lines are taken from it. */
async function fileEditOf(
  { path, before, after }: { path: string; before: string; after: string },
  { workspace }: ToolContext,
): Promise<FileEdit> {
  const place = workspace.resolve(path);
  if (/(^|\/)(node_modules|site-packages)\//.test(path))
    throw new Error(`Nothing was changed: the rename would edit ${path}, which is an installed package.`);
  const file = await readExisting(workspace, place);
  const text = withLf(file.text);
  const renamed = text === before ? after : merge(before, after, text);
  if (renamed === undefined)
    throw new Error(`Nothing was changed: the language server has another text of ${path}. ${BY_HAND}`);
  const whole = followLineEnds(file.text, renamed);
  file.checkWritable(whole);
  return { place, before: file.text, after: whole, whole: false };
}
