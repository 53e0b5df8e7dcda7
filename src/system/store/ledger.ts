/**
 * Requests and tokens for each endpoint, in one append-only file a month. Appends are atomic, so windows need no lock,
 * and a crash loses at most a torn line.
 */

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Budget } from "../../core/ports/model";
import { isRecord, parseJson } from "../../core/util";
import { renamePatiently } from "../files/disk";

const KINDS = ["requests", "prompt", "completion", "cached", "cost"] as const;
export type Totals = Record<(typeof KINDS)[number], number>;

const VERSION = 1;

export class Ledger {
  private month = { file: "", offset: 0, totals: new Map<string, Totals>() };

  constructor(
    private readonly folder: string,
    private readonly now = (): Date => new Date(),
  ) {}

  totals(baseUrl: string): Totals {
    this.catchUp();
    return { ...this.totalsOf(baseUrl) };
  }

  /** `limit` 0 is no limit. */
  budget(baseUrl: string, limit: number): Budget {
    const note = (amounts: Partial<Totals>): void => {
      try {
        this.append({ baseUrl, ...amounts });
      } catch {
        // The server's answer must not be lost over its count.
      }
    };
    return {
      take: () => {
        if (limit && this.totals(baseUrl).requests >= limit) return undefined;
        // Two windows may both see room for one more. The order of their lines decides which of them has it.
        const id = randomUUID().slice(0, 8);
        try {
          this.append({ baseUrl, id, requests: 1 });
        } catch (error) {
          // A limit that cannot be counted cannot be kept. Without one, a full disk need not end the task.
          if (limit) throw error;
        }
        const position = this.catchUp(id) ?? this.totalsOf(baseUrl).requests;
        if (!limit || position <= limit) return position;
        this.append({ baseUrl, requests: -1 });
        return undefined;
      },
      giveBack: () => note({ requests: -1 }),
      record: note,
    };
  }

  /**
   * Takes over this month's count from the folder where an earlier release kept it. That file stays, renamed.
   * If the disk refuses, it is left for the next start.
   */
  adopt(oldFolder: string): void {
    const old = path.join(oldFolder, path.basename(this.file()));
    const moved = `${old}.${randomUUID().slice(0, 8)}.moved`;
    try {
      // Of two windows that start together, only one can rename it, so nothing is counted twice.
      renamePatiently(old, moved);
      fs.mkdirSync(this.folder, { recursive: true });
      fs.appendFileSync(this.file(), `\n${fs.readFileSync(moved, "utf8")}\n`);
    } catch {
      if (fs.existsSync(moved)) renamePatiently(moved, old);
    }
  }

  private file(): string {
    const date = this.now();
    return path.join(this.folder, `${date.getFullYear()}-${String(date.getMonth() + 1).padStart(2, "0")}.jsonl`);
  }

  /** The leading newline ends any line that a crash left torn. */
  private append(entry: Partial<Totals> & { baseUrl: string; id?: string }): void {
    fs.mkdirSync(this.folder, { recursive: true });
    fs.appendFileSync(this.file(), `\n${JSON.stringify({ version: VERSION, ...entry })}\n`);
  }

  /** Reads the lines that are new. Returns the count of requests as it stood at the line marked `id`. */
  private catchUp(id?: string): number | undefined {
    const file = this.file();
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (file !== this.month.file || size < this.month.offset) this.month = { file, offset: 0, totals: new Map() };
    if (size === this.month.offset) return undefined;
    const bytes = Buffer.alloc(size - this.month.offset);
    const descriptor = fs.openSync(file, "r");
    fs.readSync(descriptor, bytes, 0, bytes.length, this.month.offset);
    fs.closeSync(descriptor);
    const end = bytes.lastIndexOf("\n") + 1;
    this.month.offset += end;

    let position: number | undefined;
    for (const line of bytes.toString("utf8", 0, end).split("\n")) {
      const entry = line && parseJson(line);
      if (!isRecord(entry)) continue;
      const totals = this.totalsOf(String(entry.baseUrl));
      for (const kind of KINDS) totals[kind] += Number(entry[kind]) || 0;
      if (id && entry.id === id) position = totals.requests;
    }
    return position;
  }

  private totalsOf(baseUrl: string): Totals {
    const totals = this.month.totals.get(baseUrl) ?? { requests: 0, prompt: 0, completion: 0, cached: 0, cost: 0 };
    this.month.totals.set(baseUrl, totals);
    return totals;
  }
}
