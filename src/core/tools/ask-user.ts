import * as z from "zod";
import { isRecord, unique } from "../util";
import { defineTool } from "./tool";

/** Models that were trained on other agents give each option as an object with a label. */
const option = z.preprocess(
  (value) => (isRecord(value) ? (value.label ?? value.text) : typeof value === "number" ? String(value) : value),
  z.string().max(300),
);

export const askUser = defineTool({
  name: "ask_user",
  description: "Ask what only the user can decide.",
  kind: "inquiry",
  schema: z.object({
    question: z.string().max(4000).regex(/\S/, "must not be empty"),
    options: z.array(option).max(8).default([]),
  }),
  prepare: ({ question, options }) => ({
    kind: "inquiry",
    question,
    options: unique(options.map((option) => option.trim())).filter(Boolean),
  }),
});
