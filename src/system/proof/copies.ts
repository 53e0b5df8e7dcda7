/** The Copies port: a private copy of a workspace folder, in which files can be put back to how they were. */
import fs from "node:fs";
import path from "node:path";
import type { Copies, Copy, FileVersion } from "../../core/ports/copies";
import { escapeRegExp } from "../../core/util";
import type { Blobs } from "../checkpoints/blobs";
import { quietly } from "../files/disk";
import type { Folders } from "../files/folders";
import type { CommandRunner } from "../shell/commands";
import type { Launch } from "../shell/launch";
import type { Scratch } from "../shell/scratch";
import { FolderCopy } from "./copy-folder";

/** A larger copy takes seconds to remove, so the verdict does not wait for that. An exit takes the scratch folder with it. */
const MAX_AWAITED_FILES = 2000;

interface Parts {
  folders: Folders;
  blobs: Blobs;
  scratch: Scratch;
  shell: CommandRunner;
}

export function copiesOf({ folders, blobs, scratch, shell }: Parts): Copies {
  return {
    textOf: (hash) => blobs.textOf(hash),
    async open(place, isLeftOut, signal) {
      const [root] = folders.expand(place);
      if (!root) throw new Error(`${place.path} is in no workspace folder.`);
      const prefix = root.prefix && `${root.prefix}/`;
      const outer = scratch.folder();
      // Some tools name a project after its folder.
      const copy = path.join(outer, path.basename(root.real) || "root");
      const files = new FolderCopy(root.real, copy, (inner) => isLeftOut(prefix + inner), signal);
      const remove = async (): Promise<void> => {
        const removed = fs.promises.rm(outer, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
        if (files.count <= MAX_AWAITED_FILES) await removed;
      };
      try {
        await files.make();
      } catch (error) {
        await remove();
        throw error;
      }
      const put: Copy["put"] = (name, version) => {
        if (name.startsWith(prefix) && !isLeftOut(name))
          putFile(copy, name.slice(prefix.length), contentOf(version, blobs), root.real);
      };
      const move = (launch: Launch): Launch => movedInto(copy, launch, [root.root, root.real]);
      return { put, run: (request, until) => shell.run(request, until, move), remove };
    },
  };
}

function contentOf(version: FileVersion, blobs: Blobs): string | Buffer | undefined {
  if ("text" in version) return version.text;
  const bytes = version.hash === null ? undefined : blobs.get(version.hash);
  if (version.hash !== null && !bytes) throw new Error("A file's earlier content is not stored.");
  return bytes;
}

function putFile(copy: string, inner: string, content: string | Buffer | undefined, original: string): void {
  const file = path.join(copy, inner);
  // The copy has links into the user's folder, and its tests may have made more. Nothing is written through one.
  let folder = path.dirname(file);
  while (!fs.existsSync(folder)) folder = path.dirname(folder);
  if (fs.realpathSync(folder) !== folder) throw new Error(`${inner} lies in a linked folder.`);
  fs.rmSync(file, { force: true });
  if (content === undefined) return;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { flag: "wx", mode: quietly(() => fs.statSync(path.join(original, inner)).mode) });
}

/** `roots` are the ways of spelling the user's folder. */
function movedInto(copy: string, { argv, cwd, env }: Launch, roots: string[]): Launch {
  const root = new RegExp(`(?<![\\w./-])(?:${roots.map(escapeRegExp).join("|")})(?![\\w.-])`, "g");
  const moved = (text: string): string => text.replace(root, () => copy);
  const [program = "", ...args] = argv;
  // A package that is installed as editable would otherwise be imported from the user's folder.
  const editable = editablePaths(env.VIRTUAL_ENV ?? env.CONDA_PREFIX).filter((each) => moved(each) !== each);
  const imports = [env.PYTHONPATH ?? "", ...editable].filter(Boolean).map(moved).join(path.delimiter);
  return {
    argv: [program, ...args.map(moved)],
    cwd: moved(cwd),
    writable: [path.dirname(copy)],
    env: {
      ...env,
      ...(imports && { PYTHONPATH: imports }),
      // These would install or build the old code into what the copy shares with the user's folder.
      UV_NO_SYNC: "1",
      npm_config_verify_deps_before_run: "false",
      pnpm_config_verify_deps_before_run: "false",
      CARGO_TARGET_DIR: path.join(copy, "target"),
    },
  };
}

/** The folders that a Python environment's .pth files add to its imports. */
function editablePaths(environment: string | undefined): string[] {
  if (!environment) return [];
  const namesIn = (folder: string): string[] => quietly(() => fs.readdirSync(folder)) ?? [];
  const lib = path.join(environment, "lib");
  return [lib, ...namesIn(lib).map((name) => path.join(lib, name))]
    .map((folder) => path.join(folder, "site-packages"))
    .flatMap((folder) => namesIn(folder).flatMap((name) => (name.endsWith(".pth") ? path.join(folder, name) : [])))
    .flatMap((file) => quietly(() => fs.readFileSync(file, "utf8").split(/\r?\n/)) ?? [])
    .filter((line) => path.isAbsolute(line));
}
