import * as z from "zod";
import { needsAttention, ofType } from "../log/queries";
import { defineTool } from "./tool";

const NAME = "final_answer";

export const finalAnswer = defineTool({
  name: NAME,
  description: "End the task. Send it in the same reply as your last edits.",
  kind: "read",
  schema: z.object({ text: z.string().regex(/\S/, "must not be empty") }),
  prepare: ({ text }, { events }) => ({
    kind: "read",
    async run() {
      const earlier = ofType(events.slice(events.findLastIndex(({ type }) => type === "reply")), "result");
      // The answer was written before these results existed, so it cannot have taken a failure or a read into account.
      const isBlind = earlier.some(
        (result) => needsAttention(result) || !(result.edit || result.ran || result.plan || result.name === NAME),
      );
      return isBlind
        ? { text: "Your answer was not given: see the results above, then answer again." }
        : { text: "Your answer was received. It ends the task unless the check fails.", finalAnswer: text };
    },
  }),
});
