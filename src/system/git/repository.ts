/** The user's own git: what is uncommitted, and a commit of what they confirm. No tool of the model calls this. */
import { execFile } from "node:child_process";
import path from "node:path";
import { t } from "../../core/l10n";
import type { Git } from "../../core/ports/git";
import type { Place } from "../../core/ports/workspace";
import { ellipsis, unique } from "../../core/util";
import { lstat } from "../checkpoints/file-state";
import { codeOf, sha256 } from "../files/disk";
import { decode } from "../files/encoding";
import type { DiskWorkspace } from "../files/workspace";
import { childEnvironment } from "../shell/user-shell";
import { changedLinesIn } from "./changed-lines";
import { askGit, gitProgramFor, repositoryAround, withoutGitHelpers, withSystemPath } from "./run";
import { filesShownBy, namesDiffProgram } from "./shown-files";

const MAX_BYTES = 32 * 1024 * 1024;
/** Further files are named, and their changes left out. */
const MAX_SHOWN = 200;
const READ_MS = 30_000;
/** The first request waits for the status. */
const STATUS_MS = 1000;
/** A commit's hooks may run the tests. */
const COMMIT_MS = 600_000;

export interface GitChange {
  /** From the repository's root. */
  path: string;
  isStaged: boolean;
  isUntracked: boolean;
  /** Undefined outside the workspace, which may be a folder inside its repository. */
  place?: Place;
}

type IsProtected = (place: Place) => boolean;

export class Repository {
  private constructor(
    readonly root: string,
    private readonly workspace: DiskWorkspace,
    private readonly env: Record<string, string>,
  ) {}

  /** Those that hold the workspace's folders. Throws if there is none. */
  static async allIn(workspace: DiskWorkspace, redact: (text: string) => string): Promise<Repository[]> {
    const env = childEnvironment(redact);
    const outcomes = await Promise.allSettled(
      workspace.folders.roots.map(({ real }) =>
        new Repository(real, workspace, env).read(["rev-parse", "--show-toplevel"]),
      ),
    );
    const roots = outcomes.flatMap((each) => (each.status === "fulfilled" ? each.value.toString().trimEnd() : []));
    if (!roots.length)
      throw outcomes.find((each) => each.status === "rejected")?.reason ?? new Error(t("No folder is open."));
    return unique(roots).map((root) => new Repository(root, workspace, env));
  }

  /** Those in the workspace, and whatever is staged. */
  async changes(): Promise<GitChange[]> {
    const status = await this.read([
      "status",
      "--porcelain",
      "-z",
      "--untracked-files=all",
      "--no-renames",
      "--ignore-submodules=dirty",
    ]);
    const lines = status.toString().split("\0").filter(Boolean);
    return lines
      .map((line) => ({
        path: line.slice(3),
        isStaged: !/^[ ?]/.test(line),
        isUntracked: line.startsWith("?"),
        place: this.placeOf(path.join(this.root, line.slice(3))),
      }))
      .filter(({ place, isStaged }) => place || isStaged);
  }

  /** Against the last commit: of the index if `staged`, else of the files on disk. */
  async diff(changes: GitChange[], isProtected: IsProtected, staged = false): Promise<string> {
    const shown = changes.filter(({ place }) => place && !isProtected(place)).slice(0, MAX_SHOWN);
    const tracked = shown.filter(({ isUntracked }) => !isUntracked).map((change) => change.path);
    const options = [
      "--no-color",
      "--no-ext-diff",
      "--no-textconv",
      "--ignore-submodules=dirty",
      "--submodule=short",
      "--find-renames",
      ...(staged ? ["--cached"] : []),
    ];
    const bytes = tracked.length
      ? await this.read(["diff", ...options, await this.base(), "--", ...tracked])
      : undefined;
    // Each file may have an encoding of its own.
    const sections = bytes?.toString("latin1").split(/^(?=diff --git )/m) ?? [];
    const texts = await Promise.all([
      ...sections.map(async (section) => (await decode(Buffer.from(section, "latin1")))?.text),
      ...shown.filter(({ isUntracked }) => isUntracked).map((change) => this.newFile(change)),
    ]);
    const others = changes.filter((change) => !shown.includes(change)).map((change) => change.path);
    return (
      texts.join("") + (others.length ? `Also changed, and not shown: ${ellipsis(others.join(", "), 2000)}\n` : "")
    );
  }

  async recentSubjects(): Promise<string> {
    return String(await this.read(["log", "-8", "--no-show-signature", "--format=%s"]).catch(() => "")).trim();
  }

  /** One for the index if `staged`, else one for each file. It differs once a commit would record something else. */
  async stamps(changes: GitChange[], staged: boolean): Promise<Map<string, string>> {
    if (staged) return new Map([["", sha256(await this.read(["diff", "--cached", "--raw", "--no-abbrev"]))]]);
    return new Map(
      changes.map((change) => {
        const stat = lstat(path.join(this.root, change.path));
        return [change.path, stat ? `${stat.size} ${stat.mtimeMs} ${stat.mode}` : ""];
      }),
    );
  }

  /** Commits the index, or else these files and nothing that is staged beside them. Returns the commit's short hash. */
  async commit(message: string, changes: GitChange[] | "staged"): Promise<string> {
    const commit = ["commit", "--quiet", "--cleanup=whitespace", "--message", message];
    const listed = (args: string[], files: GitChange[]): Promise<Buffer> =>
      this.run([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], {
        input: files.map((file) => `:(literal)${file.path}`).join("\0"),
        timeout: COMMIT_MS,
      });
    if (changes === "staged") await this.run(commit, { timeout: COMMIT_MS });
    else {
      const untracked = changes.filter(({ isUntracked }) => isUntracked);
      if (untracked.length) await listed(["add", "--intent-to-add"], untracked);
      await listed([...commit, "--only"], changes).catch(async (error) => {
        if (untracked.length) await listed(["rm", "--cached", "--quiet"], untracked);
        throw error;
      });
    }
    return (await this.read(["rev-parse", "--short", "HEAD"])).toString().trim();
  }

  /** A link is in the workspace even if it leads out of it. */
  private placeOf(file: string): Place | undefined {
    const { folders } = this.workspace;
    const named = folders.relative(file, "real");
    return folders.tryResolve(file) ?? (named === undefined ? undefined : { path: named, named });
  }

  private async newFile({ path: name, place }: GitChange): Promise<string> {
    const inside = place && this.workspace.folders.tryResolve(place.named);
    const file = inside && (await this.workspace.read(inside).catch(() => undefined));
    const lines = file?.text.replace(/\r?\n$/, "").replace(/^/gm, "+") ?? "(not text, or too large)";
    return `New file ${name}\n${ellipsis(lines, MAX_BYTES / MAX_SHOWN)}\n`;
  }

  /** The last commit or, before the first, the empty tree. */
  private async base(): Promise<string> {
    const head = this.read(["rev-parse", "--verify", "--quiet", "HEAD"]);
    return (await head.catch(() => this.read(["hash-object", "-t", "tree", "--stdin"]))).toString().trim();
  }

  private async read(args: string[]): Promise<Buffer> {
    const options = ["--literal-pathspecs", "--no-optional-locks", "-c", "core.quotePath=false"];
    return this.run([...options, ...args], {
      env: await withoutGitHelpers(withSystemPath(this.env, [this.root]), [this.root]),
    });
  }

  private run(args: string[], { input = "", timeout = READ_MS, env = this.env } = {}): Promise<Buffer> {
    const options = {
      cwd: this.root,
      env,
      timeout,
      maxBuffer: MAX_BYTES,
      encoding: "buffer",
      windowsHide: true,
    } as const;
    return new Promise((resolve, reject) => {
      const program = gitProgramFor(this.root);
      if (!program) throw new Error(t("Git is not installed."));
      const child = execFile(program, args, options, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (codeOf(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
          reject(new Error(t("The changes are larger than 32 MB.")));
        else reject(new Error(ellipsis(`${stderr}${stdout}`.trim() || error.message, 2000)));
      });
      child.stdin?.on("error", () => {}).end(input);
    });
  }
}

export function gitPort(workspace: DiskWorkspace, redact: (text: string) => string): Git {
  return {
    changedLines: async () => (await Promise.all(workspace.folders.roots.map(changedLinesIn))).flat(),
    filesShownBy: (query, cwd) => filesShownBy(query, cwd, workspace.folders),
    namesDiffProgram: (cwd) => namesDiffProgram(cwd, workspace.folders),
    async status(place) {
      const [folder] = workspace.folders.expand(place);
      const root = folder && repositoryAround(folder.real);
      const args = [
        "status",
        "--porcelain",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--ignore-submodules=dirty",
      ];
      const output = root && (await askGit(folder.real, [...args, "--", "."], STATUS_MS));
      if (!output) return undefined;
      const [head = "", ...lines] = output.split("\0").filter(Boolean);
      const changed = lines.flatMap((line) => {
        const name = workspace.folders.relative(path.join(root, line.slice(3)), "real");
        return name ? name + (line.endsWith("/") ? "/" : "") : [];
      });
      return { branch: head.replace(/^## (No commits yet on )?|\.\.\..*/g, ""), changed };
    },
    async uncommitted(isProtected) {
      const repositories = await Repository.allIn(workspace, redact);
      const diffs = repositories.map(async (each) => each.diff(await each.changes(), isProtected));
      return (await Promise.all(diffs)).join("");
    },
  };
}
