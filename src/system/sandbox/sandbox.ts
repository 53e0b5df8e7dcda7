/** Confines commands with the system's own sandbox, once a real command has shown that it works. */
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { t } from "../../core/l10n";
import { protectedBy } from "../../core/paths/protected-paths";
import { SECRET_FILES } from "../../core/paths/secret-files";
import type { Settings } from "../../core/settings/settings";
import { messageOf, oneLine } from "../../core/util";
import { quietly } from "../files/disk";
import type { Folders } from "../files/folders";
import type { Confinement } from "../shell/commands";
import { bubblewrapArgs } from "./bubblewrap";
import { TaskConfinement } from "./confinement";
import { homeCredentials, isInside, isLinux, type Layout, packageCaches, realPaths } from "./layout";
import { Placeholders } from "./placeholders";
import { Finders, READ_ONLY_NAMES } from "./protected-files";
import { seatbeltArgs } from "./seatbelt";

type Rules = Pick<Settings, "protectedPaths" | "sandboxNetwork" | "sandboxWritable">;
/** `canOverlay`: changes to the package caches can be allowed and thrown away. That takes bubblewrap 0.11. */
type Probe = { canOverlay: boolean } | { problem: string };

const PROBE_MS = 10_000;

export class Sandbox {
  private readonly probes = new Map<string, Promise<Probe>>();
  private readonly placeholders = new Placeholders();
  private scratch?: string;

  /** `ownFolders` hold MyAgent's chats, snapshots and keys. `cacheFolder` keeps what confined commands cache. */
  constructor(
    private readonly ownFolders: string[],
    private readonly cacheFolder: string,
    private readonly finders = new Finders(),
  ) {}

  /** How one task's commands are confined; or why they cannot be, and how to get a sandbox. */
  async forTask(folders: Folders, rules: Rules, over: AbortSignal): Promise<Confinement | string> {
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

    const finders = this.finders.of(folders, rules.protectedPaths);
    const isProtected = protectedBy([...SECRET_FILES, ...rules.protectedPaths]);
    const secrets = [
      ...homeCredentials((name) => isProtected(name) && !READ_ONLY_NAMES.includes(name)),
      ...realPaths(this.ownFolders.map((folder) => quietly(() => made(folder)) ?? folder)),
    ].filter((file) => !roots.includes(file));
    const extra = rules.sandboxWritable.map((file) => folders.absolute(file.replace(/^~(?=\/|$)/, os.homedir())));
    const caches = probe.canOverlay ? packageCaches() : [];
    const confinement = new TaskConfinement({
      roots,
      finders,
      placeholders: this.placeholders,
      around: () => ({
        writable: realPaths(extra),
        readOnly: [],
        hidden: secrets,
        caches,
        ownCache: isLinux ? made(this.cacheFolder) : undefined,
        temporary: this.folder("tmp"),
        network: rules.sandboxNetwork,
      }),
      standIns: () => this.folder("stand-ins"),
      argvFor: (layout, cwd) => [program, ...this.argsFor(layout, cwd)],
    });
    over.addEventListener("abort", () => confinement.tidy());
    return confinement;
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
    return made(path.join(this.scratch, name));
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

function made(folder: string): string {
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/** Never one in the workspace, where a confined command could have put it. */
function findProgram(roots: string[]): string | undefined {
  if (!isLinux) return process.platform === "darwin" ? realPaths(["/usr/bin/sandbox-exec"])[0] : undefined;
  const folders = realPaths((process.env.PATH ?? "").split(":").filter(path.isAbsolute));
  const safe = folders.filter((folder) => !roots.some((root) => isInside(folder, root)));
  return realPaths(safe.map((folder) => path.join(folder, "bwrap")))[0];
}
