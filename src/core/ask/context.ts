import type { Mode } from "../log/events";
import type { PermissionManager } from "../permissions/permission-manager";
import type { Budget } from "../ports/model";
import type { Progress } from "../ports/user";
import type { ProtocolContext } from "../protocols/context";
import type { ToolPorts } from "../tools/tool";

/** What it takes to work out how much room the next request has. */
export interface WindowContext extends Pick<ProtocolContext, "chat" | "settings" | "model"> {
  /** The estimated tokens of texts, since each turn measures the whole chat again. */
  readonly tokenCounts: Map<string, number>;
}

/** What getting one reply needs. It has no way to run a command. */
export interface AskContext
  extends WindowContext,
    ProtocolContext,
    Pick<ToolPorts, "workspace" | "parser" | "outputs" | "signal"> {
  readonly mode: Mode;
  readonly permissions: PermissionManager;
  readonly budget: Budget;
  readonly progress: Progress;
}
