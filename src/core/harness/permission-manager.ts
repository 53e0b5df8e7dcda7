/** Decides whether a call runs, asks or is refused. The strictest rule that applies wins. */
import type { Mode } from "../events";
import type { Caution, Grant, Grants, Place, Shell } from "../ports";
import type { Level, Settings } from "../settings";
import type { Action, CommandAction, Tool } from "../tools/tool";
import { type Files, fileWords, placesOf } from "./command-paths";
import { destructionIn } from "./destructive";
import { deniedPrefix, isAllowed, mayHideDenied, prefixesToGrant } from "./prefixes";
import { type IsProtected, protectedBy } from "./protected-paths";
import { doubtAbout } from "./read-only";
import { parseScript, programOf, type Script, type Word } from "./shell-syntax";
import { unwrap } from "./unwrap";

export interface Ruling {
  verdict: "allow" | "ask" | "deny";
  rule: string;
  caution?: Caution;
  /** Asks in a modal, even where edits are reviewed inline or accepted for the whole task. */
  needsDialog?: boolean;
  /** What Always Allow would record. */
  grant?: Grant;
}

export interface Policy {
  settings: Pick<Settings, "permissions" | "allowedCommands" | "deniedCommands" | "protectedPaths">;
  mode: Mode;
  grants: Grants;
  dialect: Shell["dialect"];
  files: Files;
  /** The workspace folders' own paths. */
  roots: readonly string[];
}

const LONGEST_COMMAND = 100_000;
const MOST_FOLDERS = 16;

export function levelOf(tool: Tool, permissions: Settings["permissions"]): Level {
  return (
    permissions[tool.spec.name] ??
    permissions[tool.ruledAs ?? ""] ??
    (tool.kind === "read" || tool.kind === "code" ? "auto" : "ask")
  );
}

const allow = (rule: string): Ruling => ({ verdict: "allow", rule });
const deny = (rule: string): Ruling => ({ verdict: "deny", rule });
const askAbout = (path: string): Ruling => ({
  verdict: "ask",
  rule: "protected path",
  caution: { is: "protectedPath", path },
  needsDialog: true,
});

export class PermissionManager {
  readonly isProtected: IsProtected;

  constructor(private readonly policy: Policy) {
    this.isProtected = protectedBy(policy.settings.protectedPaths);
  }

  /** The rule that refuses a tool whatever its arguments, so that it never even looks at the workspace. */
  refusalOf(tool: Tool): string | undefined {
    const { settings, grants, mode } = this.policy;
    const name = this.nameOf(tool);
    if (levelOf(tool, settings.permissions) === "deny") return `myagent.permissions denies ${name}`;
    if (grants.read().skipped.includes(name)) return `the user chose Always Skip for ${name} in this chat`;
    if (mode === "readOnly" && tool.kind === "edit") return "read-only mode refuses edits";
    if (mode !== "readOnly" || tool.kind !== "external") return undefined;
    const isGranted = levelOf(tool, settings.permissions) === "auto" || grants.read().tools.includes(name);
    return isGranted ? undefined : "read-only mode refuses MCP tools that the user has not allowed";
  }

  async rule(tool: Tool, action: Action): Promise<Ruling> {
    const { settings, grants } = this.policy;
    const isAuto = levelOf(tool, settings.permissions) === "auto";
    if (action.kind === "command") return this.ruleOnCommand(action, isAuto);
    if ("place" in action && action.place && this.isProtected(action.place)) return askAbout(action.place.named);
    if (isAuto) return allow("auto");
    if (grants.read().tools.includes(this.nameOf(tool))) return allow("Always Allow");
    return { verdict: "ask", rule: "ask", grant: { kind: "tools", values: [this.nameOf(tool)] } };
  }

  /** The name under which a tool's level and "Always" answers are kept. */
  nameOf({ spec, ruledAs }: Tool): string {
    return ruledAs && !this.policy.settings.permissions[spec.name] ? ruledAs : spec.name;
  }

  /** Whether the tool runs with no question, protected paths apart. */
  runsUnasked(tool: Tool): boolean {
    const { settings, grants } = this.policy;
    const isGranted = levelOf(tool, settings.permissions) === "auto" || grants.read().tools.includes(this.nameOf(tool));
    return isGranted && !this.refusalOf(tool);
  }

  async onlyReads(command: string, cwd: Place): Promise<boolean> {
    const { dialect, files } = this.policy;
    return !(await doubtAbout(parseScript(command, dialect), { cwd, files, dialect, isProtected: this.isProtected }));
  }

  private async ruleOnCommand({ command, cwd }: CommandAction, isAuto: boolean): Promise<Ruling> {
    const { settings, grants, dialect, mode, files, roots } = this.policy;
    if (command.length > LONGEST_COMMAND) return deny("a command may have at most 100,000 characters");
    const script = parseScript(command, dialect);
    const unwrapped = unwrap(script);
    const destruction = destructionIn(unwrapped, roots);
    if (destruction) return deny(`destructive commands are never run (${destruction})`);
    const denied = deniedPrefix(unwrapped, settings.deniedCommands);
    if (denied) return deny(`myagent.deniedCommands has "${denied}"`);
    if (mode === "readOnly") {
      const doubt = await doubtAbout(script, { cwd, files, dialect, isProtected: this.isProtected });
      return doubt ? deny(`read-only mode refuses this command: ${doubt}`) : allow("only reads");
    }

    const named = await this.protectedIn(unwrapped, cwd);
    if (named) return askAbout(named);
    if (isAuto && !mayHideDenied(unwrapped, settings.deniedCommands)) return allow("auto");
    const allowed = [...settings.allowedCommands, ...grants.read().commands];
    if (isAllowed(script, allowed)) return allow("allowed prefix");
    const values = script.unparsed ? [] : prefixesToGrant(script, allowed);
    const caution: Caution | undefined = script.opaque ? { is: "complexSyntax" } : undefined;
    return { verdict: "ask", rule: "ask", caution, grant: values.length ? { kind: "commands", values } : undefined };
  }

  private async protectedIn(script: Script, cwd: Place): Promise<string | undefined> {
    if (this.isProtected(cwd)) return cwd.named;
    const { files } = this.policy;
    const feeds = script.commands.some(
      (words) => programOf(words[0]) === "xargs" || words.some(({ value, expands }) => expands && /\$\(|`/.test(value)),
    );
    const folders = [cwd];
    const placesFor = async (word: Word): Promise<Place[]> =>
      (await Promise.all(folders.map((folder) => placesOf(word, folder, files, true).catch(() => [])))).flat();
    for (const words of script.commands) {
      const [, target] = words;
      if (programOf(words[0]) === "cd" && target && folders.length < MOST_FOLDERS)
        folders.push(...(await placesFor(target)).slice(0, MOST_FOLDERS));
    }
    const operands = script.commands.flatMap((words) => fileWords(words, feeds));
    for (const word of [...operands, ...script.redirects.map(({ target }) => target)]) {
      const places = await placesFor(word);
      const hit = places.find(this.isProtected);
      if (hit) return hit.named;
      // Outside the workspace there is only the spelling to go by.
      if (!places.length && this.isProtected(word.value.replace(/^(\.{0,2}\/)+/, ""))) return word.value;
    }
    return undefined;
  }
}
