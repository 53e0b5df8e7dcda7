import fs from "node:fs";
import * as vscode from "vscode";
import type { Entry, Listing, Place, SearchHit, SearchQuery, TextFile, Workspace } from "../../core/ports";
import { ifPresent } from "../../system/files/disk";
import { type Decoded, decode, encodeNew } from "../../system/files/encoding";
import { Folders } from "../../system/files/folders";
import { findRipgrep } from "../../system/files/ripgrep";
import { search } from "../../system/files/search";
import { walk } from "../../system/files/tree";
import { create, openDocument, remove, rewrite, wasOpenedOnGuess } from "./documents";

const MOST_BYTES = 16 * 1024 * 1024;

export function workspaceFolders(): Folders {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
  return new Folders(folders.map(({ name, uri }) => ({ name, path: uri.fsPath })));
}

export function unsavedPaths(folders: Folders): string[] {
  const dirty = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === "file");
  return dirty.flatMap(({ uri }) => folders.relative(uri.fsPath) ?? []);
}

interface Loaded extends Decoded {
  /** Undefined when `text` comes from an unsaved buffer. */
  bytes?: Uint8Array;
}

/** The workspace as the user sees it: unsaved buffers first, then the disk. */
export class EditorWorkspace implements Workspace {
  constructor(readonly folders: Folders) {}

  resolve(path: string): Place {
    return this.folders.resolve(path);
  }

  uriOf(path: string): vscode.Uri {
    return vscode.Uri.file(this.folders.absolute(path));
  }

  kindOf(place: Place): "file" | "folder" | undefined {
    const stat = this.stat(place);
    return stat && (stat.isDirectory() ? "folder" : "file");
  }

  async read(place: Place): Promise<TextFile | undefined> {
    const file = await this.load(place);
    return file && { text: file.text, checkWritable: file.encode };
  }

  /** The file's bytes as the user sees it, unsaved typing included. */
  async bytesOf(place: Place): Promise<Uint8Array | undefined> {
    const file = await this.load(place);
    return file && (file.bytes ?? file.encode(file.text));
  }

  async write(place: Place, before: string | undefined, after: string): Promise<string | undefined> {
    const uri = this.uriOf(place.path);
    // Approval may have taken minutes, in which the file or a link on the way to it may have changed.
    const checkUnchanged = async (): Promise<Loaded | undefined> => {
      const current = await this.load(place);
      if (current?.text === before && this.resolve(place.path).path === place.path) return current;
      throw new Error(`${place.path} changed while the edit was waiting, so nothing was written. Read it again.`);
    };
    const file = await checkUnchanged();
    if (!file) {
      await create(uri, await encodeNew(after, preferredEncoding(uri)));
      return undefined;
    }
    if (!((this.stat(place)?.mode ?? 0) & 0o200))
      throw new Error(`${place.path} is read-only, so nothing was written.`);
    const { encoding, text } = file;
    const bytes = file.encode(after);
    const keepsEncoding =
      encoding.startsWith("utf8") || bytes.equals(await vscode.workspace.encode(after, { encoding }));
    return rewrite({ uri, encoding, before: text, after, bytes, keepsEncoding, checkUnchanged });
  }

  async remove(place: Place, before: string): Promise<void> {
    if ((await this.load(place))?.text !== before || this.resolve(place.named).path !== place.path)
      throw new Error(`${place.path} changed while the edit was waiting, so it was not deleted. Read it again.`);
    if (place.named !== place.path) throw new Error(`${place.named} is reached through a link, so it was not deleted.`);
    await remove(this.uriOf(place.path));
  }

  list(place: Place, depth: number, options?: { ignored: boolean }): Promise<Listing<Entry>> {
    return walk(this.folders, place, depth, options?.ignored);
  }

  search(query: SearchQuery, signal: AbortSignal): Promise<Listing<SearchHit>> {
    const unsaved = unsavedPaths(this.folders);
    const textOf = async (path: string): Promise<string | undefined> => {
      try {
        const place = this.resolve(path);
        return query.accepts(place.path) ? (await this.load(place))?.text : undefined;
      } catch {
        return undefined;
      }
    };
    return search(query, { folders: this.folders, ripgrep: findRipgrep(vscode.env.appRoot), unsaved, textOf }, signal);
  }

  private stat(place: Place): fs.Stats | undefined {
    return ifPresent(() => fs.statSync(this.folders.absolute(place.path)));
  }

  /** For a file on disk, `workspace.fs.readFile` makes this same read, after a round trip that costs half the turn. */
  private async load(place: Place): Promise<Loaded | undefined> {
    const stat = this.stat(place);
    if (!stat) return undefined;
    if (stat.isDirectory()) throw new Error(`${place.path} is a folder. Use list_files.`);
    if (!stat.isFile()) throw new Error(`${place.path} is not a regular file.`);
    if (stat.size > MOST_BYTES)
      throw new Error(
        `${place.path} has ${stat.size} bytes, and the limit is 16 MB. Use a command such as head or grep.`,
      );
    const uri = this.uriOf(place.path);
    const bytes = fs.readFileSync(uri.fsPath);
    const decoded = await decode(bytes, preferredEncoding(uri));
    if (!decoded) throw new Error(`${place.path} is a binary file (${stat.size} bytes).`);
    const document = openDocument(uri);
    if (!document?.isDirty) return { ...decoded, bytes };

    const text = document.getText();
    if (document.encoding === decoded.encoding || !text.includes("\ufffd")) return { ...decoded, text };
    const encode = (): never => {
      throw new Error(
        `${place.path} is ${decoded.encoding}, but has unsaved changes as ${document.encoding}; saving would destroy its text. The user must reopen it with the right encoding.`,
      );
    };
    return { ...decoded, text, encode };
  }
}

/** What the user opened the file as, else what the settings say. */
function preferredEncoding(uri: vscode.Uri): string {
  const document = openDocument(uri);
  if (document && !document.encoding.startsWith("utf") && !wasOpenedOnGuess(document)) return document.encoding;
  return vscode.workspace.getConfiguration("files", document ?? uri).get("encoding", "utf8");
}
