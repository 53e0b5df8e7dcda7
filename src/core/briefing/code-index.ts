/** A workspace's definitions, searchable by BM25 and by name. It keeps terms and line numbers, and no text. */
import MiniSearch from "minisearch";
import type { FileStamp } from "../ports/workspace";
import { lengthOf, type Piece, type Source, textOf } from "../project/pieces";
import { countTerms } from "../wording/stems";

/** They bound the index's memory. Past them, the files that were indexed longest ago make way. */
export const INDEX_LIMITS = { files: 4000, bytes: 5_000_000, pieces: 40_000 };

const FIELD_BOOSTS = { name: 1.5, place: 1.3, text: 1 };
/** BM25 hardly tells more repeats apart, and each costs time. */
const MAX_REPEATS = 6;
/** The rest of a longer piece is a table of data. */
const MAX_PIECE_LINES = 400;

export interface Match {
  piece: Piece;
  score: number;
  /** The query's terms that it holds. */
  terms: string[];
}

type Document = Record<keyof typeof FIELD_BOOSTS, string> & { id: number };

export class CodeIndex {
  private readonly engine = new MiniSearch<Document>({
    fields: Object.keys(FIELD_BOOSTS),
    tokenize: (text) =>
      [...countTerms(text)].flatMap(([term, count]) => Array(Math.min(count, MAX_REPEATS)).fill(term)),
    processTerm: (term) => term,
  });
  private readonly files = new Map<string, { stamp: FileStamp; ids: number[] }>();
  private readonly pieces = new Map<number, Piece>();
  private readonly byName = new Map<string, Set<Piece>>();
  private nextId = 0;
  private bytes = 0;
  private backgroundJob?: object;

  /** `rest` resolves when background work may go on, and rejects once the host has shut down. */
  constructor(private readonly rest: () => Promise<void>) {}

  get paths(): string[] {
    return [...this.files.keys()];
  }

  versionOf(path: string): string | undefined {
    return this.files.get(path)?.stamp.version;
  }

  /** A file that cannot be read has no `source`. It is recorded all the same, so that it is not tried again. */
  put(path: string, stamp: FileStamp, source: Source | undefined): void {
    this.remove(path);
    const ids: number[] = [];
    for (const piece of source?.pieces ?? []) {
      if (piece.kind === "import") continue;
      const id = this.nextId++;
      const last = lengthOf(piece) > MAX_PIECE_LINES ? piece.first + MAX_PIECE_LINES : piece.last;
      const text = textOf(source?.lines ?? [], { first: piece.lead, last });
      this.engine.add({ id, name: piece.name, place: `${path.replace(/\.\w+$/, "")} ${piece.owner}`, text });
      this.pieces.set(id, piece);
      if (piece.name) this.byName.set(piece.name, (this.byName.get(piece.name) ?? new Set<Piece>()).add(piece));
      ids.push(id);
    }
    this.files.set(path, { stamp, ids });
    this.bytes += stamp.size;
    for (const oldest of this.files.keys()) {
      if (!this.isOverLimit) break;
      this.remove(oldest);
    }
  }

  remove(path: string): void {
    const file = this.files.get(path);
    if (!file) return;
    for (const id of file.ids) {
      const piece = this.pieces.get(id);
      if (!piece) continue;
      const namesakes = this.byName.get(piece.name);
      namesakes?.delete(piece);
      if (!namesakes?.size) this.byName.delete(piece.name);
      this.pieces.delete(id);
    }
    this.engine.discardAll(file.ids);
    this.files.delete(path);
    this.bytes -= file.stamp.size;
  }

  definitionsNamed(name: string): Piece[] {
    return [...(this.byName.get(name) ?? [])].sort(inFileOrder);
  }

  /** `query` gives each term its weight. */
  search(query: ReadonlyMap<string, number>): Match[] {
    const results = this.engine.search([...query.keys()].join(" "), {
      tokenize: (text) => text.split(" "),
      boost: FIELD_BOOSTS,
      boostTerm: (term) => query.get(term) ?? 1,
      bm25: { k: 1.2, b: 0.6, d: 0.2 },
    });
    return results.flatMap(({ id, score, queryTerms }) => {
      const piece = this.pieces.get(id);
      // minisearch multiplies by the number of matching terms, with which the longest function wins every long query.
      return piece ? { piece, score: score / Math.sqrt(queryTerms.length), terms: queryTerms } : [];
    });
  }

  /** Calls `add` for one path after another, resting in between. A later call takes over from an earlier one. */
  async fillInBackground(paths: string[], add: (path: string) => Promise<unknown>): Promise<void> {
    const job = {};
    this.backgroundJob = job;
    for (const path of paths) {
      await this.rest();
      const isNearlyFull = this.pieces.size > INDEX_LIMITS.pieces * 0.9;
      if (this.backgroundJob !== job || isNearlyFull) return;
      await add(path);
    }
  }

  private get isOverLimit(): boolean {
    const { files, bytes, pieces } = INDEX_LIMITS;
    return this.files.size > files || this.bytes > bytes || this.pieces.size > pieces;
  }
}

/** Settles ties, so that the order in which files were indexed does not show in a request. */
export function inFileOrder(a: Piece, b: Piece): number {
  return a.path === b.path ? a.first - b.first : a.path < b.path ? -1 : 1;
}
