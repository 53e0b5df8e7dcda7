/** Ranks the indexed pieces by how well they, and the files around them, match a query. */

import type { Piece } from "../project/pieces";
import { sum } from "../util";
import { type CodeIndex, inFileOrder, type Match } from "./code-index";

export interface Ranked {
  piece: Piece;
  score: number;
}

/** The part of a score that comes from the file. A task's words are often spread over a function and its neighbours. */
const FILE_SHARE = 0.3;
/** A field or the head of a class is short, and so matches well, but is seldom where the work is. */
const DECLARATION_WEIGHT = 0.7;

/** Best first. The best has a score of 1. */
export function rank(
  index: CodeIndex,
  query: ReadonlyMap<string, number>,
  weightOf: (path: string) => number,
): Ranked[] {
  const byFile = new Map<string, Match[]>();
  for (const match of query.size ? index.search(query) : []) {
    const own = byFile.get(match.piece.path) ?? [];
    own.push(match);
    byFile.set(match.piece.path, own);
  }
  const files = [...byFile]
    .map(([path, matches]) => ({
      matches,
      weight: weightOf(path),
      terms: new Set(matches.flatMap(({ terms }) => terms)),
    }))
    .filter(({ weight }) => weight);
  const worth = [...query].map(([term, weight]) => {
    const holders = files.filter(({ terms }) => terms.has(term)).length;
    return { term, value: holders && weight * Math.log(1 + files.length / holders) };
  });
  const total = sum(worth.map(({ value }) => value));
  const ranked = files.flatMap(({ matches, weight, terms }) => {
    const coverage = sum(worth.map(({ term, value }) => (terms.has(term) ? value : 0))) / total;
    const factor = weight * (1 - FILE_SHARE + FILE_SHARE * coverage);
    return matches.map(({ piece, score }) => ({
      piece,
      score: score * factor * (piece.kind === "function" ? 1 : DECLARATION_WEIGHT),
    }));
  });
  return normalised(ranked);
}

/** Sorted, and scaled so that the best has a score of 1. */
export function normalised(ranked: Ranked[]): Ranked[] {
  const sorted = ranked.toSorted((a, b) => b.score - a.score || inFileOrder(a.piece, b.piece));
  const best = sorted[0]?.score || 1;
  return sorted.map(({ piece, score }) => ({ piece, score: score / best }));
}
