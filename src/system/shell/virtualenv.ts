/** Finds the Python environment that a command should run in, as if the user had activated it. */
import fs from "node:fs";
import path from "node:path";
import { VIRTUALENV_NAMES } from "../../core/paths/dependencies";
import { isTrustedProgram } from "../../core/permissions/reading-programs";
import { parseScript } from "../../core/permissions/shell-syntax";
import type { CommandRequest } from "../../core/ports/shell";
import { quietly } from "../files/disk";
import { expandHome } from "../files/expand-home";
import type { Folders } from "../files/folders";
import { isCommitted } from "../files/repositories";

/** What the user has chosen for a workspace folder, best first: each an interpreter or its environment's folder. */
export type Interpreters = (root: string) => string[];

type Request = Pick<CommandRequest, "command" | "cwd" | "isTrusted">;

const isWindows = process.platform === "win32";
const PROGRAMS = isWindows ? "Scripts" : "bin";

const isConda = (folder: string): boolean => fs.existsSync(path.join(folder, "conda-meta"));
const isVirtualenv = (folder: string): boolean => fs.existsSync(path.join(folder, "pyvenv.cfg"));

export class Virtualenvs {
  constructor(
    private readonly folders: Folders,
    private readonly chosen?: Interpreters,
  ) {}

  /** The environment's folder. One that is committed came with the clone, which must not choose what `PATH` finds. */
  async find(cwd: string): Promise<string | undefined> {
    const roots = this.folders.roots.map((root) => root.path);
    const above = [cwd];
    for (let at = cwd; !roots.includes(at) && path.dirname(at) !== at; above.push(at)) at = path.dirname(at);
    const root = above.at(-1) ?? cwd;
    if (!roots.includes(root)) return undefined;
    const chosen = (this.chosen?.(root) ?? [])
      .map((named) => path.resolve(root, expandHome(named)))
      .flatMap((file) => [file, path.dirname(file), path.dirname(path.dirname(file))])
      .filter((folder) => isVirtualenv(folder) || isConda(folder));
    const nearest = above.flatMap((folder) => VIRTUALENV_NAMES.map((name) => path.join(folder, name)));
    for (const folder of [...chosen, ...nearest.filter(isVirtualenv)])
      if (!(await isCommitted(path.join(folder, PROGRAMS), this.folders.memory))) return folder;
    return undefined;
  }

  async activate(env: Record<string, string>, request: Request): Promise<Record<string, string>> {
    const folder = await this.find(this.folderOf(request));
    if (!folder || (request.isTrusted && this.replacesTrustedProgram(folder))) return env;
    const { PYTHONHOME: _, ...kept } = env;
    const name = Object.keys(env).find((each) => each.toUpperCase() === "PATH") ?? "PATH";
    // On Windows, conda keeps python.exe at the top.
    const top = isConda(folder) && isWindows ? folder : "";
    return {
      ...kept,
      [name]: [top, path.join(folder, PROGRAMS), env[name]].filter(Boolean).join(path.delimiter),
      [isConda(folder) ? "CONDA_PREFIX" : "VIRTUAL_ENV"]: folder,
    };
  }

  /** Models write `cd api && pytest` more often than they pass a folder. */
  private folderOf({ command, cwd }: Request): string {
    const start = this.folders.absolute(cwd.path);
    const moves = /^[\s(]*(cd|set-location)\s/i.test(command);
    const [, target] = moves ? (parseScript(command, isWindows ? "powershell" : "posix").commands[0] ?? []) : [];
    const moved = target && !target.expands && this.folders.relative(path.resolve(start, target.value));
    // Spelt as its workspace folder is, whichever case the command gave the drive.
    return moved ? this.folders.absolute(moved) : start;
  }

  /** `ls` runs unasked because it is the system's `ls`. A file in the workspace must not take its place. */
  private replacesTrustedProgram(folder: string): boolean {
    return [folder, path.join(folder, PROGRAMS)].some((programs) =>
      quietly(() => fs.readdirSync(programs))?.some(
        (name) => isTrustedProgram(path.parse(name).name) && this.folders.tryResolve(path.join(programs, name)),
      ),
    );
  }
}
