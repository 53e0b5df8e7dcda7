import type { SearchHit } from "../../ports";

/** A file that a task may mean. */
export interface Candidate {
  path: string;
  score: number;
  /** The lines that made it one, from 1. */
  lines: number[];
}

export const linesOf = (hits: SearchHit[]): number[] => hits.map(({ line }) => line);

/** In the order of their paths, since a search gives no fixed one. */
export function byFile(hits: SearchHit[]): [string, SearchHit[]][] {
  const groups = new Map<string, SearchHit[]>();
  for (const hit of hits) (groups.get(hit.path) ?? groups.set(hit.path, []).get(hit.path))?.push(hit);
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}
