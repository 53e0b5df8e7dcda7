/** Confines commands with the system's own sandbox, once a real command has shown that it works. */
import { type ChildProcess, execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import { protectedBy } from "../../core/harness/protected-paths";
import { t } from "../../core/l10n";
import type { Settings } from "../../core/settings";
import { messageOf, oneLine, unique, unlessAborted } from "../../core/util";
import type { Folders } from "../files/folders";
import { quietly } from "../files/tree";
import type { Confine } from "../shell/commands";
import { type Launch, start } from "../shell/launch";
import { bubblewrapArgs, startHeld } from "./bubblewrap";
import { confinedEnvironment, homeCredentials, isInside, type Layout, packageCaches, realPaths } from "./layout";
import { Placeholders } from "./placeholders";
import { type Found, ProtectedFiles, READ_ONLY_NAMES } from "./protected-files";
import { seatbeltArgs } from "./seatbelt";

type Rules = Pick<Settings, "protectedPaths" | "sandboxNetwork" | "sandboxWritable">;
/** `canOverlay`: changes to the package caches can be allowed and thrown away. That takes bubblewrap 0.11. */
type Probe = { canOverlay: boolean } | { problem: string };

const PROBE_MS = 10_000;
const MOST_PROTECTED = 1000;
const TOO_MANY_PROTECTED =
  "Not run: the sandbox can guard 1,000 protected files, and the workspace has more. Call again with outside_sandbox: true, or ask the user to narrow myagent.protectedPaths.";
const isOverfull = ({ hidden, readOnly, pinned }: Found): boolean =>
  hidden.length + readOnly.length + unique(pinned).length > MOST_PROTECTED;
const isLinux = process.platform === "linux";

export class Sandbox {
  private readonly probes = new Map<string, Promise<Probe>>();
  private readonly finders = new Map<string, ProtectedFiles>();
  private readonly placeholders = new Placeholders();
  private scratch?: string;

  /** `ownFolders` hold MyAgent's chats, snapshots and keys. */
  constructor(private readonly ownFolders: string[]) {}

  /** How one task's commands are confined; or why they cannot be, and how to get a sandbox. */
  async forTask(folders: Folders, rules: Rules, over: AbortSignal): Promise<Confine | string> {
    const roots = folders.roots.map(({ real }) => real);
    const program = findProgram(roots);
    if (!program)
      return isLinux
        ? t("bubblewrap is not installed. Install that package, for example with: sudo apt install bubblewrap")
        : t("This system has no sandbox that MyAgent can use. On Windows, open the folder in WSL.");
    const probing = this.probes.get(program) ?? this.probe(program);
    this.probes.set(program, probing);
    const probe = await probing;
    if ("problem" in probe) return probe.problem;

    const isProtected = protectedBy(rules.protectedPaths);
    const finders = folders.roots.map(({ real, prefix }) => {
      const key = JSON.stringify([real, prefix, rules.protectedPaths]);
      const finder = this.finders.get(key) ?? new ProtectedFiles(real, (file) => isProtected(path.join(prefix, file)));
      this.finders.set(key, finder);
      return finder;
    });
    const secrets = [
      ...homeCredentials((name) => isProtected(name) && !READ_ONLY_NAMES.includes(name)),
      ...realPaths(this.ownFolders),
    ].filter((file) => !roots.includes(file));
    const extra = rules.sandboxWritable.map((file) => folders.absolute(file.replace(/^~(?=\/|$)/, os.homedir())));
    const caches = probe.canOverlay ? packageCaches() : [];
    const settingsFolders = roots.flatMap((root) => READ_ONLY_NAMES.map((name) => path.join(root, name)));

    const search = async (): Promise<Found> => {
      const found = await Promise.all(finders.map((finder) => finder.find()));
      const all = (list: keyof Found): string[] => found.flatMap((each) => each[list]);
      return {
        hidden: all("hidden"),
        pinned: all("pinned"),
        readOnly: unique([...settingsFolders, ...all("readOnly")]),
      };
    };
    const launchWith = ({ hidden, pinned, readOnly }: Found, { argv, cwd, env }: Launch): Launch => {
      if (isOverfull({ hidden, pinned, readOnly })) throw new Error(TOO_MANY_PROTECTED);
      const layout: Layout = {
        // A folder that has since become a link must not open what the link leads to.
        writable: unique([
          ...roots,
          ...realPaths(extra),
          ...realPaths(pinned).filter((folder) => pinned.includes(folder)),
        ]),
        // macOS can also close a path that does not exist yet.
        readOnly: unique([...realPaths(readOnly), ...(isLinux ? [] : settingsFolders)]),
        hidden: [...secrets, ...realPaths(hidden)],
        caches,
        temporary: this.folder("tmp"),
        network: rules.sandboxNetwork,
      };
      return {
        argv: [program, ...this.argsFor(layout, fs.realpathSync(cwd)), ...argv],
        cwd,
        env: confinedEnvironment(env, { caches, temporary: isLinux ? "/tmp" : layout.temporary }),
      };
    };

    // The first search is the slow one, and is made while the model thinks.
    let latest = search();
    const heldForTask: (() => void)[] = [];
    over.addEventListener("abort", () => {
      for (const release of heldForTask) release();
    });
    return async (launch, signal) => {
      const known = await unlessAborted(latest, signal);
      if (!known) return undefined;
      const missing = isLinux ? settingsFolders : [];
      const release = this.placeholders.hold(missing);
      // They stay until the task is over too: the editor reads its settings again each time that one comes or goes.
      heldForTask.push(this.placeholders.hold(missing));
      let child: ChildProcess | undefined;
      try {
        // Setting a sandbox up and searching take about as long as each other, so the last search's result is tried first.
        const held = isLinux && !isOverfull(known) ? startHeld(launchWith(known, launch)) : undefined;
        latest = search();
        const found = await latest;
        child = held?.proceedIf(!signal.aborted && isDeepStrictEqual(found, known));
        child ??= signal.aborted ? undefined : start(launchWith(found, launch));
        return child;
      } finally {
        if (child?.pid) child.once("exit", release);
        else release();
      }
    };
  }

  dispose(): void {
    const { scratch } = this;
    this.placeholders.dispose();
    if (scratch) quietly(() => fs.rmSync(scratch, { recursive: true, force: true }));
  }

  private argsFor(layout: Layout, cwd: string): string[] {
    return isLinux ? bubblewrapArgs(layout, cwd, this.folder("stand-ins")) : seatbeltArgs(layout);
  }

  /** Made again each time, since the system may clear out old temporary files. */
  private folder(name: string): string {
    if (!this.scratch || !fs.existsSync(this.scratch))
      this.scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "myagent-sandbox-")));
    const folder = path.join(this.scratch, name);
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  }

  private async probe(program: string): Promise<Probe> {
    const caches = isLinux ? packageCaches() : [];
    if (caches.length && !(await this.failureOf(program, caches))) return { canOverlay: true };
    const failure = await this.failureOf(program, []);
    if (!failure) return { canOverlay: false };
    const remedy = isLinux
      ? t(
          "It needs user namespaces. On Ubuntu, load the AppArmor profile bwrap-userns-restrict; a container must be started with them allowed. Then restart MyAgent.",
        )
      : t("It does not work inside another sandbox.");
    return { problem: `${t("{0} failed its test: {1}", path.basename(program), oneLine(failure, 200))} ${remedy}` };
  }

  /** Runs a command that writes where it may and where it may not. */
  private async failureOf(program: string, caches: string[]): Promise<string | undefined> {
    try {
      const [open, closed] = [this.folder("open"), this.folder("closed")];
      const temporary = this.folder("tmp");
      const layout = { writable: [open], readOnly: [closed], hidden: [], caches, temporary, network: false };
      const command = ["/bin/sh", "-c", ': > "$0/probe" && ! (: > "$1/probe") && echo held', open, closed];
      const args = [...this.argsFor(layout, open), ...command];
      const { stdout } = await promisify(execFile)(program, args, { timeout: PROBE_MS, env: {} });
      if (stdout.trim() === "held") return undefined;
    } catch (error) {
      const { stderr, code } = error as { stderr?: string; code?: unknown };
      if (stderr || typeof code !== "number") return stderr || messageOf(error);
    }
    return t("It did not confine the command.");
  }
}

/** Never one in the workspace, where a confined command could have put it. */
function findProgram(roots: string[]): string | undefined {
  if (!isLinux) return process.platform === "darwin" ? realPaths(["/usr/bin/sandbox-exec"])[0] : undefined;
  const folders = realPaths((process.env.PATH ?? "").split(":").filter(path.isAbsolute));
  const safe = folders.filter((folder) => !roots.some((root) => isInside(folder, root)));
  return realPaths(safe.map((folder) => path.join(folder, "bwrap")))[0];
}
