/** Decides whether a call runs, asks or is refused. The strictest rule that applies wins. */
import type { Mode } from "../log/events";
import { type IsProtected, protectedBy } from "../paths/protected-paths";
import type { ToolTraits } from "../ports/action";
import { type Action, type CommandAction, placesIn } from "../ports/action";
import type { Shell } from "../ports/shell";
import type { Caution, Grant, Grants, Skip } from "../ports/user";
import type { Place } from "../ports/workspace";
import type { Level, Settings } from "../settings/settings";
import type { Files } from "./command-paths";
import { destructionIn } from "./destructive";
import { exposureOf } from "./exposure";
import type { GitReader } from "./git-reading";
import { isReadingCmdlet } from "./powershell/cmdlets";
import { deniedPrefix, isAllowed, isCovered, mayHideDenied, prefixesToGrant } from "./prefixes";
import { doubtAbout } from "./read-only";
import { isReadingProgram } from "./reading-programs";
import { programOf, type Script, type Word } from "./script";
import { parseScript } from "./shell-syntax";
import { skipKey } from "./skips";
import { unwrap } from "./unwrap";

export interface Ruling {
  verdict: "allow" | "ask" | "deny";
  rule: string;
  cautions?: Caution[];
  /** Asks in a modal, even where edits are reviewed inline or accepted for the whole task. */
  needsDialog?: boolean;
  /** What Always Allow would record. */
  grant?: Grant;
  /** What Always Skip would refuse, where that is less than the whole tool. */
  skip?: Skip;
  /** How a command runs once it is allowed. */
  runs?: Pick<CommandAction, "confined" | "onlyReads" | "showsSecrets">;
  /** For the model, if the call is refused: how to do without the question. */
  advice?: string;
}

export interface Policy {
  settings: Pick<Settings, "permissions" | "allowedCommands" | "deniedCommands" | "protectedPaths">;
  mode: Mode;
  /** Set in Auto mode, where the system has a sandbox. */
  hasSandbox?: boolean;
  grants: Grants;
  dialect: Shell["dialect"];
  files: Files;
  git: GitReader;
  /** The protected paths that are refused, and not asked about. */
  deniedPaths?: readonly string[];
  /** The workspace folders' own paths. */
  roots: readonly string[];
}

const LONGEST_COMMAND = 100_000;

/** The level that the user has set, if any. */
function chosenLevel(tool: ToolTraits, permissions: Settings["permissions"]): Level | undefined {
  return permissions[tool.spec.name] ?? permissions[tool.ruledAs ?? ""];
}

export function levelOf(tool: ToolTraits, permissions: Settings["permissions"], mode?: Mode): Level {
  const isFree = ["read", "code", "inquiry"].includes(tool.kind) || (tool.kind === "edit" && mode === "auto");
  return chosenLevel(tool, permissions) ?? (isFree ? "auto" : "ask");
}

const allow = (rule: string): Ruling => ({ verdict: "allow", rule });
const deny = (rule: string): Ruling => ({ verdict: "deny", rule });

export class PermissionManager {
  readonly isProtected: IsProtected;
  private readonly isDenied: IsProtected;

  constructor(private readonly policy: Policy) {
    this.isProtected = protectedBy(policy.settings.protectedPaths);
    this.isDenied = protectedBy(policy.deniedPaths ?? []);
  }

  get hasSandbox(): boolean {
    return Boolean(this.policy.hasSandbox);
  }

  /** The rule that refuses a tool whatever its arguments, so that it never even looks at the workspace. */
  refusalOf(tool: ToolTraits): string | undefined {
    const { settings, grants, mode } = this.policy;
    const name = this.nameOf(tool);
    if (levelOf(tool, settings.permissions) === "deny") return `myagent.permissions denies ${name}`;
    if (grants.read().skipped.includes(name)) return `the user chose Always Skip for ${name} in this chat`;
    if (mode === "readOnly" && tool.kind === "edit") return "read-only mode refuses edits";
    if (mode === "readOnly" && tool.kind === "external" && !tool.declaresReadOnly)
      return "read-only mode refuses MCP tools that do not declare themselves read-only";
    return undefined;
  }

  async rule(tool: ToolTraits, action: Action): Promise<Ruling> {
    const { settings, grants, mode } = this.policy;
    if (action.kind === "command") return this.ruleOnCommand(action, chosenLevel(tool, settings.permissions));
    const guarded = placesIn(action).filter(this.isProtected);
    const rulings = guarded.map(({ path, named }) => this.askAbout(this.isDenied(path) ? path : named));
    const strictest = rulings.find(({ verdict }) => verdict === "deny") ?? rulings[0];
    if (strictest) return { ...strictest, cautions: rulings.flatMap(({ cautions = [] }) => cautions) };
    if (levelOf(tool, settings.permissions, mode) === "auto") return allow("auto");
    if (grants.read().tools.includes(this.nameOf(tool))) return allow("Always Allow");
    return { verdict: "ask", rule: "ask", grant: { kind: "tools", values: [this.nameOf(tool)] } };
  }

  /** The name under which a tool's level and "Always" answers are kept. */
  nameOf({ spec, ruledAs }: ToolTraits): string {
    return ruledAs && !this.policy.settings.permissions[spec.name] ? ruledAs : spec.name;
  }

  /** Whether the tool runs with no question, protected paths apart. */
  runsUnasked(tool: ToolTraits): boolean {
    const { settings, grants, mode } = this.policy;
    const isGranted =
      levelOf(tool, settings.permissions, mode) === "auto" || grants.read().tools.includes(this.nameOf(tool));
    return isGranted && !this.refusalOf(tool);
  }

  async onlyReads(command: string, cwd: Place): Promise<boolean> {
    return !(await this.doubtAbout(parseScript(command, this.policy.dialect), cwd));
  }

  private doubtAbout(script: Script, cwd: Place, isExempt?: (words: Word[]) => boolean): Promise<string | undefined> {
    return doubtAbout(script, {
      cwd,
      files: this.policy.files,
      git: this.policy.git,
      isProtected: this.isProtected,
      isExempt,
    });
  }

  private isSkipped(skip: Skip): boolean {
    return this.policy.grants.read().skipped.includes(skipKey(skip));
  }

  private askAbout(path: string | undefined): Ruling {
    if (path === undefined) return { verdict: "ask", rule: "protected path", cautions: [{ is: "unknownFiles" }] };
    if (this.isDenied(path)) return deny(`.claude/settings.json denies reading ${path}`);
    const skip: Skip = { kind: "path", path };
    if (this.isSkipped(skip)) return deny(`the user chose Always Skip for ${path} in this chat`);
    return {
      verdict: "ask",
      rule: "protected path",
      cautions: [{ is: "protectedPath", path }],
      needsDialog: true,
      skip,
    };
  }

  private async ruleOnCommand(
    { command, cwd, wantsOutside }: CommandAction,
    level: Level | undefined,
  ): Promise<Ruling> {
    const { settings, dialect, mode, roots, hasSandbox } = this.policy;
    if (command.length > LONGEST_COMMAND) return deny("a command may have at most 100,000 characters");
    const script = parseScript(command, dialect);
    const unwrapped = unwrap(script);
    const destruction = destructionIn(unwrapped, roots);
    if (destruction) return deny(`destructive commands are never run (${destruction})`);
    const denied = deniedPrefix(unwrapped, settings.deniedCommands);
    if (denied) return deny(`myagent.deniedCommands has "${denied}"`);
    if (mode === "readOnly") {
      const doubt = await this.doubtAbout(script, cwd);
      return doubt
        ? deny(`read-only mode refuses this command: ${doubt}`)
        : { ...allow("only reads"), runs: { onlyReads: true } };
    }

    const { files, git } = this.policy;
    const isConfined = Boolean(hasSandbox && !wantsOutside);
    const exposure = await exposureOf(unwrapped, cwd, { files, git, isProtected: this.isProtected, isConfined });
    const aboutPath = exposure && {
      ...this.askAbout(exposure.path),
      advice: exposure.advice,
      runs: { showsSecrets: true },
    };
    if (aboutPath?.verdict === "deny") return aboutPath;
    // Inside, a protected path stays closed, so allowing it there would allow nothing.
    if (hasSandbox && (wantsOutside || aboutPath)) return this.askToLeaveSandbox(aboutPath);
    const isFree = level === "auto" || (hasSandbox && !level);
    // PowerShell has no sandbox behind it, and what was not read may be destructive or name a protected path.
    const mayHide =
      (dialect === "powershell" && unwrapped.unparsed) || mayHideDenied(unwrapped, settings.deniedCommands);
    const ruling =
      aboutPath ??
      (isFree && !mayHide
        ? allow(hasSandbox ? "in the sandbox" : "auto")
        : await this.ruleOnParts(script, cwd, !level));
    if (hasSandbox) return { ...ruling, runs: { ...ruling.runs, confined: true } };
    return mode === "auto" ? { ...ruling, cautions: [...(ruling.cautions ?? []), { is: "noSandbox" }] } : ruling;
  }

  private askToLeaveSandbox(aboutPath?: Ruling): Ruling {
    const skip: Skip = { kind: "outsideSandbox" };
    if (this.isSkipped(skip)) return deny("the user chose Always Skip for commands outside the sandbox in this chat");
    const cautions: Caution[] = [...(aboutPath?.cautions ?? []), { is: "outsideSandbox" }];
    return { verdict: "ask", rule: "outside the sandbox", skip, ...aboutPath, cautions };
  }

  /** Each part needs an allowed prefix or, with `readsAreFree`, must be known only to read. */
  private async ruleOnParts(script: Script, cwd: Place, readsAreFree: boolean): Promise<Ruling> {
    const allowed = [...this.policy.settings.allowedCommands, ...this.policy.grants.read().commands];
    if (isAllowed(script, allowed)) return allow("allowed prefix");
    if (script.opaque) return { verdict: "ask", rule: "ask", cautions: [{ is: "complexSyntax" }] };
    const wouldRun = async (prefixes: string[]): Promise<boolean> =>
      readsAreFree &&
      script.commands.length > 0 &&
      !(await this.doubtAbout(script, cwd, (words) => isCovered(words, prefixes, script.dialect)));
    // The settings that make git safe would change what an allowed program does, so they come only with git.
    const hasGit = script.commands.some(
      (words) => programOf(words[0]) === "git" && !isCovered(words, allowed, script.dialect),
    );
    if (await wouldRun(allowed)) return { ...allow("only reads"), runs: { onlyReads: hasGit } };

    // A grant is no wider than it has to be: `npm test | tail` needs none for `tail`.
    const others = {
      ...script,
      commands: script.commands.filter((words) => !isReadingProgram(words) && !isReadingCmdlet(words)),
    };
    const narrow = prefixesToGrant(others, allowed);
    const values =
      narrow.length && (await wouldRun([...allowed, ...narrow])) ? narrow : prefixesToGrant(script, allowed);
    return { verdict: "ask", rule: "ask", grant: values.length ? { kind: "commands", values } : undefined };
  }
}
