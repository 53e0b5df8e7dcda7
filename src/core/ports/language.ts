/** The editor's language servers. */
import type { Place } from "./workspace";

export interface Problems {
  /** These files may be edited soon. Their language server can start while the model thinks. */
  warmUp?(paths: string[]): void;
  beforeEdit(place: Place): Promise<void>;
  /** The errors that the edits since the last call have caused, one a line. */
  collect(): Promise<string[]>;
}

export interface NavigationQuery {
  find: "outline" | "definition" | "references" | "symbols" | "problems";
  symbol: string;
  place: Place;
}

/** A symbol where it is defined. */
export interface SymbolPosition {
  path: string;
  /** From 1. */
  line: number;
  /** From 0. */
  column: number;
}

/** Each answer is "timeout" when the language server took too long, and empty when none knew. */
export interface Navigator {
  /** One line for each finding. */
  find(query: NavigationQuery, signal: AbortSignal): Promise<string[] | "timeout">;
  /** The definitions that the uses of a name in one file lead to. Throws if all lie outside the workspace. */
  locate(name: string, file: Place, signal: AbortSignal, line?: number): Promise<SymbolPosition[] | "timeout">;
  /** For each offset in the file's `text`, the workspace's file that the path there names. Absent without any server. */
  targetsOf?(path: string, text: string, offsets: number[], signal: AbortSignal): Promise<(string | undefined)[]>;
  /** What each file would become, with LF line ends. Changes nothing, and throws the server's reason for refusing. */
  rename(
    symbol: SymbolPosition & { name: string },
    newName: string,
    signal: AbortSignal,
  ): Promise<{ path: string; before: string; after: string }[] | "timeout">;
}
