import * as z from "zod";
import { stepsOf } from "../views/plan";
import { defineTool } from "./tool";

/** The plan is a checklist in the model's text, which costs no request. This is for models that call a tool out of habit. */
export const updatePlan = defineTool({
  name: "update_plan",
  description: "Replace the plan.",
  kind: "read",
  hidden: true,
  schema: z.object({ plan: z.array(z.object({ step: z.string(), status: z.string().optional() })) }),
  prepare: ({ plan }) => ({
    kind: "read",
    run: async () => ({
      text: 'The plan is shown. To update it, write it as a "- [x]" checklist beside your next call.',
      plan: stepsOf(plan.map(({ step, status = "" }) => ({ text: step, isDone: /^(completed?|done)$/i.test(status) }))),
    }),
  }),
});
