/** Copies of the workspace, on which the proof runs the check. */
import type { Shell } from "./shell";
import type { Place } from "./workspace";

/** A file's content: one that a snapshot holds, where `null` is no file, or a text. */
export type FileVersion = { hash: string | null } | { text: string };

export interface Copy {
  /** Throws when that content is not stored. */
  put(path: string, version: FileVersion): void;
  run: Shell["run"];
  remove(): Promise<void>;
}

export interface Copies {
  /** Of a content that a snapshot holds. Empty for no file, and undefined for a binary one. */
  textOf(hash: string | null): Promise<string | undefined>;
  /** Copies the workspace folder that holds `place`. Throws past the size limits, and when the signal aborts. */
  open(place: Place, isLeftOut: (path: string) => boolean, signal: AbortSignal): Promise<Copy>;
}
