/**
 * Git's ignore rules, for listing, search and snapshots alike. They come from the folders above, `info/exclude` and the
 * global file, start afresh in a nested repository, and never hide a tracked file. Outside a repository, the
 * workspace's own .gitignore files still count.
 */

import fs from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { repositoryAround } from "../git/run";
import { quietly } from "./disk";
import type { ListingMemory } from "./listing-memory";
import { type RepositoryFacts, repositoryAt } from "./repositories";

/** One ignore file. `way` leads from the folder that its patterns start at to the present one: empty, or ending in "/". */
interface Layer {
  matcher: Ignore;
  way: string;
}

interface State {
  /** The last that has a pattern for a path decides. */
  layers: Layer[];
  repository?: RepositoryFacts & { way: string };
  /** The folder is ignored, and was entered only for its tracked files. */
  isIgnored?: boolean;
}

/** Unlike git, ripgrep stops at a line that is not UTF-8, expands braces, and drops a tab at a line's end. */
const MISREAD = /\ufffd|^[^#\n].*[{\t]/m;

export function ripgrepMisreadsRulesOf(target: string, { misread }: ListingMemory): boolean {
  const holds = (outer: string, inner: string): boolean =>
    path.join(inner, path.sep).startsWith(path.join(outer, path.sep));
  return [...misread].some((folder) => holds(folder, target) || holds(target, folder));
}

/** The rules that hold in one folder. */
export class IgnoreRules {
  /** No listing from above gets here. */
  private isShut = false;

  private constructor(
    readonly folder: string,
    private readonly state: State,
    private readonly memory: ListingMemory,
  ) {}

  /** For `inner` in the workspace folder `root`. Rules that hide either one are dropped: whoever names it wants to see inside. */
  static async at(root: string, inner: string, memory: ListingMemory): Promise<IgnoreRules> {
    const top = repositoryAround(root) ?? root;
    let rules = await IgnoreRules.of(top, { layers: [] }, memory);
    for (const target of [root, path.join(root, inner)]) {
      for (const name of path.relative(rules.folder, target).split(path.sep).filter(Boolean))
        rules = await rules.enter(name);
      if (rules.state.isIgnored || rules.isShut) rules = await IgnoreRules.of(target, { layers: [] }, memory);
    }
    return rules;
  }

  get repository(): RepositoryFacts | undefined {
    return this.state.repository;
  }

  hides(name: string, isFolder: boolean): boolean {
    const { repository } = this.state;
    return this.matches(isFolder ? `${name}/` : name) && !repository?.tracked.has(repository.way + name);
  }

  /** `names` are the subfolder's entries, where they are known already. */
  async enter(name: string, names?: { name: string }[]): Promise<IgnoreRules> {
    const { layers, repository } = this.state;
    const step = `${name}/`;
    const isIgnored = this.matches(step);
    const onward = layers.map(({ matcher, way }) => ({
      matcher: !isIgnored && matcher.ignores(way + step) ? letting(matcher, way + step) : matcher,
      way: way + step,
    }));
    const state = {
      layers: onward,
      repository: repository && { ...repository, way: repository.way + step },
      isIgnored,
    };
    const rules = await IgnoreRules.of(path.join(this.folder, name), state, this.memory, names);
    rules.isShut = this.isShut || this.hides(name, true);
    return rules;
  }

  /** Whether a listing would show each file, named from this folder. */
  filter(): (file: string) => Promise<boolean> {
    const entered = new Map<string, Promise<IgnoreRules>>([[".", Promise.resolve(this)]]);
    const rulesIn = (folder: string): Promise<IgnoreRules> => {
      const rules =
        entered.get(folder) ?? rulesIn(path.posix.dirname(folder)).then((up) => up.enter(path.posix.basename(folder)));
      entered.set(folder, rules);
      return rules;
    };
    return async (file) => {
      const rules = await rulesIn(path.posix.dirname(file));
      return !rules.isShut && !rules.hides(path.posix.basename(file), false);
    };
  }

  private matches(name: string): boolean {
    const { layers, isIgnored } = this.state;
    if (isIgnored) return true;
    for (const { matcher, way } of layers.toReversed()) {
      const { ignored, unignored } = matcher.test(way + name);
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  /** Adds what the folder itself brings to the rules from above. */
  private static async of(
    folder: string,
    above: State,
    memory: ListingMemory,
    names?: { name: string }[],
  ): Promise<IgnoreRules> {
    const mayHave = (wanted: string): boolean => names?.some(({ name }) => name === wanted) ?? true;
    const own = mayHave(".git") ? await repositoryAt(folder, memory) : undefined;
    const { ignoresCase = false } = own ?? above.repository ?? {};
    // Git follows no link to a .gitignore.
    const layerOf = (file: string, stat = fs.statSync): Layer[] => {
      const text = quietly(() => stat(file, { throwIfNoEntry: false })?.isFile() && fs.readFileSync(file, "utf8"));
      if (text && MISREAD.test(text)) memory.misread.add(folder);
      return text
        ? [{ matcher: ignore({ ignoreCase: ignoresCase, allowRelativePaths: true }).add(text), way: "" }]
        : [];
    };
    const state: State = own
      ? {
          layers: [...layerOf(own.globalFile), ...layerOf(own.excludeFile), ...(above.repository ? [] : above.layers)],
          repository: { ...own, way: "" },
        }
      : above;
    const added = mayHave(".gitignore") ? layerOf(path.join(folder, ".gitignore"), fs.lstatSync) : [];
    return new IgnoreRules(folder, { ...state, layers: [...state.layers, ...added] }, memory);
  }
}

/** The library ignores all that is in a folder which it ignores, even when a later file has let that folder back in. */
function letting(matcher: Ignore, folder: string): Ignore {
  return ignore({ allowRelativePaths: true })
    .add(matcher)
    .add(`!/${folder.replace(/[\\*?[\]]/g, "\\$&")}`);
}
