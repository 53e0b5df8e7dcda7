import type { CodeIndex } from "../briefing/code-index";
import { t } from "../l10n";
import type {
  ActionsKind,
  Attachment,
  EndEvent,
  Log,
  Mode,
  Remedy,
  Status,
  TaskVerdict,
  UserMessage,
} from "../log/events";
import type { PermissionManager } from "../permissions/permission-manager";
import type { Copies } from "../ports/copies";
import type { Git } from "../ports/git";
import type { Hooks } from "../ports/hooks";
import type { Interpreter } from "../ports/interpreter";
import type { Navigator, Problems } from "../ports/language";
import type { Budget, Model } from "../ports/model";
import type { Parser } from "../ports/parser";
import type { Outputs, Shell } from "../ports/shell";
import type { Approver, Grants, Progress, Reviewer } from "../ports/user";
import type { Checkpoint, HomeSkills, Workspace } from "../ports/workspace";
import type { Settings } from "../settings/settings";
import type { Tool } from "../tools/tool";

/** What one task runs with. It is fixed at the start, and what happens is recorded in the chat. */
export interface Task {
  readonly chat: Log;
  readonly mode: Mode;
  readonly settings: Settings;
  /** `settings.verifyCommand` comes from the repository's settings, not from the user's. */
  readonly repositorySetsCheck: boolean;
  /** The system prompt for each way of acting. */
  readonly prompts: Record<ActionsKind, string>;
  readonly signal: AbortSignal;
  /** Those of MCP servers change with `refreshTools`, which is called before each turn. */
  readonly tools: readonly Tool[];
  refreshTools(): Promise<void>;
  readonly serverInstructions: readonly Attachment[];
  readonly hooks: Hooks;
  readonly homeSkills: HomeSkills;
  readonly permissions: PermissionManager;
  readonly model: Model;
  readonly budget: Budget;
  readonly workspace: Workspace;
  readonly parser: Parser;
  /** Shared by all the tasks of the workspace. */
  readonly codeIndex: CodeIndex;
  readonly navigator: Navigator;
  readonly interpreter: Interpreter;
  readonly shell: Shell;
  readonly git: Git;
  /** The AGENTS.md files above the workspace, and the user's own. */
  outerRules(): Promise<Attachment[]>;
  readonly outputs: Outputs;
  readonly checkpoint: Checkpoint;
  readonly copies: Copies;
  readonly problems: Problems;
  readonly approver: Approver;
  /** Without one, an edit is approved whole, like any other call. */
  readonly reviewer?: Reviewer;
  readonly grants: Grants;
  readonly progress: Progress;
  /** The estimated tokens of texts, since each turn measures the whole chat again. */
  readonly tokenCounts: Map<string, number>;
  /** Hands over the messages that the user has sent since the last call. */
  takeSteering(): Promise<UserMessage[]>;
}

export interface Ending {
  status: Status;
  answer: string;
  remedy?: Remedy;
  /** Without one, nothing describes the files as they are now, except a failure that still stands. */
  verdict?: TaskVerdict;
  offeredChecks?: EndEvent["offeredChecks"];
}

export function stopped(): Ending {
  return { status: "cancelled", answer: t("You stopped the task."), remedy: "continue" };
}
