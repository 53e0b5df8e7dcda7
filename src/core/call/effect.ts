import type { Consent, Edit, Outcome, Product } from "../log/events";
import type { Action, ToolOutput } from "../ports/action";

/** What came of a call, before it is cut to size. */
export interface Effect extends Omit<Consent, "blocked"> {
  outcome?: Outcome;
  ms?: number;
  product?: Product;
  output: ToolOutput;
  refusal?: string;
  /** The output says how the call went, so it gets no prefix. */
  statesOutcome?: boolean;
  /** A tighter bound than the window's. */
  characters?: number;
}

export interface Allowed {
  decision: string;
  /** After a review or a correction, this differs from what was asked about. */
  action: Action;
  /** The part that the user rejected. */
  refused?: string;
  isCorrected?: boolean;
  /** Nobody was asked, so nothing can have changed while it waited. */
  isByRule?: boolean;
}

export interface Refused {
  refusal: string;
  detail?: string;
  /** By the user, and not by a rule. */
  isRejected?: boolean;
  isUnasked?: boolean;
}

export type Approval = Allowed | Refused;

export function recorded([edit, ...others]: Edit[]): Pick<Effect, "product"> {
  return { product: { edit, otherEdits: others.length ? others : undefined } };
}

export function notRun(): Effect {
  return { outcome: "interrupted", output: { text: "Not run: the user stopped the task." } };
}
