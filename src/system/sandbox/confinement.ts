/** Starts one task's commands in the sandbox, each with the workspace's protected files as they are at that moment. */
import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unique, unlessAborted } from "../../core/util";
import type { Confinement } from "../shell/commands";
import { type Launch, start } from "../shell/launch";
import { startHeld } from "./bubblewrap";
import { GitIndex } from "./git-index";
import { confinedEnvironment, isLinux, type Layout, type Replacement, realPaths } from "./layout";
import type { Placeholders } from "./placeholders";
import { type Found, findAll, type ProtectedFiles, READ_ONLY_NAMES } from "./protected-files";

const MAX_PROTECTED = 1000;
const TOO_MANY_PROTECTED =
  "Not run: the sandbox can guard 1,000 protected files, and the workspace has more. Call again with outside_sandbox: true, or ask the user to narrow myagent.protectedPaths.";

interface Parts {
  roots: string[];
  finders: ProtectedFiles[];
  placeholders: Placeholders;
  /** The layout, apart from the workspace. */
  around(): Layout;
  /** A folder that no command can write to. */
  standIns(): string;
  /** What goes before the command's own words. */
  argvFor(layout: Layout, cwd: string): string[];
}

interface Guarded extends Found {
  replaced: Replacement[];
}

export class TaskConfinement implements Confinement {
  private readonly settingsFolders: string[];
  private readonly indexes: GitIndex[];
  private readonly heldForTask: (() => void)[] = [];
  private latest: Promise<Guarded>;

  constructor(private readonly parts: Parts) {
    this.settingsFolders = parts.roots.flatMap((root) => READ_ONLY_NAMES.map((name) => path.join(root, name)));
    this.indexes = isLinux ? parts.roots.map((root) => new GitIndex(root)) : [];
    // The first search is the slow one, and is made while the model thinks. The first command sees its failure.
    this.latest = this.search();
    this.latest.catch(() => {});
  }

  async start(launch: Launch, signal: AbortSignal): Promise<ChildProcess | undefined> {
    const { placeholders } = this.parts;
    const known = await unlessAborted(this.latest, signal);
    if (!known) return undefined;
    const missing = isLinux ? this.settingsFolders : [];
    const release = placeholders.hold(missing);
    // They stay between commands too: the editor reads its settings again each time that one comes or goes.
    this.heldForTask.push(placeholders.hold(missing));
    let held: ReturnType<typeof startHeld> | undefined;
    let child: ChildProcess | undefined;
    try {
      // Setting a sandbox up and searching take about as long as each other, so the last search's result is tried first.
      held = isLinux && !isOverfull(known) ? startHeld(this.confine(launch, known)) : undefined;
      const found = await this.search();
      this.latest = Promise.resolve(found);
      if (signal.aborted) return undefined;
      child = (isDeepStrictEqual(found, known) ? held?.proceed() : undefined) ?? start(this.confine(launch, found));
      return child;
    } finally {
      held?.abandonUnlessStarted();
      if (child?.pid) child.once("exit", release);
      else release();
    }
  }

  tidy(): void {
    for (const release of this.heldForTask.splice(0)) release();
  }

  private async search(): Promise<Guarded> {
    const { hidden, pinned, readOnly } = await findAll(this.parts.finders);
    const replaced = await Promise.all(this.indexes.map((index) => index.without(hidden, this.parts.standIns())));
    return {
      hidden,
      pinned,
      readOnly: unique([...this.settingsFolders, ...readOnly]),
      replaced: replaced.filter((each) => each !== undefined),
    };
  }

  private confine({ argv, cwd, env, input, writable = [] }: Launch, guarded: Guarded): Launch {
    if (isOverfull(guarded)) throw new Error(TOO_MANY_PROTECTED);
    const { roots, placeholders, argvFor } = this.parts;
    const { hidden, pinned, readOnly, replaced } = guarded;
    const around = this.parts.around();
    // A folder that has since become a link must not open what the link leads to.
    const stillPinned = realPaths(pinned).filter((folder) => pinned.includes(folder));
    const layout: Layout = {
      ...around,
      writable: unique([...roots, ...around.writable, ...writable, ...stillPinned]),
      // macOS can also close a path that does not exist yet.
      readOnly: unique([...realPaths(readOnly), ...(isLinux ? [] : this.settingsFolders)]),
      hidden: [...around.hidden, ...realPaths(hidden)],
      replaced,
    };
    const hasEmptyGit = roots.some((root) => placeholders.has(path.join(root, ".git")));
    return {
      argv: [...argvFor(layout, fs.realpathSync(cwd)), ...argv],
      cwd,
      input,
      env: confinedEnvironment(env, { ...layout, temporary: isLinux ? "/tmp" : layout.temporary, hasEmptyGit }),
    };
  }
}

function isOverfull({ hidden, readOnly, pinned }: Found): boolean {
  return hidden.length + readOnly.length + pinned.length > MAX_PROTECTED;
}
