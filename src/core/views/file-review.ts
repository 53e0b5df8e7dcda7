/** One file's review as it stands: what has been accepted, and the hunks that are still open. */
import type { Proposal, Verdict } from "../ports/user";
import { applyHunks, type Hunk, hunksBetween } from "../text/hunks";
import { sum } from "../util";

/** An empty new file has no lines, and is still a change. So is a change of line ends. */
const NO_LINES: Hunk = { start: 0, removed: [], added: [] };

export class FileReview {
  /** The file with the accepted hunks. */
  accepted: string;
  /** In the file's order. An id stays with its hunk, so that a second click on one cannot decide its neighbour. */
  private open = new Map<number, Hunk>();
  private nextId = 0;
  private readonly outcome: Omit<Verdict, "text"> = { isAnyAccepted: false, rejected: [], isCorrected: false };

  constructor(readonly proposal: Proposal) {
    this.accepted = proposal.before;
    this.propose(proposal.after);
  }

  get openIds(): number[] {
    return [...this.open.keys()];
  }

  /** The file with the open hunks too. */
  get proposed(): string {
    return applyHunks(this.accepted, [...this.open.values()]);
  }

  /** Undefined while a hunk is open. */
  get verdict(): Verdict | undefined {
    return this.open.size ? undefined : { ...this.outcome, text: this.accepted };
  }

  /** Where an open hunk stands in `proposed`, from 0. */
  lineOf(id: number): number {
    const earlier = [...this.open].slice(0, Math.max(0, this.openIds.indexOf(id)));
    return (this.open.get(id)?.start ?? 0) + sum(earlier.map(([, hunk]) => growthOf(hunk)));
  }

  accept(id: number): void {
    const hunk = this.open.get(id);
    if (!hunk) return;
    this.accepted = applyHunks(this.accepted, [hunk]);
    this.open.delete(id);
    for (const [each, later] of this.open)
      if (later.start > hunk.start) this.open.set(each, { ...later, start: later.start + growthOf(hunk) });
    this.outcome.isAnyAccepted = true;
  }

  reject(id: number, reason?: string): void {
    const hunk = this.open.get(id);
    if (hunk) this.outcome.rejected.push({ hunk, reason });
    this.open.delete(id);
  }

  /** The review was closed. What has been accepted stands, and the rest is rejected. Undefined if nothing was decided. */
  close(): Verdict | undefined {
    if (this.outcome.isAnyAccepted || this.outcome.rejected.length) for (const id of this.openIds) this.reject(id);
    return this.verdict;
  }

  /** The user has typed in the proposal, which now reads `text`. */
  correct(text: string): void {
    if (!this.open.size || text === this.proposed) return;
    this.outcome.isCorrected = true;
    const firstNewId = this.nextId;
    this.propose(text);
    // Undo can bring a rejected hunk back.
    const linesOf = ({ removed, added }: Hunk): string => JSON.stringify([removed, added]);
    const open = new Set([...this.open].flatMap(([id, hunk]) => (id >= firstNewId ? linesOf(hunk) : [])));
    this.outcome.rejected = this.outcome.rejected.filter(({ hunk }) => !open.has(linesOf(hunk)));
  }

  private propose(text: string): void {
    const hunks = hunksBetween(this.accepted, text);
    const known = new Map([...this.open].map(([id, { start }]) => [start, id]));
    this.open = new Map(
      (hunks.length ? hunks : [NO_LINES]).map((hunk) => [known.get(hunk.start) ?? this.nextId++, hunk]),
    );
  }
}

const growthOf = ({ added, removed }: Hunk): number => added.length - removed.length;
