/** Git would take a tracked file that is hidden for a changed one. It gets a copy of its index that says not to look. */
import fs from "node:fs";
import path from "node:path";
import { lstat } from "../checkpoints/file-state";
import { sha256 } from "../files/disk";
import { askGit } from "../git/run";
import { isInside, type Replacement } from "./layout";

const GIT_MS = 10_000;

export class GitIndex {
  private file?: Promise<string | undefined>;
  private latest?: { key: string; replacement: Promise<Replacement | undefined> };

  /** `root` is a workspace folder, whose repository no confined command can have made. */
  constructor(private readonly root: string) {}

  /** Undefined where none of these files is tracked. The copy is made in `folder`. */
  async without(hidden: string[], folder: string): Promise<Replacement | undefined> {
    const paths = hidden.filter((file) => isInside(file, this.root)).map((file) => path.relative(this.root, file));
    if (!paths.length) return undefined;
    this.file ??= this.git(["rev-parse", "--git-path", "index"])
      .then((named) => fs.realpathSync(path.resolve(this.root, named.trimEnd())))
      .catch(() => undefined);
    const at = await this.file;
    const stat = at === undefined ? undefined : lstat(at);
    if (!at || !stat) return undefined;
    const key = sha256([folder, at, stat.ino, stat.ctimeMs, ...paths].join("\0"));
    if (this.latest?.key !== key) {
      const copy = path.join(folder, `index-${sha256(this.root).slice(0, 16)}`);
      this.latest = {
        key,
        replacement: this.write({ at, by: copy, version: key }, paths, stat).catch(() => undefined),
      };
    }
    return this.latest.replacement;
  }

  private async write(
    replacement: Replacement,
    paths: string[],
    { mtime }: fs.Stats,
  ): Promise<Replacement | undefined> {
    const tracked = (await this.git(["ls-files", "-z", "--", ...paths])).split("\0").filter(Boolean);
    if (!tracked.length) return undefined;
    // A command that is running keeps the copy that it started with.
    fs.rmSync(replacement.by, { force: true });
    fs.copyFileSync(replacement.at, replacement.by);
    // Git goes by the index's own time to tell which files it must read again.
    fs.utimesSync(replacement.by, mtime, mtime);
    await this.git(["update-index", "--assume-unchanged", "--", ...tracked], { GIT_INDEX_FILE: replacement.by });
    return replacement;
  }

  private async git(args: string[], more = {}): Promise<string> {
    const output = await askGit(this.root, ["--literal-pathspecs", ...args], GIT_MS, more);
    if (output === undefined) throw new Error(`git ${args[0]} failed.`);
    return output;
  }
}
