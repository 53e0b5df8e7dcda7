import fs from "node:fs";
import path from "node:path";
import { OutsideWorkspace } from "../../core/paths/outside";
import type { Place } from "../../core/ports/workspace";
import { ifPresent, quietly } from "./disk";
import { ListingMemory } from "./listing-memory";
import { windowsTroubleWith } from "./windows-names";

export interface Root {
  name: string;
  /** As the editor knows it, which may be through a link. */
  path: string;
}

/** Maps between the model's paths and real ones. With several folders, a path starts with its folder's name. */
export class Folders {
  readonly roots: (Root & { real: string; prefix: string })[];

  constructor(
    roots: readonly Root[],
    readonly memory = new ListingMemory(),
  ) {
    this.roots = roots.map((root, index) => {
      const plain = root.name.replaceAll("/", "-");
      const name = roots.slice(0, index).some((other) => other.name === root.name) ? `${plain}-${index + 1}` : plain;
      return { name, path: root.path, real: realPath(root.path), prefix: roots.length > 1 ? name : "" };
    });
  }

  resolve(named: string): Place {
    if (named.includes("\0")) throw new Error("A path cannot hold a NUL character.");
    if (path.normalize(named).replace(/[\\/]$/, "") === ".") return { path: ".", named: "." };
    const absolute = this.absolute(named);
    if (process.platform === "win32") refuseOddNames(absolute);
    const real = /^~([\\/]|$)/.test(named) ? undefined : this.relative(realPath(absolute), "real");
    if (real === undefined) throw new OutsideWorkspace(named);
    const spelt = this.relative(absolute) ?? real;
    // Callers take a difference for a link. Where the disk ignores case, `SRC/a.js` is only another spelling.
    const isRespelt = spelt !== real && folded(spelt) === folded(real) && !this.hasLink(spelt);
    return { path: real, named: isRespelt ? real : spelt };
  }

  private hasLink(relative: string): boolean {
    const roots = this.roots.map((root) => root.path);
    return relative
      .split("/")
      .map((_, index, parts) => this.absolute(parts.slice(0, index + 1).join("/")))
      .some((file) => !roots.includes(file) && ifPresent(() => fs.lstatSync(file))?.isSymbolicLink());
  }

  /** Undefined for a path that leaves the workspace, or cannot be followed. */
  tryResolve(named: string): Place | undefined {
    try {
      return this.resolve(named);
    } catch {
      return undefined;
    }
  }

  /** A path without a folder's name belongs to the first folder. */
  absolute(relative: string): string {
    const [first, ...rest] = relative.replace(/^\.\//, "").replaceAll(path.sep, "/").split("/");
    const root = this.roots.find(({ prefix }) => prefix && prefix === first);
    return root ? path.join(root.path, ...rest) : path.resolve(this.roots[0]?.path ?? "", relative);
  }

  /** Undefined outside the workspace. Of nested folders, the innermost owns a file. */
  relative(absolute: string, from: "path" | "real" = "path"): string | undefined {
    for (const root of this.roots.toSorted((a, b) => b[from].length - a[from].length)) {
      const parts = path
        .relative(root[from], from === "path" ? speltAs(root.path, absolute) : absolute)
        .split(path.sep);
      if (parts[0] === ".." || path.isAbsolute(parts.join(path.sep))) continue;
      return [root.prefix, ...parts].filter(Boolean).join("/") || ".";
    }
    return undefined;
  }

  /** The real folders that a place stands for: "." is all of them. */
  expand(place: Place): { root: string; real: string; prefix: string; inner: string }[] {
    return this.roots.flatMap(({ path: root, real, prefix }) => {
      if (place.path === "." || place.path === prefix) return { root, real, prefix, inner: "" };
      if (prefix && !place.path.startsWith(`${prefix}/`)) return [];
      return { root, real, prefix, inner: place.path.slice(prefix ? prefix.length + 1 : 0) };
    });
  }
}

/** A file that some other system has left under such a name is still reached: it is there in its folder's listing. */
function refuseOddNames(file: string): void {
  const [folder, name] = [path.dirname(file), path.basename(file)];
  if (folder === file) return;
  const trouble = windowsTroubleWith(name);
  if (trouble && !quietly(() => fs.readdirSync(folder).includes(name)))
    throw new Error(`${JSON.stringify(name)} cannot be a file's name on Windows: ${trouble}.`);
  refuseOddNames(folder);
}

const folded = (name: string): string => name.normalize().toLowerCase();

/**
 * On macOS the editor and a language server may spell a folder differently. Windows' `path.relative` allows for that
 * itself. Real paths need none of this, so it cannot let a file in on a volume that does tell case apart.
 */
function speltAs(folder: string, file: string): string {
  if (process.platform !== "darwin") return file;
  const [parts, depth] = [file.split("/"), folder.split("/").length];
  return folded(parts.slice(0, depth).join("/")) === folded(folder) ? path.join(folder, ...parts.slice(depth)) : file;
}

/** Resolves links in a path that need not exist. A dangling link counts as its target, which writing would create. */
function realPath(file: string): string {
  const real = ifPresent(() => fs.realpathSync.native(file));
  if (real !== undefined || path.dirname(file) === file) return real ?? file;
  const parent = realPath(path.dirname(file));
  const here = path.join(parent, path.basename(file));
  const isLink = ifPresent(() => fs.lstatSync(here))?.isSymbolicLink();
  return isLink ? realPath(path.resolve(parent, fs.readlinkSync(here))) : here;
}
