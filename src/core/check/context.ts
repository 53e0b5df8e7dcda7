import type { WindowContext } from "../ask/context";
import type { CallContext } from "../call/context";
import type { Copies } from "../ports/copies";

/** The check is a call like any other, and its failure must fit the model's window. */
export interface CheckContext extends CallContext, WindowContext {
  /** `settings.verifyCommand` comes from the repository's settings, not from the user's. */
  readonly repositorySetsCheck: boolean;
  readonly copies: Copies;
}
