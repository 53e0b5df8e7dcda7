/** Brings the index up to date for one briefing, in the time that the first request can spare. */

import { kindOfFile } from "../paths/file-kinds";
import { MAX_PARSED_CHARACTERS } from "../project/pieces";
import type { ProjectFiles } from "../project/project-files";
import { sleep, sum } from "../util";
import { type CodeIndex, INDEX_LIMITS } from "./code-index";
import type { KindWeights } from "./kind-weights";
import { likelyFiles } from "./likely-files";

/** From the briefing's start. All of it must fit into two seconds. */
const INDEXING_MS = 1200;
const OVERDUE_MS = 1700;
/** So much is indexed whatever the time, so that a busy machine still gets a briefing. */
const MIN_BYTES = 200_000;
/** Opening a file takes as long as indexing so much. */
const FILE_OVERHEAD_BYTES = 2000;
/** Up to so many files are indexed sooner than a search could choose among them. */
const FEW_FILES = 20;
/** A larger file that is not code is generated, or a store of data. */
const MAX_DATA_BYTES = 50_000;
/** After so long, the host gets its thread back for a moment. */
const SLICE_MS = 20;

export class Indexer {
  private readonly start = performance.now();
  private readonly deadline = this.start + INDEXING_MS;
  private bytes = 0;
  private cleaning?: Promise<void>;

  constructor(
    readonly index: CodeIndex,
    private readonly files: ProjectFiles,
  ) {}

  get isOverdue(): boolean {
    return performance.now() > this.start + OVERDUE_MS;
  }

  /** Indexes files of these kinds, first those that define the `names` or hold the rarest `terms`. */
  async cover(kinds: KindWeights, terms: string[], names: string[]): Promise<void> {
    await this.dropOutdated();
    const all = (await this.files.all()).filter((path) => kinds[kindOfFile(path)]);
    const missing = all.filter((path) => !this.index.versionOf(path));
    const isFew = missing.length <= FEW_FILES && this.sizeOf(missing) <= MIN_BYTES;
    const likely = isFew ? [] : await likelyFiles(this.files, missing, { terms, names, deadline: this.deadline });
    const fitsWhole = all.length <= INDEX_LIMITS.files && this.sizeOf(all) <= INDEX_LIMITS.bytes;
    const queue = [...new Set([...likely, ...(fitsWhole ? missing : [])])];
    await this.add(queue);
    // A failure here only leaves the file for the next briefing.
    if (fitsWhole) this.index.fillInBackground(queue, (path) => this.addFile(path, false)).catch(() => {});
  }

  /** Indexes these files, in their order, until the time is up. */
  async add(paths: string[]): Promise<void> {
    await this.dropOutdated();
    const { signal } = this.files;
    let sliceStart = performance.now();
    for (const path of paths) {
      if (signal.aborted || (performance.now() > this.deadline && this.bytes > MIN_BYTES)) return;
      this.bytes += await this.addFile(path, true);
      if (performance.now() - sliceStart < SLICE_MS) continue;
      await sleep(0, signal);
      sliceStart = performance.now();
    }
  }

  /** Returns the bytes that it indexed. The background keeps no text, since nothing will ask for it. */
  private async addFile(path: string, keepsSource: boolean): Promise<number> {
    // The stamp is taken first: if the file changes while it is read, the next briefing sees that.
    const stamp = this.files.stampOf(path);
    if (!stamp || this.index.versionOf(path) === stamp.version) return 0;
    if (stamp.size > maxBytesOf(path)) {
      this.index.put(path, { ...stamp, size: 0 }, undefined);
      return 0;
    }
    const source = await (keepsSource ? this.files.source(path) : this.files.parse(path));
    if (source || !this.files.isProtected(path)) this.index.put(path, stamp, source);
    return stamp.size + FILE_OVERHEAD_BYTES;
  }

  private sizeOf(paths: string[]): number {
    const sizes = paths.map((path) => [this.files.stampOf(path)?.size ?? 0, maxBytesOf(path)] as const);
    return sum(sizes.map(([size, max]) => (size > max ? 0 : size)));
  }

  /** Comparing stamps notices every change, whoever made it, with no watcher to keep running. */
  private dropOutdated(): Promise<void> {
    this.cleaning ??= this.files.all().then((all) => {
      const listed = new Set(all);
      for (const path of this.index.paths)
        if (!listed.has(path) || this.files.stampOf(path)?.version !== this.index.versionOf(path))
          this.index.remove(path);
    });
    return this.cleaning;
  }
}

const maxBytesOf = (path: string): number => (kindOfFile(path) === "settings" ? MAX_DATA_BYTES : MAX_PARSED_CHARACTERS);
