/** What an input offers after an @ or a /, in either host. */
import { findSkills, type Skill } from "../core/context/skills";
import { protectedBy } from "../core/paths/protected-paths";
import type { Entry } from "../core/ports/workspace";
import { entryName } from "../core/tools/files";
import { homeSkillsIn } from "../system/files/home-skills";
import type { DiskWorkspace } from "../system/files/workspace";

const FRESH_MS = 5000;
const MAX_MATCHES = 200;

export function skillsIn(workspace: DiskWorkspace, protectedPaths: string[], userHome?: string): Promise<Skill[]> {
  const prefixes = workspace.folders.roots.map((root) => root.prefix);
  const isProtected = protectedBy(protectedPaths);
  return findSkills(prefixes, { workspace, isProtected, homeSkills: homeSkillsIn(userHome) });
}

export class PathFinder {
  private listing?: { at: number; entries: Promise<Entry[]> };

  constructor(private readonly workspace: () => DiskWorkspace) {}

  /** For when a task may have changed the files. */
  forget(): void {
    this.listing = undefined;
  }

  /** Best first, and a folder with a slash at its end. `wanted` is in lower case. */
  async matching(wanted: string, protectedPaths: string[]): Promise<string[]> {
    const isProtected = protectedBy(protectedPaths);
    const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1).toLowerCase();
    const rank = ({ path }: Entry): number => path.length - (nameOf(path).startsWith(wanted) ? 1000 : 0);
    return (await this.entries())
      .filter((entry) => entryName(entry).toLowerCase().includes(wanted))
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, MAX_MATCHES)
      .filter(({ path }) => !isProtected(path))
      .map(entryName);
  }

  /** One walk serves a burst of keystrokes. */
  entries(): Promise<Entry[]> {
    if (!this.listing || Date.now() - this.listing.at > FRESH_MS) {
      const walked = this.workspace().list({ path: ".", named: "." }, Number.POSITIVE_INFINITY);
      this.listing = { at: Date.now(), entries: walked.then(({ items }) => items) };
    }
    return this.listing.entries;
  }
}
