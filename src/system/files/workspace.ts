/** The Workspace port on the disk. An editor adds its unsaved text and its Undo through `Buffers`. */
import fs from "node:fs";
import type {
  FileStamp,
  FolderListing,
  Listing,
  Place,
  SearchQuery,
  SearchResult,
  TextFile,
  Workspace,
} from "../../core/ports/workspace";
import { fingerprint } from "../../core/util";
import { ifPresent, quietly } from "./disk";
import { type Decoded, decode, encodeNew } from "./encoding";
import type { Folders } from "./folders";
import { RipgrepFailure } from "./ripgrep";
import { search } from "./search";
import { walk } from "./tree";
import { isCutShort, writeWhole } from "./whole-write";

const MAX_BYTES = 16 * 1024 * 1024;

export interface Rewrite {
  encoding: string;
  before: string;
  after: string;
  bytes: Buffer;
  /** Throws unless the file still holds `before`. */
  checkUnchanged(): Promise<unknown>;
}

/** What stands between the workspace and the disk. Files are named by their absolute paths. */
export interface Buffers {
  unsavedFiles(): string[];
  unsavedText(file: string): { text: string; encoding: string } | undefined;
  /** The user's choice for this file. */
  encodingOf(file: string): string;
  create(file: string, bytes: Uint8Array): Promise<void>;
  /** Returns what the model should know about the save. */
  rewrite(file: string, change: Rewrite): Promise<string | undefined>;
  remove(file: string): Promise<void>;
  /** Reports what the user does to files and folders in this window, until `until` aborts. */
  watchUser(listener: UserListener, until: AbortSignal): void;
}

/** A change is a save, a creation, a deletion, or either end of a move. */
export interface UserListener {
  willChange(file: string): void;
  didChange(file: string): void;
}

const NO_BUFFERS: Buffers = {
  unsavedFiles: () => [],
  unsavedText: () => undefined,
  encodingOf: () => "utf8",
  create: async (file, bytes) => writeWhole(file, Buffer.from(bytes)),
  async rewrite(file, { bytes }) {
    writeWhole(file, bytes);
    return undefined;
  },
  remove: async (file) => fs.unlinkSync(file),
  watchUser() {},
};

export class DiskWorkspace implements Workspace {
  constructor(
    readonly folders: Folders,
    private readonly ripgrep: string | undefined,
    private readonly buffers: Buffers = NO_BUFFERS,
  ) {}

  resolve(path: string): Place {
    return this.folders.resolve(path);
  }

  kindOf(place: Place): "file" | "folder" | undefined {
    const stat = this.stat(place);
    return stat && (stat.isDirectory() ? "folder" : "file");
  }

  stampOf(path: string): FileStamp | undefined {
    const file = this.folders.absolute(path);
    const stat = quietly(() => fs.statSync(file));
    const unsaved = this.buffers.unsavedText(file)?.text;
    if (unsaved !== undefined) return { size: unsaved.length, version: fingerprint(unsaved) };
    return stat && { size: stat.size, version: `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` };
  }

  async read(place: Place): Promise<TextFile | undefined> {
    const file = await this.load(place);
    return file && { text: file.text, checkWritable: file.encode };
  }

  /** The file's bytes as the user sees it, unsaved typing included. It need not be text. */
  async bytesOf(place: Place): Promise<Uint8Array | undefined> {
    if (!this.buffers.unsavedText(this.folders.absolute(place.path))) return this.savedBytes(place);
    const file = await this.load(place);
    return file?.encode(file.text);
  }

  /** The bytes that the file would have if it held `text`. */
  async bytesFor(place: Place, text: string): Promise<Uint8Array> {
    const file = await this.load(place);
    return file ? file.encode(text) : encodeNew(text, this.buffers.encodingOf(this.folders.absolute(place.path)));
  }

  unsavedPaths(): string[] {
    return this.buffers.unsavedFiles().flatMap((file) => this.folders.relative(file) ?? []);
  }

  async write(place: Place, before: string | undefined, after: string): Promise<string | undefined> {
    const absolute = this.folders.absolute(place.path);
    // Approval may have taken minutes, in which the file or a link on the way to it may have changed.
    const checkUnchanged = async (): Promise<Decoded | undefined> => {
      const current = await this.load(place);
      if (current?.text === before && this.resolve(place.path).path === place.path) return current;
      throw new Error(`${place.path} changed while the edit was waiting, so nothing was written. Read it again.`);
    };
    const file = await checkUnchanged();
    if (!file) {
      await this.create(absolute, await encodeNew(after, this.buffers.encodingOf(absolute)));
      return undefined;
    }
    if (!((this.stat(place)?.mode ?? 0) & 0o200))
      throw new Error(`${place.path} is read-only, so nothing was written.`);
    const { encoding, text } = file;
    return this.buffers.rewrite(absolute, { encoding, before: text, after, bytes: file.encode(after), checkUnchanged });
  }

  async copy(from: Place, to: Place): Promise<void> {
    const [bytes, stat] = [await this.bytesOf(from), this.stat(from)];
    const isRedirected = [from, to].some(({ path }) => this.resolve(path).path !== path);
    if (!bytes || !stat || isRedirected || this.stat(to))
      throw new Error(`${from.path} or ${to.path} changed while the move was waiting.`);
    // Not through the editor: Undo there would take back the creation, and so delete a moved file's only copy.
    writeWhole(this.folders.absolute(to.path), Buffer.from(bytes), { mode: stat.mode & 0o777 });
  }

  removeIfEmpty(folder: Place): void {
    if (this.kindOf(folder) !== "folder") return;
    const absolute = this.folders.absolute(folder.path);
    if (fs.readdirSync(absolute, { recursive: true, withFileTypes: true }).every((entry) => entry.isDirectory()))
      fs.rmSync(absolute, { recursive: true });
  }

  async remove(place: Place, before?: string): Promise<void> {
    const hasChanged = before !== undefined && (await this.load(place))?.text !== before;
    if (hasChanged || this.resolve(place.named).path !== place.path)
      throw new Error(`${place.path} changed while the edit was waiting, so it was not deleted. Read it again.`);
    if (place.named !== place.path) throw new Error(`${place.named} is reached through a link, so it was not deleted.`);
    await this.buffers.remove(this.folders.absolute(place.path));
  }

  list(place: Place, depth: number, options?: { ignored: boolean }): Promise<FolderListing> {
    return walk(this.folders, place, depth, { withIgnored: options?.ignored });
  }

  async search(query: SearchQuery, signal: AbortSignal): Promise<SearchResult> {
    const stat = this.stat(query.place);
    if (stat && !stat.isFile() && !stat.isDirectory()) throw new Error(`${query.place.path} is not a regular file.`);
    const textOf = async (path: string): Promise<string | undefined> => {
      try {
        const place = this.resolve(path);
        return query.accepts(place.path) ? (await this.load(place))?.text : undefined;
      } catch {
        return undefined;
      }
    };
    const filesIn = async (place: Place): Promise<Listing<string>> => {
      if (stat?.isFile()) return { items: [place.path], complete: true };
      const { items, complete } = await this.list(place, Number.POSITIVE_INFINITY);
      return { items: items.flatMap(({ path, kind }) => (kind === "file" ? path : [])), complete };
    };
    const isUnreadable = (path: string): boolean => !quietly(() => this.savedBytes({ path, named: path }));
    const sources = { folders: this.folders, unsaved: this.unsavedPaths(), textOf, isUnreadable, filesIn };
    try {
      if (this.ripgrep) return await search(this.ripgrep, query, sources, signal);
    } catch (error) {
      if (!(error instanceof RipgrepFailure)) throw error;
    }
    return (await import("./plain-search")).plainSearch(query, sources, signal);
  }

  /** On a full disk, the editor makes part of a file and may still report success. */
  private async create(file: string, bytes: Buffer): Promise<void> {
    const isCut = (): boolean => isCutShort(ifPresent(() => fs.readFileSync(file)) ?? bytes, bytes);
    try {
      await this.buffers.create(file, bytes);
      if (isCut()) throw new Error("The disk did not take the whole file, so it was not created. It may be full.");
    } catch (error) {
      if (isCut()) fs.unlinkSync(file);
      throw error;
    }
  }

  private stat(place: Place): fs.Stats | undefined {
    return ifPresent(() => fs.statSync(this.folders.absolute(place.path)));
  }

  private savedBytes(place: Place): Buffer | undefined {
    const stat = this.stat(place);
    if (!stat) return undefined;
    if (stat.isDirectory()) throw new Error(`${place.path} is a folder. Use list_files.`);
    if (!stat.isFile()) throw new Error(`${place.path} is not a regular file.`);
    if (stat.size > MAX_BYTES)
      throw new Error(
        `${place.path} has ${stat.size} bytes, and the limit is 16 MB. Use a command instead, such as head or grep to read it.`,
      );
    return fs.readFileSync(this.folders.absolute(place.path));
  }

  private async load(place: Place): Promise<Decoded | undefined> {
    const bytes = this.savedBytes(place);
    if (!bytes) return undefined;
    const absolute = this.folders.absolute(place.path);
    const decoded = await decode(bytes, this.buffers.encodingOf(absolute));
    if (!decoded) throw new Error(`${place.path} is a binary file (${bytes.length} bytes).`);
    const unsaved = this.buffers.unsavedText(absolute);
    if (!unsaved) return decoded;

    const { text, encoding } = unsaved;
    if (encoding === decoded.encoding || !text.includes("\ufffd")) return { ...decoded, text };
    const encode = (): never => {
      throw new Error(
        `${place.path} is ${decoded.encoding}, but has unsaved changes as ${encoding}; saving would destroy its text. The user must reopen it with the right encoding.`,
      );
    };
    return { ...decoded, text, encode };
  }
}
