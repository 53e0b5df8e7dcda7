/** Fenced code blocks, as we write them for a model and as models write them back. */

export interface Fence {
  /** What follows the opening backticks. */
  info: string;
  /** With LF line ends, and a final one unless it is empty. */
  body: string;
  /** Offsets of the opening line's start and the closing line's end. */
  start: number;
  end: number;
  isClosed: boolean;
}

/** The fence is longer than any inside, so that the text cannot break out of it. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The blocks of a reply, whose line ends are LF. A fence in a list or a quotation is indented, and its body with it. */
export function fencesIn(text: string): Fence[] {
  const fences = [...readFences(text, false)];
  return fences.at(-1)?.isClosed === false ? [...readFences(text, true)] : fences;
}

/** The block that the text's first line opens, if it opens one. Nothing after that block is read. */
export function leadingFence(text: string): Fence | undefined {
  const [first] = /^[ \t>]*(`{3,}|~{3,})[^`~\n]*\n/.test(text) ? readFences(text, false) : [];
  return first;
}

/** The text with a line end in the place of each block. */
export function withoutFences(text: string): string {
  const fences = fencesIn(text);
  const prose = fences.map(({ start }, index) => text.slice(fences[index - 1]?.end ?? 0, start));
  return [...prose, text.slice(fences.at(-1)?.end ?? 0)].join("\n");
}

interface Open {
  fence: Fence;
  indent: string;
  marks: string;
  nested: number;
  /** The body's end. Looking at the body itself at each fence would copy all of it each time. */
  tail: string;
  /** The triple quotes that the body has left open. Code may hold a path and a block in such a string, as a prompt does. */
  quotes: Set<string>;
}

const FENCE_LINE = /^([ \t>]*)(`{3,}|~{3,})([^`\n]*)\n?$/;
const HOLDS_BLOCKS = /^(|md|mdx|markdown|text|txt)$/i;
const TAIL_LENGTH = 300;

function append(open: Open, line: string): void {
  open.fence.body += line;
  open.tail = (open.tail + line).slice(-TAIL_LENGTH);
  for (const quotes of line.match(/"""|'''/g) ?? []) if (!open.quotes.delete(quotes)) open.quotes.add(quotes);
}

/** In Markdown, a bare fence opens a block if it follows a gap, a heading or a colon, and text follows at once. */
function opensBareBlock({ fence, marks, nested, tail }: Open, next = "\n"): boolean {
  const isInProse = !nested && marks.length === 3 && /^(md|mdx|markdown)\b/i.test(fence.info);
  return isInProse && next !== "\n" && /(\n|[:：]|\n#+ .*)\n$/.test(tail);
}

/**
 * `endsEarly` is the second reading, for a text whose first left a block open. A bare fence then always closes, and a
 * block of code that lacks its closing fence ends where the next file's path and fence begin.
 */
function* readFences(text: string, endsEarly: boolean): Generator<Fence> {
  const textEnd = text.trimEnd().length;
  let open: Open | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    const [, indent = "", marks = "", info = ""] = FENCE_LINE.exec(line) ?? [];
    const begin = (): Open => {
      const fence = { info: info.trim(), body: "", start: index, end: text.length, isClosed: false };
      return { fence, indent, marks, nested: 0, tail: "", quotes: new Set() };
    };
    if (!open) {
      if (marks) open = begin();
      continue;
    }
    const isAsQuoted = indent.includes(">") === open.indent.includes(">");
    const couldClose = marks.startsWith(open.marks) && isAsQuoted && indent.length < open.indent.length + 4;
    // A fence that holds only a path when the next one opens was a false start.
    const isShort = open.fence.body.length <= TAIL_LENGTH;
    if (couldClose && info.trim() && isShort && /^(\/\/ |# )?\S+\.\w+\n$/.test(open.tail)) {
      open = { ...begin(), indent: open.indent, marks: open.marks };
      continue;
    }
    const mayEnd = endsEarly && couldClose && info.trim() && !HOLDS_BLOCKS.test(open.fence.info);
    const [, gap = "", path = ""] = (mayEnd && /\n(\n*)(\S+\.\w+\n)$/.exec(open.tail)) || [];
    if (path && !open.quotes.size) {
      const after = gap.length + path.length;
      Object.assign(open.fence, { body: open.fence.body.slice(0, -after), end: index - after - 1, isClosed: true });
      yield open.fence;
      open = begin();
      continue;
    }
    // Models put a Markdown file that holds blocks into a fence of the same length. Most of those name their language.
    const opens =
      couldClose && (/^\w+\s*$/.test(info) || (!endsEarly && opensBareBlock(open, text[index + line.length])));
    if (opens) open.nested++;
    else if (couldClose && open.nested-- === 0) {
      Object.assign(open.fence, { end: index + line.trimEnd().length, isClosed: true });
      yield open.fence;
      open = undefined;
      continue;
    }
    // A model may put the reply's last fence straight after its last statement.
    if (endsEarly && index + line.length >= textEnd && new RegExp(`[;)}]${open.marks}\\s*$`).test(line)) {
      Object.assign(open.fence, {
        body: `${open.fence.body}${line.trimEnd().slice(0, -open.marks.length)}\n`,
        isClosed: true,
      });
      break;
    }
    if (line.startsWith(open.indent)) append(open, line.slice(open.indent.length));
    else append(open, line === `${open.indent.trimEnd()}\n` ? "\n" : line);
  }
  if (open) yield open.fence;
}
