import type { RepositoryFacts } from "./repositories";

/** What listings have come across, which a search needs and cannot find out by itself. A host keeps one from task to task. */
export class ListingMemory {
  /** By their top folders. `stamp` says when git must be asked again. */
  readonly repositories = new Map<string, { stamp: string; facts: Promise<RepositoryFacts> }>();
  /** The folders with an ignore file that ripgrep would read otherwise than git does. */
  readonly misread = new Set<string>();
}
