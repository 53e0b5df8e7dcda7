/** Finds the project that a file belongs to, and so the checks that cover it. */
import { readQuietly } from "../context/attachments";
import { isDependency } from "../paths/dependencies";
import { isTestFile } from "../paths/file-kinds";
import { parentOf } from "../paths/names";
import type { Shell } from "../ports/shell";
import type { Workspace } from "../ports/workspace";
import type { Command } from "./commands";
import { type Folder, makeCommands, PROJECT_KINDS, type ProjectKind } from "./project-kinds";

/** How far down projects are looked for, where the root has none and no file says which is meant. */
const SEARCH = { depth: 3, folders: 200 };

export interface Coverage {
  /** The project's folder, or the file itself where it is in no project. */
  project: string;
  checks: Command[];
  /** False where the checks are only those of a project around it, or of another language. */
  isCovered: boolean;
}

export class Projects {
  private readonly folders = new Map<string, Folder>();
  /** With several workspace folders, each path starts with its folder's name, and `.` stands for the first. */
  private readonly root: string;

  constructor(
    private readonly workspace: Workspace,
    private readonly shell: Pick<Shell, "dialect" | "virtualenv">,
  ) {
    this.root = parentOf(workspace.resolve("any-file").named);
  }

  async coverageOf(path: string): Promise<Coverage> {
    const above: Folder[] = [];
    for (let at: Folder | undefined = this.folderAt(parentOf(path)); at; at = at.parent) above.push(at);
    const kind = PROJECT_KINDS.find(({ files }) => files.test(path));
    const own = kind && (await projectAmong(above, kind));
    const around = own ? above.slice(above.indexOf(own)) : above;
    for (const folder of kind ? around : []) {
      const checks = checksIn(folder, await firstOf([kind?.commands, makeCommands], folder));
      if (!checks.length) continue;
      // A runner at the top of a monorepo picks up its packages' tests, if they have any.
      const isCovered = !own || own === folder || (await own.files(".", 5)).some(isTestFile);
      return { project: (own ?? folder).path, checks, isCovered };
    }
    for (const folder of above) {
      const checks = checksIn(
        folder,
        await firstOf([...PROJECT_KINDS.map(({ commands }) => commands), makeCommands], folder),
      );
      if (checks.length) return { project: kind ? (own?.path ?? path) : folder.path, checks, isCovered: !kind };
    }
    return { project: own?.path ?? path, checks: [], isCovered: !kind };
  }

  /** Those of every kind of project at the workspace's root. */
  atRoot(): Promise<Command[]> {
    return allChecksIn(this.folderAt(this.root));
  }

  /** Those of the outermost projects beneath the root. */
  async beneathRoot(): Promise<Command[]> {
    const { items } = await this.workspace.list(this.workspace.resolve("."), SEARCH.depth);
    const folders = items.filter(({ kind, path }) => kind === "folder" && !isDependency(`${path}/`));
    const found: Command[] = [];
    for (const { path } of folders.slice(0, SEARCH.folders))
      if (!found.some(({ cwd }) => path.startsWith(`${cwd}/`))) found.push(...(await allChecksIn(this.folderAt(path))));
    return found;
  }

  private folderAt(path: string): Folder {
    const known = this.folders.get(path);
    if (known) return known;
    const { workspace, shell } = this;
    const prefix = path === "." ? "" : `${path}/`;
    const has = (name: string): boolean => {
      try {
        return workspace.kindOf(workspace.resolve(prefix + name)) !== undefined;
      } catch {
        return false;
      }
    };
    const list = async (inner: string, depth: number): Promise<{ path: string; kind: string }[]> => {
      const { items } = has(inner) ? await workspace.list(workspace.resolve(prefix + inner), depth) : { items: [] };
      return items.map((item) => ({ ...item, path: item.path.slice(prefix.length) }));
    };
    let names: Promise<string[]> | undefined;
    const isTop = path === "." || (this.root !== "." && !path.includes("/"));
    const folder: Folder = {
      path,
      parent: isTop ? undefined : this.folderAt(parentOf(path)),
      has,
      read: async (name) =>
        (has(name) && (await readQuietly(prefix + name, { workspace, isProtected: () => false }))) || "",
      files: async (inner, depth) =>
        (await list(inner, depth)).flatMap((item) => (item.kind === "file" ? item.path : [])),
      names() {
        names ??= list(".", 1).then((items) => items.map((item) => item.path));
        return names;
      },
      virtualenv: () => shell.virtualenv(workspace.resolve(path)),
      isWindows: shell.dialect === "powershell",
    };
    this.folders.set(path, folder);
    return folder;
  }
}

/** The nearest, unless one further up builds it. `above` starts with the file's own folder. */
async function projectAmong(above: Folder[], kind: ProjectKind): Promise<Folder | undefined> {
  let nearest: Folder | undefined;
  for (const folder of above) {
    if (await kind.isWorkspace?.(folder)) return folder;
    if (!nearest && (await kind.isProject(folder))) nearest = folder;
  }
  return nearest;
}

async function firstOf(finders: (ProjectKind["commands"] | undefined)[], folder: Folder): Promise<string[]> {
  for (const find of finders) {
    const commands = await find?.(folder);
    if (commands?.length) return commands;
  }
  return [];
}

async function allChecksIn(folder: Folder): Promise<Command[]> {
  const own = (await Promise.all(PROJECT_KINDS.map(({ commands }) => commands(folder)))).flat();
  return checksIn(folder, own.length ? own : await makeCommands(folder));
}

const checksIn = ({ path }: Folder, commands: string[]): Command[] =>
  commands.map((command) => ({ command, cwd: path === "." ? undefined : path }));
