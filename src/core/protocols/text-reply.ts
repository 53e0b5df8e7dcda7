/** Reads a reply in text actions: its blocks, its requests, and the point where it starts to invent their results. */

import type { Call, ToolSpec } from "../log/events";
import { isTestCommand } from "../permissions/test-commands";
import { type Fence, fencesIn, withoutFences } from "../text/fences";
import { INVENTED_RUN, PATH_LABEL, REPLY_WORDS } from "../text/word-lists";
import { isRecord, parseJson } from "../util";

export interface Block {
  code: string;
  language: string;
  /** The path that the model gave for it, as written. */
  path?: string;
  /** The line before it, which may mention a file in passing. */
  lead: string;
  /** The prose before it presents it as another way, and not as the answer. */
  isOffered?: boolean;
  /** Its path line says that it is the whole file. */
  isWhole?: boolean;
  end: number;
}

const PATH =
  /^(?:[\p{L}\p{N}_@~./\\:[\]-]*\.[A-Za-z][\w-]*|(?:[\w.-]+\/)*(?:Makefile|Dockerfile|LICEN[CS]E|README|Gemfile|Procfile)|[\w.-]+\/[\w./-]*\w)$/u;
const LONGEST_PATH_LINE = 300;
const SHELL = /^(sh|bash|zsh|shell|console|terminal|powershell|cmd)$/i;
const OUTPUT = /^(output|console|terminal|log)$/i;

/** A line that holds only a path, under any Markdown dressing: `**src/a.py**`, `### File: a.py`, `a.py (fixed):`. */
export function pathOnLine(line: string): string | undefined {
  if (line.length > LONGEST_PATH_LINE) return undefined;
  const bare = line
    .replace(/^\s*<file (?:name|path)=(.*)>\s*$/, "$1")
    .replace(/[*`"']|^\s*(#+|[-+>]|\d+[.)]|\/\/|\/\*|<!--)|(\*\/|-->)\s*$/g, "")
    .trim()
    .replace(PATH_LABEL, "")
    .replace(/\s*(\([^()]*\))?\s*[:：]?$/, "");
  // Only Markdown's dressing tells a name with spaces from a sentence that ends in a file's name.
  const isSetOff = [`\`${bare}\``, `**${bare}**`, `"${bare}"`].some((form) => line.includes(form));
  return PATH.test(isSetOff ? bare.replaceAll(" ", "_") : bare) && !bare.includes("://") ? bare : undefined;
}

export function blocksIn(text: string): Block[] {
  const blocks: Block[] = [];
  let previous: Fence | undefined;
  for (const fence of fencesIn(text)) {
    const between = text.slice(previous?.end ?? 0, fence.start).trimEnd();
    // A path may also have a block to itself, or stand on the fence or on the block's first line.
    const lead = between
      ? between.slice(between.lastIndexOf("\n") + 1)
      : previous && !/\n./.test(previous.body)
        ? previous.body
        : "";
    const [language = "", ...rest] = fence.info.split(/[\s:=]+/);
    const [first = "", ...others] = fence.body.split("\n");
    const inside = pathOnLine(first);
    const outside = pathOnLine(lead) ?? [language, ...rest].map(pathOnLine).find(Boolean);
    const isHeading =
      inside !== undefined &&
      (outside
        ? inside.endsWith(outside) || outside.endsWith(inside)
        : /^\s*(#|\/[/*]|<!--)|\.(py|[cm]?[jt]sx?)$/.test(first));
    const body = isHeading ? others.join("\n").replace(/^\n+/, "") : fence.body;
    const isDiff = /^(diff|patch)$/.test(language) && !/\.(diff|patch)$/.test(outside ?? "");
    const code = isDiff && !/^@@/m.test(body) ? `@@\n${body.replace(/^(---|\+\+\+) .*\n/gm, "")}` : body;
    const path = outside ?? (isHeading ? inside : isDiff ? /^\+\+\+ (?:b\/)?(\S+)/m.exec(body)?.[1] : undefined);
    const isCommand =
      SHELL.test(language) &&
      !code.startsWith("#!") &&
      !/\.(sh|bash|zsh|ps1|cmd|bat)$|(^|\/)\.?[\w-]+$/.test(path ?? "x.x");
    if (
      fence.isClosed &&
      !isCommand &&
      !OUTPUT.test(language) &&
      (code.trim() || outside) &&
      (outside || !pathOnLine(code.trim().replace(/^\.\w+$/, "")))
    ) {
      const block = {
        code,
        language: PATH.test(language) || isDiff ? "" : language,
        path,
        lead,
        isOffered: endsInOffer(between),
        isWhole: (path && /\(whole file\)/i.test(isHeading ? first : lead)) || undefined,
        end: fence.end,
      };
      blocks.push(...(isHeading ? splitAtPaths(block) : [block]));
    }
    previous = fence;
  }
  return blocks;
}

/** The offer may stand above the path, and above a line such as "Here is the code:". */
function endsInOffer(prose: string): boolean {
  const lines = prose.split("\n").filter((line) => /^(?!```)\S/.test(line) && !pathOnLine(line));
  const last = lines.at(-1) ?? "";
  const line = REPLY_WORDS.onlyPresents.test(last) ? (lines.at(-2) ?? "") : last;
  return REPLY_WORDS.offersAlternative.test(line.replace(/^[\s*#>-]+/, ""));
}

/** The path of a last block that the reply never closed. It is not applied, since its end may be missing. */
export function unclosedPath(text: string): string | undefined {
  const last = blocksIn(`${text}\n\`\`\``).at(-1);
  return last && last.end > text.length ? last.path : undefined;
}

/** A model that puts the path inside the fence may put several files there. */
function splitAtPaths(block: Block): Block[] {
  const parts = [{ ...block, code: "" }];
  for (const line of block.code.split(/(?<=\n)/)) {
    const path = /^(# |\/\/ )?[\w./-]+\.(py|[cm]?[jt]sx?)\n$/.test(line) && pathOnLine(line.trimEnd());
    const open = parts.at(-1) ?? block;
    if (path && open.code.endsWith("\n\n")) {
      open.code = open.code.slice(0, -1);
      parts.push({ ...block, path, code: "" });
    } else open.code += line;
  }
  return parts;
}

/** Lines such as `<remove>src/cart.js total</remove>`, by which a reply says outright that a definition is to go. */
export function removalsIn(text: string): { path: string; name: string }[] {
  const tags = withoutFences(text).matchAll(/^[ \t]*<remove>(.+) (\S+)<\/remove>/gm);
  return Array.from(tags, ([, path = "", name = ""]) => ({ path, name }));
}

const SHORTHANDS: Record<string, [tool: string, argument: string]> = {
  READ: ["read_file", "path"],
  LIST: ["list_files", "path"],
  SEARCH: ["search_files", "pattern"],
  RUN: ["run_command", "command"],
};

export interface Request {
  call: Call;
  end: number;
}

const TAG = /^[ \t]*<(read|list|search|run)>(.+?)<\/\1>/gm;

/** Lines such as `<read>a.py</read>` or `READ a.py`, or a tool's name with its arguments: `read_output id="3" offset=200`, `mcp__tool {…}`. */
export function requestsIn(text: string, specs: readonly Pick<ToolSpec, "name">[]): Request[] {
  // A block that holds nothing but requests is the model's way of setting them off, not a quotation.
  const quoted = fencesIn(text).filter(
    ({ body }) =>
      !body
        .split("\n")
        .every((line) => !line.trim() || /^((READ|LIST|SEARCH|RUN) |<(read|list|search|run)>)/.test(line)),
  );
  const tags = [...text.matchAll(TAG)].map(({ 0: line, 1: name = "", 2: rest = "", index }) => ({
    line,
    name: name.toUpperCase(),
    rest: rest.trim(),
    index,
  }));
  const lines = [...text.matchAll(/^(`?)([\w-]+):? +(.+?)\1[ \t]*$/gm)].map(
    ({ 0: line, 2: name = "", 3: rest = "", index }) => ({ line, name, rest, index }),
  );
  return [...tags, ...lines]
    .sort((a, b) => a.index - b.index)
    .flatMap(({ line, name, rest, index }) => {
      if (quoted.some(({ start, end }) => start <= index && index < end)) return [];
      // "RUN the tests to confirm." is a sentence.
      if (/^(the|a|an|this|these|it|them|your|all) \w|^(it|them)\W*$/.test(rest) && name !== "SEARCH") return [];
      const [tool = name, argument] = Object.hasOwn(SHORTHANDS, name) ? (SHORTHANDS[name] ?? []) : [];
      const args = argument
        ? shorthandArguments(argument, rest)
        : specs.some((spec) => spec.name === name) && namedArguments(rest);
      return args ? { call: { id: "", name: tool, arguments: JSON.stringify(args) }, end: index + line.length } : [];
    });
}

function shorthandArguments(argument: string, rest: string): Record<string, unknown> {
  const [, path, offset] = (argument === "path" && /^(.*?)(?::| offset=)(\d+)$/.exec(rest)) || [];
  const value = (path ?? rest).replace(argument === "command" ? /^(`)([^`]+)\1$/ : /^([`"'])(.+)\1$/, "$2");
  return { [argument]: value, offset: offset ? Number(offset) : undefined };
}

function namedArguments(rest: string): Record<string, unknown> | undefined {
  const json = parseJson(rest);
  if (isRecord(json)) return json;
  const pair = /(\w+)=(?:"([^"]*)"|(\S+))\s*/g;
  return rest.replace(pair, "")
    ? undefined
    : Object.fromEntries([...rest.matchAll(pair)].map(([, name, quoted, bare]) => [name, quoted ?? bare]));
}

/** Explaining for longer than this after the last block, a model will not come back to the code. */
const LONGEST_EPILOGUE = 1500;

/** Where the reply's actions end, once what follows them shows that no more will come. */
export function endOfActions(
  text: string,
  specs: readonly Pick<ToolSpec, "name">[],
  takesBlocks: boolean,
): number | undefined {
  const blocks = takesBlocks ? blocksIn(text) : [];
  const fences = fencesIn(text);
  const requests = requestsIn(text, specs);
  const ends = [...blocks, ...requests].map(({ end }) => end).sort((a, b) => a - b);
  return ends.find((end, index) => {
    const next = fences.find(({ start }) => start >= end);
    const nextEnd = ends[index + 1] ?? Number.POSITIVE_INFINITY;
    const prose = text.slice(end, Math.min(next?.start ?? text.length, nextEnd));
    // After a request the model has nothing to go on, so any block is a file that it has made up.
    if (requests.some((request) => request.end === end)) {
      const isSetOff = requests.some((request) => next && request.end > next.start && request.end <= next.end);
      return (
        (Boolean(next?.body.includes("\n")) &&
          !isSetOff &&
          (next?.start ?? 0) < nextEnd &&
          !requests.some((each) => each.end > end && each.end < (next?.start ?? 0))) ||
        INVENTED_RUN.test(prose)
      );
    }
    const [language = ""] = next?.info.split(/\s/) ?? [];
    const [command = "", more] = next?.body.split("\n") ?? [];
    const runsTests =
      more !== undefined &&
      (OUTPUT.test(language) || command.startsWith("$ ") || (SHELL.test(language) && isTestCommand(command)));
    const own = blocks.findIndex((block) => block.end === end);
    const repeats = blocks
      .slice(0, own + 1)
      .some(({ code, path }) => code === blocks[own + 1]?.code && path === blocks[own + 1]?.path);
    const isEdit = blocks.some((block) => block.end === next?.end && block.path);
    return (
      INVENTED_RUN.test(prose) ||
      prose.length > LONGEST_EPILOGUE ||
      (runsTests && !isEdit && !pathOnLine(prose.trimEnd().split("\n").at(-1) ?? "")) ||
      repeats
    );
  });
}
