/** Copies a workspace folder so that its tests can run there. Installed packages are linked, and caches left out. */
import fs from "node:fs";
import path from "node:path";
import { quietly } from "../files/disk";
import { Pace } from "../pace";

/** Past either, the copy is given up. */
export const COPY_LIMITS = { files: 100_000, bytes: 1024 ** 3 };
/** So many files are on their way at once, which keeps all of Node's threads busy. */
const BATCH = 64;

const CACHES = new Set([
  ".git",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".gradle",
  ".next",
  ".turbo",
]);
/** Beside such a file, a folder of this name is a build's own. It holds absolute paths, and the new code compiled. */
const BUILT_BESIDE: Record<string, RegExp> = {
  target: /^(Cargo\.toml|pom\.xml|build\.sbt)$/,
  build: /^build\.gradle(\.kts)?$/,
  bin: /\.[cf]sproj$/,
  obj: /\.[cf]sproj$/,
};
const INSTALLED = new Set([".tox", ".nox", ".yarn", ".pnpm-store", "bower_components", "Pods"]);
/** A folder that holds one of these is a Python environment. */
const ENVIRONMENT_MARKS = ["pyvenv.cfg", "conda-meta"];
/** In node_modules, these hold packages. Any other name with a dot is a tool's cache, which the copy must not share. */
const PACKAGE_STORES = /^(?!\.)|^\.(bin|pnpm|store|bun|deno|prisma|modules\.yaml|yarn-state\.yml|yarn-integrity)$/;

export class FolderCopy {
  private readonly files: string[] = [];
  private readonly pace: Pace;
  private bytes = 0;

  /** Both folders are real paths. `isLeftOut` takes a path inside them. */
  constructor(
    private readonly from: string,
    private readonly to: string,
    private readonly isLeftOut: (inner: string) => boolean,
    private readonly signal: AbortSignal,
  ) {
    this.pace = new Pace(signal);
  }

  get count(): number {
    return this.files.length;
  }

  async make(): Promise<void> {
    await this.addFolder("");
    for (let start = 0; start < this.files.length; start += BATCH) {
      this.signal.throwIfAborted();
      await Promise.all(this.files.slice(start, start + BATCH).map((inner) => this.copyFile(inner)));
      if (this.bytes > COPY_LIMITS.bytes) throw new Error("The folder is too large to copy.");
    }
  }

  /** A file that cannot be read is left out, as the tests cannot read it either. Never a hard link: they may write to it. */
  private async copyFile(inner: string): Promise<void> {
    const [from, to] = [`${this.from}/${inner}`, `${this.to}/${inner}`];
    this.bytes += quietly(() => fs.statSync(from).size) ?? 0;
    if (this.bytes > COPY_LIMITS.bytes) return;
    await fs.promises.copyFile(from, to, fs.constants.COPYFILE_FICLONE).catch((error) => {
      if (!["EACCES", "ENOENT"].includes(error.code)) throw error;
    });
  }

  /** `prefix` is empty, or ends in "/". */
  private async addFolder(prefix: string): Promise<void> {
    if (this.pace.isRestDue) await this.pace.rest();
    const entries = this.entriesOf(prefix);
    if (entries.some(({ name }) => name === "CMakeCache.txt") && prefix) return;
    if (entries.some(({ name }) => ENVIRONMENT_MARKS.includes(name)) && prefix) return this.link(prefix.slice(0, -1));
    fs.mkdirSync(`${this.to}/${prefix}`, { recursive: true });
    for (const entry of entries) {
      const { name } = entry;
      const inner = prefix + name;
      if (CACHES.has(name) || this.isLeftOut(inner)) continue;
      if (entry.isSymbolicLink()) this.copyLink(inner);
      else if (entry.isFile()) this.files.push(inner);
      else if (!entry.isDirectory()) continue;
      else if (name === "node_modules") await this.addPackages(`${inner}/`);
      else if (INSTALLED.has(name)) this.link(inner);
      else if (!Object.hasOwn(BUILT_BESIDE, name) || !entries.some((each) => BUILT_BESIDE[name]?.test(each.name)))
        await this.addFolder(`${inner}/`);
    }
    if (this.files.length > COPY_LIMITS.files) throw new Error("The folder has too many files to copy.");
  }

  /** A link for each package, so that one which is the workspace's own leads into the copy. */
  private async addPackages(prefix: string): Promise<void> {
    fs.mkdirSync(`${this.to}/${prefix}`);
    for (const entry of this.entriesOf(prefix).filter(({ name }) => PACKAGE_STORES.test(name))) {
      const inner = prefix + entry.name;
      if (entry.isSymbolicLink()) this.copyLink(inner);
      else if (entry.name.startsWith("@")) await this.addPackages(`${inner}/`);
      // The project generates this one.
      else if (entry.name === ".prisma") await this.addFolder(`${inner}/`);
      else this.link(inner);
    }
  }

  private copyLink(inner: string): void {
    const link = path.join(this.from, inner);
    const target = path.resolve(path.dirname(link), fs.readlinkSync(link));
    const isOwn = (target + path.sep).startsWith(this.from + path.sep);
    this.link(inner, isOwn ? this.to + target.slice(this.from.length) : target);
  }

  /** Windows lets anyone make a junction, which is its link to a folder. */
  private link(inner: string, target = path.join(this.from, inner)): void {
    const isFolder = process.platform === "win32" && quietly(() => fs.statSync(`${this.from}/${inner}`).isDirectory());
    fs.symlinkSync(target, path.join(this.to, inner), isFolder ? "junction" : "file");
  }

  private entriesOf(prefix: string): fs.Dirent[] {
    return quietly(() => fs.readdirSync(`${this.from}/${prefix}`, { withFileTypes: true })) ?? [];
  }
}
