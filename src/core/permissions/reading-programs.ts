/** The programs that are known only to read. A program or a flag that is not listed here is not known. */
import { minimatch } from "minimatch";
import { programOf, type Word } from "./script";

/** What one command reads. */
export interface Reading {
  paths: Word[];
  /** It shows their names, and nothing that is in them. */
  onlyLists?: boolean;
  changesFolder?: boolean;
  /** It reads the current folder too. */
  searchesHere?: boolean;
  /** Set if it prints the contents of the files in a folder. */
  inFolders?: {
    /** `path` starts at that folder. */
    skips(path: string): boolean;
    followsLinks: boolean;
    /** For a path that is no folder, it searches the folder above. */
    fromParent?: boolean;
  };
}

interface ReadOnlyUsage {
  flags: RegExp;
  /** The flags that take the next word as a value, which is not a file. */
  valued?: RegExp;
  /** Which operands are paths; undefined refuses them. By default, all are. */
  paths?(operands: Word[], flags: string[]): Word[] | undefined;
  /** It prints the contents of whole folders. */
  recurses?(flags: string[]): boolean;
  /** It leaves this file out when it comes across it in a folder. `path` starts at that folder. */
  skips?(path: string, flags: string[], values: string[]): boolean;
}

/** Stands for all the files in a .git folder, which no listing shows. */
export const GIT_FILES = ".git/config";

const none = (): Word[] => [];
const noOperands = (operands: Word[]): Word[] | undefined => (operands.length ? undefined : []);
const afterPattern = (operands: Word[], flags: string[]): Word[] =>
  operands[0]?.glob || flags.some((flag) => /^-\w*e$|^--files$/.test(flag)) ? operands : operands.slice(1);
const version: ReadOnlyUsage = {
  flags: /^(--version|-V)$/,
  paths: (operands, flags) => (flags.length ? noOperands(operands) : undefined),
};
const history: ReadOnlyUsage = {
  flags:
    /^-(\d+|[psnwbuUMLrtz]\d*|[SG].*|sb|sne?|uno|uall|-|-(oneline|graph|decorate|all|stat|shortstat|numstat|summary|check|name-only|name-status|cached|staged|short|branch|porcelain|no-color|no-merges|merges|first-parent|reverse|follow|patch|no-patch|word-diff|tags|always|count|others|modified|ignored|exclude-standard|abbrev-ref|abbrev-commit|show-toplevel|is-inside-work-tree|since|until|author|grep|(format|pretty|since|until|author|grep|date|max-count|unified|diff-filter|untracked-files|porcelain|color|stat)=.*))$/,
  valued: /^-([SG]|-(since|until|author|grep))$/,
  paths: (operands) => operands.flatMap((word) => [word, { ...word, value: word.value.replace(/^(:\d:|[^:]*:)/, "") }]),
};

const GREP_FILTER = /^--(include|exclude|exclude-dir)$/;

/** Only --exclude-dir and a lone kind of --include or --exclude are relied on: mixed, their order matters. */
function grepSkips(path: string, flags: string[]): boolean {
  const globs = (name: string): string[] =>
    flags.flatMap((flag) => (flag.startsWith(`--${name}=`) ? flag.slice(name.length + 3) : []));
  const matches = (name: string, part: string): boolean =>
    globs(name).some((glob) =>
      minimatch(part, glob, { dot: true, nobrace: true, noext: true, nonegate: true, nocomment: true }),
    );
  const folders = path.split("/");
  const name = folders.pop() ?? "";
  if (folders.some((folder) => matches("exclude-dir", folder))) return true;
  if (!globs("include").length) return matches("exclude", name);
  // Git's own files are not listed, so one name stands for them all. None of those that matter has an extension.
  if (path.endsWith(GIT_FILES) && !globs("include").every((glob) => /\.\w+$/.test(glob))) return false;
  return !globs("exclude").length && !matches("include", name);
}

/** Hidden files and folders are left out, unless a glob or a type may pick them. */
function rgSkips(path: string, flags: string[], values: string[]): boolean {
  const globs = [...values, ...flags.flatMap((flag) => (flag.startsWith("--glob=") ? flag.slice(7) : []))].filter(
    (glob) => !glob.startsWith("!"),
  );
  const byType = flags.some((flag) => /^-(\w*t$|-type)/.test(flag));
  const isPicked = (name: string): boolean =>
    globs.some(
      (glob) => minimatch(name, glob.replace(/\/$/, "").replace(/^.*\//, ""), { dot: true }) || /\{.*\//.test(glob),
    );
  return path
    .split("/")
    .some((name, index, all) => name.startsWith(".") && !isPicked(name) && !(byType && index === all.length - 1));
}

const listing: ReadOnlyUsage = { flags: /^-([arv]+|-(list|all|show-current))$/, paths: noOperands };

const READ_ONLY_PROGRAMS = new Map<string, ReadOnlyUsage>(
  Object.entries({
    ls: { flags: /^-([1aAcCdFghiklmnopqrRsStuUxX]+|-(all|almost-all|human-readable|color(=\w+)?))$/ },
    cat: { flags: /^-[AbeEnstTv]+$/ },
    head: { flags: /^-([ncq]?\d*|-(lines|bytes)=\d+)$/ },
    tail: { flags: /^-([ncq]?\+?\d*|-(lines|bytes)=\+?\d+)$/ },
    wc: { flags: /^-[clmwL]+$/ },
    tac: { flags: /^$/ },
    realpath: { flags: /^$/ },
    readlink: { flags: /^-f$/ },
    test: { flags: /^-[defrswxL]$/ },
    md5sum: { flags: /^$/ },
    nl: { flags: /^-ba$/ },
    od: { flags: /^-[bcx]+$/ },
    stat: { flags: /^-c$/ },
    file: { flags: /^-[bi]+$/ },
    du: { flags: /^-([achkms]+|d\d*|-max-depth=\d+)$/ },
    tree: { flags: /^-([adfFLI]|-(dirsfirst|gitignore))$/, valued: /^-[LI]$/ },
    sort: { flags: /^-[bdfghnruV]*([kt].*)?$/, valued: /^-[bdfghnruV]*[kt]$/ },
    cut: { flags: /^-[bcdf].*$/, valued: /^-[bcdf]$/ },
    cmp: { flags: /^-[ls]$/ },
    sha256sum: { flags: /^$/ },
    // A second operand would be written to.
    uniq: {
      flags: /^-[cdiu]+$/,
      paths: (operands) => (operands.length > 1 || operands[0]?.glob ? undefined : operands),
    },
    diff: { flags: /^-([bquwyB]+|U\d*)$/, recurses: () => true },
    grep: {
      flags:
        /^-([acEFhHiIlLnoPqrsvwx]*([ABCm]\d*|e)?|-|-(color|line-number|ignore-case|count|recursive)|-(include|exclude|exclude-dir|color)=.*)$/,
      valued: /^-(\w*[ABCme]|-(include|exclude|exclude-dir))$/,
      paths: afterPattern,
      recurses: (flags) => flags.some((flag) => /^-\w*r|^--recursive$/.test(flag)),
      skips: grepSkips,
    },
    rg: {
      flags:
        /^-([cFHiIlnNoqSsvwx]*([ABCm]\d*|[egt])?|-|-(files|files-with-matches|count|ignore-case|fixed-strings|line-number|no-heading|glob|type|color)(=.*)?)$/,
      valued: /^-(\w*[ABCmegt]|-(glob|type|color))$/,
      paths: afterPattern,
      recurses: (flags) => !flags.includes("--files"),
      skips: rgSkips,
    },
    find: {
      flags:
        /^-(i?name|i?path|i?regex|type|maxdepth|mindepth|size|empty|mtime|mmin|newer|not|o|or|a|and|prune|print0?|ls)$/,
      valued: /^-(i?name|i?path|i?regex|type|maxdepth|mindepth|size|mtime|mmin)$/,
    },
    sed: {
      flags: /^-n$/,
      paths: ([script, ...files]) =>
        !script?.glob &&
        /^((\d+|\$|\/[\w ^.*()=:-]+\/)(,(\+?\d+|\$|\/[\w ^.*(){}=:-]+\/))?p(; ?|$))+$/.test(script?.value ?? "")
          ? files
          : undefined,
    },
    cd: { flags: /^$/, paths: (operands) => (operands.length === 1 && !operands[0]?.glob ? operands : undefined) },
    echo: { flags: /^/, paths: (operands) => operands.filter((word) => word.glob) },
    tr: { flags: /^-[cds]+$/, paths: none },
    basename: { flags: /^$/, paths: none },
    dirname: { flags: /^$/, paths: none },
    which: { flags: /^$/, paths: none },
    pwd: { flags: /^-[LP]$/, paths: noOperands },
    true: { flags: /^$/, paths: none },
    false: { flags: /^$/, paths: none },
    whoami: { flags: /^$/, paths: noOperands },
    uname: { flags: /^-[amrs]+$/, paths: noOperands },
    date: { flags: /^-u$/, paths: (operands) => noOperands(operands.filter(({ value }) => !value.startsWith("+"))) },
    node: { ...version, flags: /^(--version|-v)$/ },
    npm: { ...version, flags: /^(--version|-v)$/ },
    python: version,
    python3: version,
    "git --version": { flags: /^$/, paths: noOperands },
    ...Object.fromEntries(
      [
        "status",
        "log",
        "diff",
        "show",
        "shortlog",
        "describe",
        "ls-files",
        "ls-tree",
        "rev-parse",
        "rev-list",
        "merge-base",
      ].map((name) => [`git ${name}`, history]),
    ),
    // Its -L takes lines. That of `git log` takes a file as well, so there it is read as an operand.
    "git blame": {
      ...history,
      flags: new RegExp(`${history.flags.source}|^-(L.+|[CeflM]+|-(line-porcelain|show-email|show-name))$`),
      valued: /^-(L|-since)$/,
    },
    "git branch": listing,
    // With -v it would print the addresses in .git/config, and any token in them.
    "git remote": { flags: /^$/, paths: noOperands },
    "git tag": { flags: /^(-l|--list)$/, paths: noOperands },
  } satisfies Record<string, ReadOnlyUsage>),
);

function namedPart(all: Word[]): { name: string; words: Word[]; nameLength: number } {
  const words = all.filter((word, index) => !(index === 1 && all[0]?.value === "git" && word.value === "--no-pager"));
  const nameLength = words[0]?.value === "git" ? 2 : 1;
  const name = words
    .slice(0, nameLength)
    .map((word) => word.value)
    .join(" ");
  return { name, words, nameLength };
}

/** Whether some use of the program runs unasked, on the strength of its name. */
export function isTrustedProgram(name: string): boolean {
  return [...READ_ONLY_PROGRAMS.keys()].some((each) => each.split(" ")[0] === name.toLowerCase());
}

/** Whether the program only reads, whatever it is told to read. */
export function isReadingProgram(words: Word[]): boolean {
  const usage = READ_ONLY_PROGRAMS.get(namedPart(words).name);
  return usage !== undefined && usage.paths !== version.paths && usage !== listing;
}

/** What the program reads, or why that is not known. */
export function programReading(all: Word[]): Reading | string {
  const { name, words, nameLength } = namedPart(all);
  const usage = READ_ONLY_PROGRAMS.get(name);
  if (!usage) return `${name} is not known only to read`;
  const { flags, values, operands } = split(words.slice(nameLength), usage);
  const unknown = flags.find((flag) => !usage.flags.test(flag));
  if (unknown !== undefined) return `${name} ${unknown} is not known only to read`;
  const paths = usage.paths ? usage.paths(operands, flags) : operands;
  if (!paths || (name === "cd" && paths[0]?.value === "-"))
    return `${name} with these arguments is not known only to read`;
  if (!usage.recurses?.(flags)) return { paths, changesFolder: name === "cd" };
  return {
    paths,
    // With no path a search takes the current folder, and a glob in the pattern's place may leave it with none.
    searchesHere: usage.paths === afterPattern && (!paths.length || Boolean(operands[0]?.glob)),
    inFolders: { skips: (path) => Boolean(usage.skips?.(path, flags, values)), followsLinks: name === "diff" },
  };
}

const SEARCHERS: Record<string, string> = { grep: "grep", egrep: "grep", fgrep: "grep", rg: "rg", diff: "diff" };

/** What a search through folders reads, whatever its flags. One that is not known may turn any skipping off. */
export function searchReading(words: Word[]): Reading | undefined {
  const name = programOf(words[0]);
  const usage = Object.hasOwn(SEARCHERS, name) ? READ_ONLY_PROGRAMS.get(SEARCHERS[name] ?? "") : undefined;
  if (!usage) return undefined;
  const { flags, values, operands } = split(words.slice(1), usage);
  const recurses = name === "rg" ? usage.recurses?.(flags) : flags.some((flag) => /^-\w*[rR]|recurs/.test(flag));
  // These print names or counts, and no lines.
  if (!recurses || flags.some((flag) => /^-(\w*[lLq]\w*|-(files-with.*|quiet|brief))$/.test(flag))) return undefined;
  const paths = usage.paths?.(operands, flags) ?? operands;
  const seesHidden = flags.some((flag) => name === "rg" && /^-(\w*[u.]|-(hidden|iglob))/.test(flag));
  return {
    paths,
    searchesHere: !paths.length,
    inFolders: { skips: (path) => !seesHidden && Boolean(usage.skips?.(path, flags, values)), followsLinks: false },
  };
}

/** A flag's value that is a glob is an operand too, as it may grow into operands. */
function split(words: Word[], { valued }: ReadOnlyUsage): { flags: string[]; values: string[]; operands: Word[] } {
  const [flags, values, operands]: [string[], string[], Word[]] = [[], [], []];
  let isValue = false;
  for (const word of words) {
    const isFlag: boolean = !isValue && !flags.includes("--") && /^-./s.test(word.value);
    if (isFlag) flags.push(word.value);
    else if (isValue && !word.glob && GREP_FILTER.test(flags.at(-1) ?? "")) flags.push(`${flags.pop()}=${word.value}`);
    else if (!isValue || word.glob) operands.push(word);
    if (isValue) values.push(word.value);
    isValue = isFlag && Boolean(valued?.test(word.value));
  }
  return { flags, values, operands };
}
