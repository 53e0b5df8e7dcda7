import type { ResultEvent } from "../events";
import type { Action, ToolOutput } from "../tools/tool";

/** What came of a call, before it is cut to size. */
export interface Effect
  extends Partial<Pick<ResultEvent, "outcome" | "decision" | "ms" | "edit" | "ran" | "finalAnswer">> {
  output: ToolOutput;
  refusal?: string;
  /** The output says how the call went, so it gets no prefix. */
  statesOutcome?: boolean;
  /** A tighter bound than the window's. */
  characters?: number;
}

/** The action as it was approved, which after a review may be only part of it; or why it was refused. */
export type Approval = { decision: string; action: Action; refused?: string } | { refusal: string; detail?: string };

export function notRun(): Effect {
  return { outcome: "interrupted", output: { text: "Not run: the user stopped the task." } };
}
