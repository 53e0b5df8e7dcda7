/** Fills a briefing's room with what its leads point at, and words the result as attachments. */

import { estimateTokens } from "../context/tokens";
import type { Attachment, LineRange } from "../log/events";
import type { Piece } from "../project/pieces";
import type { ProjectFiles } from "../project/project-files";
import { fileBlock } from "../tools/file-view";
import { fingerprint } from "../util";
import { type Comments, Excerpt, partsOf, SHORT_FILE_LINES } from "./excerpt";
import type { Lead } from "./leads";

export interface Room {
  tokens: number;
  comments: Comments;
  /** A file of up to so many lines is shown whole where that fits, once any of it is. */
  wholeFileLines: number;
  /** Once so many tokens are taken, nothing is added, not even imports. */
  enough?: number;
}

const MAX_FILES = 30;
/** The fence around a file, and the line numbers of one piece in its heading. */
const OVERHEAD_TOKENS = { file: 16, piece: 3 };
const SHARES = { background: 0.25, imports: 0.1 };
/** Around a line that stands in no definition, and around one whose definition does not fit. */
const CONTEXT_LINES = { plain: 2, definition: 12 };
const MAX_MATCHES = 8;
/** Nothing worth showing is smaller, so no more files are read. */
const MIN_TOKENS = 20;

export class Selection {
  private readonly excerpts = new Map<string, Excerpt>();
  private left: number;
  private leftForBackground: number;
  private rank = 0;

  /** `words` find the lines to show of a long file that has no definitions. */
  constructor(
    private readonly files: ProjectFiles,
    private readonly room: Room,
    private readonly words: string[],
  ) {
    this.left = room.tokens;
    this.leftForBackground = room.tokens * SHARES.background;
  }

  private get hasEnough(): boolean {
    return this.room.tokens - this.left >= (this.room.enough ?? Number.POSITIVE_INFINITY);
  }

  /** Shows what the lead points at, if that fits. True if it added anything. */
  async take(lead: Lead): Promise<boolean> {
    const { path, piece, line, role } = lead;
    const isFull =
      this.hasEnough || this.left < MIN_TOKENS || (this.excerpts.size >= MAX_FILES && !this.excerpts.has(path));
    const source = isFull ? undefined : await this.files.source(path);
    if (!source) return false;
    const excerpt = this.excerpts.get(path) ?? new Excerpt(source);
    const before = this.left;
    const limit = role === "background" ? this.leftForBackground : this.left;
    const add = (ranges: LineRange[], context: LineRange[] = []): boolean =>
      this.add(path, excerpt, { ranges, context, limit });
    const around = (at: number, count: number): LineRange[] => [{ first: at - count, last: at + count }];
    const addPiece = (own: Piece, comments: Comments): boolean => {
      const { code, above, skipped } = partsOf(own, comments);
      const isAdded = add(code, [...own.frames, ...above]);
      if (isAdded && skipped) excerpt.skip(skipped);
      return isAdded;
    };

    const isShort = source.lines.length <= SHORT_FILE_LINES;
    if (piece) {
      const isAdded = addPiece(piece, this.room.comments) || addPiece(piece, "none");
      if (!isAdded && (line || role === "named"))
        add(around(line ?? piece.first + CONTEXT_LINES.definition, CONTEXT_LINES.definition));
    } else if (!(isShort && add([excerpt.whole])) && (line || excerpt.isEmpty)) {
      for (const at of line ? [line] : rareMatches(source.lines, this.words)) add(around(at, CONTEXT_LINES.plain));
      const roomForText = limit - 3 * OVERHEAD_TOKENS.file - estimateTokens(path);
      if (excerpt.isEmpty)
        add([
          role === "named" && !(isShort && this.excerpts.size) ? startOf(source.lines, roomForText) : excerpt.whole,
        ]);
    }
    if (role === "background") this.leftForBackground -= before - this.left;
    return this.left < before;
  }

  /** Spends what room is left on the rest of short files, and on the imports of long ones. */
  async attachments(): Promise<Attachment[]> {
    const attachments: Attachment[] = [];
    for (const [path, excerpt] of this.excerpts) {
      const { lines, pieces } = excerpt.source;
      const imports = pieces.filter(({ kind, frames }) => kind === "import" && !frames.length);
      const isWhole =
        lines.length <= this.room.wholeFileLines &&
        this.add(path, excerpt, { ranges: [], context: [excerpt.whole], limit: this.left });
      if (!isWhole && !this.room.enough)
        this.add(path, excerpt, { ranges: [], context: imports, limit: this.room.tokens * SHARES.imports });
      const { text, remark, shown } = excerpt.render();
      attachments.push({
        label: remark ? `${path} (${remark})` : path,
        text: [fileBlock(path, text, remark), ...(await this.files.movedImportsOf(path))].join("\n"),
        bare: true,
        seen: { path, hash: fingerprint((await this.files.read(path)) ?? "") },
        shown,
      });
    }
    return attachments;
  }

  private add(
    path: string,
    excerpt: Excerpt,
    part: { ranges: LineRange[]; context: LineRange[]; limit: number },
  ): boolean {
    const lines = excerpt.costOf([...part.ranges, ...part.context]);
    const heading = excerpt.isEmpty ? OVERHEAD_TOKENS.file + estimateTokens(path) : 0;
    const cost = lines && lines + heading + OVERHEAD_TOKENS.piece;
    if (cost > Math.min(part.limit, this.left) || (!cost && excerpt.isEmpty)) return false;
    this.left -= cost;
    excerpt.add(part.ranges, this.rank++);
    excerpt.add(part.context);
    this.excerpts.set(path, excerpt);
    return true;
  }
}

/** The lines that hold a word which is rare in this file, rarest first. */
function rareMatches(lines: string[], words: string[]): number[] {
  const lower = lines.map((line) => line.toLowerCase());
  return words
    .map((word) => lower.flatMap((line, at) => (line.includes(word.toLowerCase()) ? at + 1 : [])))
    .filter((matches) => matches.length <= MAX_MATCHES)
    .sort((a, b) => a.length - b.length)
    .flat()
    .slice(0, MAX_MATCHES);
}

function startOf(lines: string[], tokens: number): LineRange {
  let left = tokens;
  const last = lines.findIndex((line) => {
    left -= estimateTokens(line) + 1;
    return left < 0;
  });
  return { first: 1, last: last < 0 ? lines.length : last };
}
