import type { Log, Mode } from "../log/events";
import type { PermissionManager } from "../permissions/permission-manager";
import type { Hooks } from "../ports/hooks";
import type { Interpreter } from "../ports/interpreter";
import type { Problems } from "../ports/language";
import type { Approver, Grants, Progress, Reviewer } from "../ports/user";
import type { Checkpoint } from "../ports/workspace";
import type { Settings } from "../settings/settings";
import type { Tool, ToolPorts } from "../tools/tool";

/** What a call needs on its way from the model's words to a result. It has no way to reach the model. */
export interface CallContext extends ToolPorts {
  readonly chat: Log;
  readonly mode: Mode;
  readonly settings: Settings;
  readonly tools: readonly Tool[];
  readonly permissions: PermissionManager;
  readonly hooks: Hooks;
  readonly interpreter: Interpreter;
  readonly checkpoint: Checkpoint;
  readonly problems: Problems;
  readonly approver: Approver;
  /** Without one, an edit is approved whole, like any other call. */
  readonly reviewer?: Reviewer;
  readonly grants: Grants;
  readonly progress: Progress;
}
