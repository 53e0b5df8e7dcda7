/** The user's files, and the record of how a task found them. */
import type { Change, Survey } from "../log/changes";

/** A path that is known to lie inside the workspace. Both forms are workspace-relative, with `/`. */
export interface Place {
  /** Links resolved. */
  path: string;
  /** As it was named. */
  named: string;
}

export interface TextFile {
  /** Line ends as they are on disk, without the BOM. For a file with unsaved typing, the buffer's text. */
  text: string;
  /** Throws, with the reason, when the file could not become `text` without damage. */
  checkWritable(text: string): void;
}

export interface FileStamp {
  size: number;
  /** Differs once the file has changed, on disk or by unsaved typing. */
  version: string;
}

export interface Entry {
  path: string;
  kind: "file" | "folder" | "link";
}

export interface SearchQuery {
  pattern: string;
  regex: boolean;
  ignoreCase?: boolean;
  place: Place;
  accepts(path: string): boolean;
}

export interface SearchHit {
  path: string;
  line: number;
  text: string;
}

export interface Listing<Item> {
  items: Item[];
  /** False when a size limit ended the work early. */
  complete: boolean;
}

export interface FolderListing extends Listing<Entry> {
  /** The folders that hold a .git, which is never listed. Each is empty, or ends in "/". */
  repositories?: string[];
}

export interface SearchResult extends Listing<SearchHit> {
  /** Files that were not searched because of their size. */
  tooLarge?: string[];
  unreadable?: string[];
}

export interface Workspace {
  /** Throws OutsideWorkspace for a path that leaves the workspace folders. */
  resolve(path: string): Place;
  kindOf(place: Place): "file" | "folder" | undefined;
  /** Of a path from a listing, without reading the file. Undefined when it is gone. */
  stampOf(path: string): FileStamp | undefined;
  /** Undefined when there is no such file. */
  read(place: Place): Promise<TextFile | undefined>;
  /** Fails, writing nothing, unless the file still holds `before`. Returns what the model should know about the save. */
  write(place: Place, before: string | undefined, after: string): Promise<string | undefined>;
  /** Given `before`, it fails, removing nothing, unless the file still holds that. */
  remove(place: Place, before?: string): Promise<void>;
  /** Makes a new file with the bytes and permissions of `from`, unsaved typing included. */
  copy(from: Place, to: Place): Promise<void>;
  /** Removes a folder that holds nothing but folders. */
  removeIfEmpty(folder: Place): void;
  list(place: Place, depth: number, options?: { ignored: boolean }): Promise<FolderListing>;
  search(query: SearchQuery, signal: AbortSignal): Promise<SearchResult>;
}

export interface Checkpoint {
  /** Makes this the one task that may change the workspace, until it ends. False while another task is. */
  tryClaim(): boolean;
  readonly isClaimed: boolean;
  /** Starts the snapshot of how the task found the workspace, and resolves when it is safe to change anything. */
  ready(): Promise<void>;
  /** Of a file as the user sees it. */
  hashOf(place: Place): Promise<string | null>;
  /** Calls `write`, which makes the file hold `content` or deletes it, once what its revert needs is on disk. */
  edit<Value>(
    place: Place,
    content: string | { copyOf: Place } | undefined,
    write: () => Promise<Value>,
  ): Promise<{ value: Value; change: Change }>;
  /** Throws unless what a revert needs is on disk. Returns what to call once none of the program runs any more. */
  beforeProgram(): Promise<() => void>;
  /** One hash of all the workspace's files. Undefined once the task is stopped. */
  fingerprint(): Promise<string | undefined>;
  /** Undefined when it would keep Stop waiting. */
  survey(): Promise<Survey | undefined>;
}

/** The skills under the user's home folder: the only files outside the workspace that a tool may read. */
export interface HomeSkills {
  /** The path of each SKILL.md, starting with `~/`. */
  list(): string[];
  /** Undefined unless the path lies in one skill's folder. */
  resolve(path: string): Place | undefined;
  read(place: Place): Promise<TextFile | undefined>;
}
