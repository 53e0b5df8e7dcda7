/** Decides which file a block is meant for, when the model gave a wrong path or none. */
import { baseName, existingFile, importsIn, referencesIn } from "../context/briefing/references";
import type { Intent } from "../context/intent";
import { REPLY_WORDS, TASK_WORDS } from "../context/wording";
import type { ChatEvent } from "../events";
import { mergeBlock } from "../text/merge-block";
import { outline } from "../text/outline";
import { languageOf, scan, suffixOf } from "../text/source";
import { seenIn } from "../tools/files";
import { unique } from "../util";
import type { ReadContext } from "./actions";
import { asksToAdd, looksLikeFile, namedFiles, withoutLeadingWords } from "./named-files";
import type { Block } from "./text-reply";

type Context = Pick<ReadContext, "events" | "workspace" | "read">;

const MOST_SHOWN = 40;
const SUFFIX_OF: Record<string, string> = {
  python: "py",
  javascript: "js",
  typescript: "ts",
  ruby: "rb",
  rust: "rs",
  golang: "go",
  markdown: "md",
  yml: "yaml",
  csharp: "cs",
  kotlin: "kt",
  "c++": "cpp",
};

/** The files that the model has been shown, newest first. */
export function shownFiles(events: readonly ChatEvent[]): string[] {
  return unique(
    events
      .flatMap(seenIn)
      .reverse()
      .map(({ path }) => path),
  ).slice(0, MOST_SHOWN);
}

/** Undefined for a block that is no edit: an example, a command, or code that could belong to several files. */
export async function targetOf(block: Block, intent: Intent, context: Context): Promise<string | undefined> {
  const { workspace, events } = context;
  const allShown = shownFiles(events);
  // In "add cube() to shapes.py", the name stands for the src/shapes.py that the model was shown.
  const inFull = (name: string): string =>
    existingFile(workspace, name) || asksToAdd(name, intent) || TASK_WORDS.newFile.test(intent.text)
      ? name
      : (onlyOf(allShown.filter((file) => file.endsWith(`/${name}`))) ?? name);
  const named = unique(namedFiles(intent).map(inFull));
  const given = block.path ?? block.lead.replace(/[:：]$/, "").trim();
  const written = existingFile(workspace, given) ? given : withoutLeadingWords(given);
  // A name with spaces counts as a path only if that file exists, or the task names it.
  if (existingFile(workspace, written) || namedFiles(intent).includes(written)) return inFull(written);
  // `math.pi` above a block of Python is a heading.
  const path =
    block.path && (!languageOf(`.${suffixFor(block)}`) || suits(block, block.path) || !suffixOf(block.path))
      ? written
      : undefined;
  if (!path && intent.kind !== "change" && !isTakenAsChange(block, intent)) return undefined;

  const shown = allShown.filter((file) => suits(block, file));
  const definers = await filterAsync(
    shown,
    async (file) => ((await tryMerge(file, block, intent, context))?.matched.length ?? 0) > 0,
  );
  const namesakes = (name: string): string[] =>
    [...shown, ...named].filter((file) => baseName(file) === baseName(name));
  if (path) {
    if (definers.includes(inFull(path))) return inFull(path);
    // A path that leads nowhere was made up, unless the task is to make something new.
    const isSample = /^\/?path\//.test(path);
    if (intent.adds && !isSample && (!named.length || TASK_WORDS.newFile.test(intent.text))) return path;
    const namesake = intent.adds && !isSample ? undefined : onlyOf(unique(namesakes(path)));
    return namesake ?? onlyOf(definers.filter((file) => !intent.adds || named.includes(file))) ?? path;
  }

  const inLead = referencesIn(block.lead).flatMap(({ written }) => namesakes(written));
  const definer =
    onlyOf(definers) ??
    onlyOf(definers.filter((file) => inLead.includes(file))) ??
    onlyOf(definers.filter((file) => named.includes(file)));
  if (definers.length) return definer;
  const candidates = unique(inLead.length ? inLead : named).filter((file) => suits(block, file));
  return onlyOf(await filterAsync(candidates, (file) => couldBelong(file, block, intent, context)));
}

const onlyOf = (files: string[]): string | undefined => (files.length === 1 ? files[0] : undefined);

/** No list of verbs is complete, so the model's own reading of the task counts too. */
const isTakenAsChange = ({ lead }: Block, { text }: Intent): boolean =>
  REPLY_WORDS.presentsChange.test(lead) && !TASK_WORDS.withholds.test(text);

const suffixFor = ({ language }: Block): string => SUFFIX_OF[language.toLowerCase()] ?? language.toLowerCase();

/** A block that names its language is not meant for a file in another. */
function suits(block: Block, path: string): boolean {
  const suffix = suffixFor(block);
  const own = SUFFIX_OF[suffixOf(path)] ?? suffixOf(path);
  const family = languageOf(`.${suffix}`);
  if (family || languageOf(path)) return !suffix || family === languageOf(path);
  return /^(|text|txt|plaintext|plain|ini|conf)$/.test(suffix) || [own, baseName(path).toLowerCase()].includes(suffix);
}

/** With no definition in common, a block belongs to a file that the task names if it is more than an example of use. */
async function couldBelong(path: string, block: Block, intent: Intent, context: Context): Promise<boolean> {
  // What imports a file is an example of its use, or its test.
  if (
    importsIn(path, block.code).some((meanings) =>
      meanings.some((each) => each.replace(/^(\.\/)+|\/\.(?=\/)/g, "") === path),
    )
  )
    return false;
  if (!existingFile(context.workspace, path))
    return (
      (asksToAdd(path, intent) || (intent.adds && looksLikeFile(path, block.language))) && !block.code.includes(path)
    );
  if (!(await tryMerge(path, block, intent, context))) return false;
  const language = languageOf(path);
  const statements = language ? outline(scan(block.code, language)) : [];
  const isWanted = ({ kind, name }: (typeof statements)[number]): boolean =>
    kind === "function" || kind === "container" || intent.words.includes(name);
  if (language) return statements.some(isWanted) || statements.every(({ kind }) => kind === "import");
  const own = (await context.read(path))?.match(/\w{3,}/g) ?? [];
  return own.some((word) => block.code.includes(word));
}

export async function tryMerge(
  path: string,
  block: Block,
  intent: Intent,
  { read }: Context,
): Promise<ReturnType<typeof mergeBlock> | undefined> {
  const text = await read(path);
  try {
    return text === undefined ? undefined : mergeBlock(path, text, block.code, intent);
  } catch {
    return undefined;
  }
}

async function filterAsync<Item>(items: Item[], test: (item: Item) => Promise<boolean>): Promise<Item[]> {
  const verdicts = await Promise.all(items.map(test));
  return items.filter((_, index) => verdicts[index]);
}
