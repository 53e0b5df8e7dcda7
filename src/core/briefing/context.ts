import type { WindowContext } from "../ask/context";
import type { CallContext } from "../call/context";
import type { Git } from "../ports/git";
import type { CodeIndex } from "./code-index";

/** The briefing reads files under the same rules and hooks as a call would. */
export interface BriefingContext extends CallContext, WindowContext {
  /** Shared by all the tasks of the workspace. */
  readonly codeIndex: CodeIndex;
  readonly git: Git;
}
