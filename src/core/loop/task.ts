import type { AskContext } from "../ask/context";
import type { BriefingContext } from "../briefing/context";
import type { CheckContext } from "../check/context";
import type { FetchPage } from "../context/pages";
import type { Attachment, UserMessage } from "../log/events";

/** What one task runs with: what each room asks for. It is fixed at the start, and what happens is recorded in the chat. */
export interface Task extends AskContext, BriefingContext, CheckContext {
  /** Brings the tools of MCP servers up to date. It is called before each turn. */
  refreshTools(): Promise<void>;
  readonly serverInstructions: readonly Attachment[];
  /** The AGENTS.md files above the workspace, and the user's own. */
  outerRules(): Promise<Attachment[]>;
  fetchPage: FetchPage;
  /** Hands over the messages that the user has sent since the last call. */
  takeSteering(): Promise<UserMessage[]>;
}
