import * as z from "zod";
import { describeState } from "../views/command-state";
import { defineTool } from "./tool";

const PAGE_LINES = 400;
const LATEST_LINES = 60;

export const readOutput = defineTool({
  name: "read_output",
  description: "Read cut or background output. stop ends its command.",
  kind: "read",
  schema: z.object({ id: z.coerce.string(), offset: z.int().optional(), stop: z.boolean().default(false) }),
  prepare: ({ id, offset, stop }, { outputs, shell }) => ({
    kind: "read",
    async run(signal) {
      if (stop) await shell.stop(id);
      const state = await shell.stateOf(id, signal);
      const page = await outputs.page(id, offset || (state ? -LATEST_LINES : 1), PAGE_LINES);
      if (!page) throw new Error(`No output is saved as "${id}". Use the id that a result gave you.`);
      const { lines, first, total } = page;
      if (total && !lines.length && !state)
        throw new Error(`offset ${first} is past the end: the output has ${total} lines.`);
      const earlier = !offset && first > 1 ? `[These are the last lines of ${total}; offset=1 shows the first.]` : "";
      const footer = [earlier, state && describeState(state, id)].filter(Boolean).join("\n");
      return { text: lines.join("\n"), page: lines.length ? { first, total } : undefined, footer };
    },
  }),
});
