/** The sandbox on Linux: the whole system read-only, with the layout mounted on top. */
import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Writable } from "node:stream";
import { unique } from "../../core/util";
import { lstat } from "../checkpoints/file-state";
import { quietly } from "../files/disk";
import { type Launch, start } from "../shell/launch";
import { isInside, type Layout, realPaths } from "./layout";

/** Where services keep their sockets. A read-only mount would still let a command connect to them. */
const REPLACED = ["/tmp", "/var/tmp", "/run"];
const OWN_CACHE = "/tmp/.cache";

interface Mount {
  at: string;
  args: string[];
  /** Nothing of the real folder shows through it. */
  isBlank?: boolean;
  isLocked?: boolean;
}

/** `standIns` is a folder that the command cannot write to. */
export function bubblewrapArgs(layout: Layout, cwd: string, standIns: string): string[] {
  const bind = (option: string) => (at: string) => ({ at, args: [option, at, at] });
  const mounts: Mount[] = [
    ...realPaths(REPLACED).map((at) => ({
      at,
      args: at === "/tmp" ? ["--bind", layout.temporary, at] : ["--tmpfs", at],
      isBlank: true,
    })),
    ...neededFromReplaced().map(bind("--ro-bind")),
    ...layout.caches
      .filter((cache) => !layout.writable.some((folder) => isInside(cache, folder)))
      .map((at) => ({ at, args: ["--overlay-src", at, "--tmp-overlay", at] })),
    ...layout.writable.map(bind("--bind")),
    ...layout.readOnly.map(bind("--ro-bind")),
    ...(layout.replaced ?? []).map(({ at, by }) => ({ at, args: ["--ro-bind", by, at] })),
    ...(layout.ownCache ? [{ at: OWN_CACHE, args: ["--bind", layout.ownCache, OWN_CACHE] }] : []),
  ];
  for (const at of unique([...layout.hidden, ...openSockets()]).sort()) {
    const stat = lstat(at);
    const around = inOrder(mounts.filter((mount) => isInside(at, mount.at)));
    if (!stat || around.at(-1)?.isBlank) continue;
    if (stat.isDirectory()) mounts.push({ at, args: ["--tmpfs", at], isBlank: true, isLocked: true });
    else mounts.push({ at, args: ["--ro-bind", standInFor(at, standIns), at] });
  }
  return [
    ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", ...(layout.network ? ["--share-net"] : [])],
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...inOrder(mounts).flatMap(({ args }) => args),
    ...mounts.flatMap(({ at, isLocked }) => (isLocked ? ["--remount-ro", at] : [])),
    ...["--chdir", cwd, "--"],
  ];
}

interface Held {
  /** Lets the command start. Undefined if the sandbox could not be set up. */
  proceed(): ChildProcess | undefined;
  abandonUnlessStarted(): void;
}

/** Sets the sandbox up, and holds the command back. */
export function startHeld({ argv: [program = "", ...args], ...rest }: Launch): Held {
  const child = start({ ...rest, argv: [program, "--block-fd", "3", ...args] }, true).on("error", () => {});
  const gate = child.stdio[3] as Writable | undefined;
  gate?.on("error", () => {});
  const { pid } = child;
  const isWaiting = (): boolean =>
    pid !== undefined && child.exitCode === null && !child.signalCode && !gate?.writableEnded;
  return {
    proceed() {
      if (!isWaiting()) return undefined;
      gate?.end("go", () => gate.destroy());
      return child;
    },
    abandonUnlessStarted: () => pid && isWaiting() && quietly(() => process.kill(-pid, "SIGKILL")),
  };
}

/** A mount covers what was mounted inside its path before, so the deepest go last. Among equals, the later wins. */
function inOrder(mounts: Mount[]): Mount[] {
  return mounts.toSorted((a, b) => a.at.length - b.at.length);
}

/** The home folder, programs and the name server's address, where they lie in a folder that is replaced. */
function neededFromReplaced(): string[] {
  const programs = (process.env.PATH ?? "").split(":").map((folder) => folder.replace(/(?<=.\/.+)\/bin\/?$/, ""));
  return unique([os.homedir(), ...programs, ...realPaths(["/etc/resolv.conf"])]).filter(
    (file) => REPLACED.some((folder) => file.startsWith(`${folder}/`)) && fs.existsSync(file),
  );
}

function openSockets(): string[] {
  const table = quietly(() => fs.readFileSync("/proc/net/unix", "utf8")) ?? "";
  const files = unique([...table.matchAll(/ \d+ (\/.*)$/gm)].map(([, file = ""]) => file));
  return realPaths(files).filter((file) => lstat(file)?.isSocket());
}

/** Tools read these unasked, and give up if they cannot. So they read as having no settings. */
const BLANK_TEXTS: [RegExp, string][] = [
  [/(^|\/)(\.env(\.[^/]*)?|\.npmrc|\.yarnrc(\.yml)?|gradle\.properties)$/, "# Hidden by MyAgent's sandbox.\n"],
  [/\/\.m2\/settings(-security)?\.xml$/, "<settings/>\n"],
];

/** What stands in for a hidden file: a blank text, or else a file that cannot be opened. */
function standInFor(hidden: string, folder: string): string {
  const index = BLANK_TEXTS.findIndex(([name]) => name.test(hidden));
  const file = path.join(folder, index < 0 ? "closed" : `blank-${index}`);
  if (!fs.existsSync(file)) fs.writeFileSync(file, BLANK_TEXTS[index]?.[1] ?? "", { mode: index < 0 ? 0 : 0o400 });
  return file;
}
