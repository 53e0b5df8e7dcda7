/** The cmdlets that are known only to read, and what a use of one reads. A parameter that is not listed is not known. */
import type { Reading } from "../reading-programs";
import type { Script, Word } from "../script";

interface Cmdlet {
  switches?: string;
  /** The parameters that take a value. */
  values?: string;
  /** Those that take, in this order, the values that come with no name. */
  positional?: string;
  /** What it does with a pipe's objects, if not merely pass them on or print them. */
  input?: "opensFiles" | "takesPaths";
}

const located = { values: "literalpath", positional: "path", input: "takesPaths" } satisfies Cmdlet;

export const READING_CMDLETS: Record<string, Cmdlet> = {
  "get-childitem": {
    ...located,
    switches: "name recurse file directory force hidden",
    values: "literalpath depth include exclude",
    positional: "path filter",
  },
  "get-item": { ...located, switches: "force" },
  "test-path": { ...located, values: "literalpath pathtype" },
  "resolve-path": { ...located, switches: "relative" },
  "set-location": located,
  "get-location": {},
  "get-content": {
    switches: "raw",
    values: "literalpath totalcount head first tail last encoding",
    positional: "path",
    input: "opensFiles",
  },
  "select-string": {
    switches: "simplematch casesensitive list notmatch allmatches quiet",
    values: "literalpath context encoding",
    positional: "pattern path",
    input: "opensFiles",
  },
  "select-object": { switches: "unique", values: "first last skip expandproperty", positional: "property" },
  "sort-object": { switches: "descending unique", positional: "property" },
  "measure-object": { switches: "line word character sum", positional: "property" },
  "compare-object": { positional: "referenceobject differenceobject" },
  "format-table": { switches: "autosize wrap hidetableheaders", positional: "property" },
  "format-list": { positional: "property" },
  "out-string": { switches: "stream", values: "width" },
  "out-null": {},
};
/** Whatever they are given, they print it. */
const PRINTS = /^write-(output|host)$/;

const namesIn = (list = ""): string[] => list.split(" ").filter(Boolean);
const cmdletOf = (words: Word[]): Cmdlet | undefined => READING_CMDLETS[words[0]?.cmdlet ?? ""];

export function isReadingCmdlet(words: Word[]): boolean {
  return cmdletOf(words) !== undefined || PRINTS.test(words[0]?.cmdlet ?? "");
}

/** The parameter that `given`, without its dash, spells or begins. */
export function parameterOf({ switches, values, positional }: Cmdlet, given: string): string | undefined {
  if (/^(ea|errora(ction)?)$/i.test(given)) return "erroraction";
  const names = [switches, values, positional].flatMap((list) => namesIn(list));
  const begun = names.filter((name) => name.startsWith(given.toLowerCase()));
  return begun.find((name) => name.length === given.length) ?? (begun.length === 1 ? begun[0] : undefined);
}

/** Each parameter's values, as PowerShell binds them. Undefined unless the cmdlet and all its arguments are known. */
export function bind(words: Word[]): Map<string, Word[]> | undefined {
  const cmdlet = cmdletOf(words);
  if (!cmdlet) return undefined;
  const bound = new Map<string, Word[]>();
  const unnamed: Word[][] = [];
  let list: Word[] = [];
  let awaitsValue = false;
  for (const word of words.slice(1)) {
    if (word.isParameter) {
      const name = parameterOf(cmdlet, word.value.slice(1));
      if (!name || awaitsValue || bound.has(name)) return undefined;
      list = [];
      bound.set(name, list);
      awaitsValue = !namesIn(cmdlet.switches).includes(name);
    } else if (word.value === "--") return undefined;
    else {
      if (!awaitsValue && !(word.continuesList && list.length)) {
        list = [];
        unnamed.push(list);
      }
      list.push(word);
      awaitsValue = false;
    }
  }
  const free = namesIn(cmdlet.positional).filter(
    (name) => !bound.has(name) && !(name === "path" && bound.has("literalpath")),
  );
  if (unnamed.length > free.length) return undefined;
  for (const [index, name] of free.entries()) if (unnamed[index]) bound.set(name, unnamed[index]);
  return bound;
}

/** What the cmdlet reads, or why that is not known. */
export function cmdletReading(words: Word[], { piped }: Script): Reading | string {
  const [name, cmdlet] = [words[0]?.value, words[0]?.cmdlet ?? ""];
  if (PRINTS.test(cmdlet)) return { paths: [] };
  const input = cmdletOf(words)?.input;
  const bound = bind(words);
  if (!bound) return `${name}${cmdletOf(words) ? " with these arguments" : ""} is not known only to read`;
  const sources = sourcesOf(words, piped);
  // Any object with a Path counts as a file, so only what the cmdlets here put out is safe to open.
  const isFedUnknown = sources.some((source) => source[0]?.cmdlet && !isReadingCmdlet(source));
  if (input === "takesPaths" ? sources.length : input && isFedUnknown) return `${name} takes its paths from a pipe`;

  const literal = (bound.get("literalpath") ?? []).map((word) => ({ ...word, glob: false }));
  const paths = [...(bound.get("path") ?? []), ...literal];
  const filters = [...(bound.get("filter") ?? []), ...(bound.get("include") ?? [])];
  if (paths.some(({ value }) => /:/.test(value.replace(/^[a-z]:\//i, "")))) return "it names a PowerShell drive";
  if (filters.some(({ value }) => /[/:]|\.\./.test(value))) return `${name} has a path in its filter`;
  if (cmdlet === "set-location") {
    const isPlain = paths.length === 1 && !paths[0]?.glob && !/^[-+]$/.test(paths[0]?.value ?? "");
    return isPlain ? { paths, changesFolder: true } : `${name} with these arguments is not known only to read`;
  }
  const isOpened = [...piped.keys()].some(
    (other) => cmdletOf(other)?.input === "opensFiles" && sourcesOf(other, piped).includes(words),
  );
  if (input !== "takesPaths") return { paths };
  if (!isOpened || bound.has("name")) return { paths, onlyLists: true };
  return cmdlet === "get-childitem" ? childrenOpened(paths, filters, bound) : { paths };
}

/** The commands before this one in its pipeline, as far as objects travel: programs and Out-String put out only text. */
function sourcesOf(words: Word[], piped: Script["piped"]): Word[][] {
  const source = piped.get(words);
  if (!source) return [];
  const cmdlet = source[0]?.cmdlet;
  return cmdlet && cmdlet !== "out-string" ? [source, ...sourcesOf(source, piped)] : [source];
}

/** Down a pipe, Get-ChildItem hands on the files themselves. */
function childrenOpened(paths: Word[], filters: Word[], bound: Map<string, Word[]>): Reading {
  const descends = ["recurse", "depth", "include"].some((name) => bound.has(name));
  const endings = filters.map(({ value }) => /^\*(\.\w+)$/.exec(value)?.[1]?.toLowerCase());
  // A filter also matches a file's short name, which keeps three letters of the extension.
  const isFilteredOut = (path: string): boolean =>
    endings.length > 0 && endings.every((ending) => ending && !path.toLowerCase().includes(ending));
  return {
    paths,
    searchesHere: !paths.length,
    inFolders: {
      followsLinks: true,
      // When it descends, a last part that is no folder is looked for at every depth.
      fromParent: descends,
      skips: (path) => (!descends && path.includes("/")) || isFilteredOut(path),
    },
  };
}
