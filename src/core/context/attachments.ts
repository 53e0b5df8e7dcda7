/** What a message brings with it, so that the model need not spend turns asking for it. */

import { t } from "../l10n";
import type { Attachment, ChatEvent } from "../log/events";
import type { IsProtected } from "../paths/protected-paths";
import type { Output } from "../ports/action";
import type { Git } from "../ports/git";
import type { Outputs, Shell } from "../ports/shell";
import type { Entry, Workspace } from "../ports/workspace";
import { withoutFences } from "../text/fences";
import { withLf } from "../text/line-ends";
import { linesOf } from "../text/lines";
import { readableText } from "../text/notebook";
import { pageOf } from "../tools/file-view";
import { allEntries, entryName, nearNames } from "../tools/files";
import { fingerprint, messageOf, unique } from "../util";
import { bound } from "./bound";

export interface Sources {
  workspace: Workspace;
  outputs: Outputs;
  git: Git;
  shell: Pick<Shell, "virtualenv">;
  events: readonly ChatEvent[];
  /** The most that a request may hold. */
  limit: number;
  numbersLines: boolean;
  isProtected: IsProtected;
  warn(text: string): void;
}

/** Of the window. */
const MENTIONS_SHARE = 0.3;
const MAX_TOKENS = 20_000;

export function cut(output: Output, share: number, { limit, outputs }: Pick<Sources, "limit" | "outputs">): string {
  return bound(output, { tokens: Math.min(MAX_TOKENS, limit * share), characters: Number.POSITIVE_INFINITY }, outputs)
    .text;
}

/** Undefined for a file that is missing, protected or not text. */
export async function readQuietly(
  path: string,
  { workspace, isProtected }: Pick<Sources, "workspace" | "isProtected">,
): Promise<string | undefined> {
  try {
    const place = workspace.resolve(path);
    return isProtected(place) ? undefined : (await workspace.read(place))?.text;
  } catch {
    return undefined;
  }
}

/** `@path`, `@"a b"` and `@path:10-20`; not the @ of an address. Japanese puts no space before the next mention. */
const MENTION = /(?<![\w@.])@(?:"([^"\n]+)"(:\d+(?:-\d+)?)?|((?:[^\s"@]|(?<=[\w@./])@)+))/g;

export function mentionsIn(text: string): { written: string; quoted: boolean }[] {
  return [...text.matchAll(MENTION)].map(([, quoted, range = "", bare]) => ({
    written: bare ?? quoted + range,
    quoted: !bare,
  }));
}

/** In pasted code, an @ starts a decorator or a package's name. */
export function mentionsInProse(text: string): ReturnType<typeof mentionsIn> {
  return mentionsIn(withoutFences(withLf(text)).replace(/`+[^`\n]*`+/g, " "));
}

export const isAddress = (written: string): boolean => /^https?:\/\//i.test(written);

/** The mentions that name no file. They too may run into punctuation or Japanese. */
export function editorMentionIn(written: string): string | undefined {
  return /^(selection|problems|terminal|diff)(?![\w/-]|\.\w)/.exec(written)?.[1];
}

export function isSelection({ label }: Attachment): boolean {
  return /:\d+-\d+$/.test(label) && !isAddress(label);
}

/** `fromEditor` is what the editor adds: the selection, problems. It shares the room with the mentioned files. */
export async function mentioned(text: string, fromEditor: Attachment[], sources: Sources): Promise<Attachment[]> {
  const mentions = mentionsIn(text)
    .filter(({ written }) => !isAddress(written))
    .slice(0, 30);
  const share = MENTIONS_SHARE / (mentions.length + fromEditor.length);
  const found = new Map(
    fromEditor.map((each) => [each.label, { ...each, text: cut({ text: each.text }, share, sources) }]),
  );
  const inProse = new Set(mentionsInProse(text).map(({ written }) => written));
  let entries: Promise<Entry[]> | undefined;
  const whyNotFound = async (written: string, quoted: boolean): Promise<string | undefined> => {
    const special = editorMentionIn(written);
    if (special === "selection") return fromEditor.some(isSelection) ? undefined : t("Nothing is selected.");
    if (special === "terminal" && !found.has(special))
      return t("MyAgent has seen no command in a terminal. It needs the editor's shell integration.");
    if (special) return undefined;
    const name = (quoted ? written : (readingsOf(written).findLast((each) => each.includes(".")) ?? written)).replace(
      /:\d+(-\d+)?$/,
      "",
    );
    entries ??= allEntries(sources.workspace);
    const near = nearNames(await entries, name).find((path) => !sources.isProtected(path));
    if (near) return t("There is no such file. Did you mean {0}?", near);
    // A single word may be a person's name, and @types/node is a package.
    const isInFolder = (await entries).some(({ path, kind }) => kind === "folder" && name.startsWith(`${path}/`));
    return quoted || isInFolder || /\.[a-z]\w*$|\/$/i.test(name) ? t("There is no such file.") : undefined;
  };
  for (const { written, quoted } of mentions) {
    try {
      const attachment = await attach(quoted ? [written] : readingsOf(written), share, sources);
      if (attachment) found.set(attachment.label, attachment);
      else if (editorMentionIn(written) === "diff" && inProse.has(written)) {
        const diff = (await sources.git.uncommitted(sources.isProtected)) || "There are no uncommitted changes.";
        found.set("diff", { label: "diff", text: cut({ text: diff }, share, sources) });
      } else if (quoted || inProse.has(written)) {
        const reason = await whyNotFound(written, quoted);
        if (reason) sources.warn(t("@{0} was not attached: {1}", written, reason));
      }
    } catch (error) {
      sources.warn(t("@{0} was not attached: {1}", written, messageOf(error)));
    }
  }
  return [...found.values()];
}

/** Asking a file system about a longer name is an error, not a no. */
const couldBeName = (name: string): boolean => new TextEncoder().encode(name).length <= 255;

/** A mention may run into punctuation or, in Japanese, straight into the next word. */
function readingsOf(written: string): string[] {
  return unique([
    written,
    written.replace(/[\p{P}]+$/u, ""),
    written.replace(/(\.\w+(?::\d+(?:-\d+)?)?)[^\w/.][^/]*$/, "$1"),
    written.replace(/\P{ASCII}.*$/u, ""),
  ]).filter((reading) => reading !== "" && reading.split("/").every(couldBeName));
}

async function attach(readings: string[], share: number, sources: Sources): Promise<Attachment | undefined> {
  const { workspace, isProtected } = sources;
  for (const reading of readings) {
    const [, path = "", from, to] = /^(.*?)(?::(\d+)(?:-(\d+))?)?$/s.exec(reading) ?? [];
    const place = workspace.resolve(path);
    const kind = workspace.kindOf(place);
    if (!kind) continue;
    if (isProtected(place)) throw new Error(t("{0} is a protected path.", place.named));
    if (kind === "folder") {
      const { items } = await workspace.list(place, 2);
      const names = items.filter(({ path }) => !isProtected(path)).map(entryName);
      return { label: `${place.path}/`, text: cut({ text: names.sort().join("\n") }, share, sources) };
    }
    const text = (await workspace.read(place))?.text ?? "";
    const lines = linesOf(readableText(place.path, text));
    const first = Math.max(1, Number(from ?? 1));
    const count = Math.min(to ? Number(to) : first + 1999, lines.length) - first + 1;
    const output =
      count > 0 ? pageOf(place.path, lines, first, count, sources.numbersLines) : { text: `(${lines.length} lines)` };
    return {
      label: from ? `${place.path}:${from}${to ? `-${to}` : ""}` : place.path,
      text: cut(output, share, sources),
      bare: output.frame && true,
      seen: { path: place.path, hash: fingerprint(text) },
    };
  }
  return undefined;
}
