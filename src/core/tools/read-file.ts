import * as z from "zod";
import type { ToolOutput } from "../ports/action";
import type { Place } from "../ports/workspace";
import { linesOf } from "../text/lines";
import { readableText } from "../text/notebook";
import { fingerprint, messageOf } from "../util";
import { pageOf } from "./file-view";
import { readExisting } from "./files";
import { defineTool, type ToolContext } from "./tool";

const MAX_FILES = 30;

export const readFile = defineTool({
  name: "read_file",
  description: "Read files as numbered lines.",
  kind: "read",
  schema: z
    .object({
      path: z.string().optional(),
      paths: z.array(z.string()).max(MAX_FILES).optional(),
      offset: z.int().min(0).optional(),
      limit: z.int().min(1).optional(),
    })
    .refine(({ path, paths }) => path !== undefined || paths?.length, { path: ["path"], error: "is needed, or paths" }),
  prepare({ path, paths = [], offset, limit = 2000 }, context) {
    const { workspace, homeSkills, numbersLines } = context;
    const resolve = (named: string): Place => homeSkills.resolve(named) ?? workspace.resolve(named);
    const read = (place: Place): Promise<ToolOutput> => readPage(place, offset || 1, limit, context);
    const named = (paths.length && !path ? paths : [path ?? "", ...paths]).map(resolve);
    const places = [...new Map(named.map((place) => [place.named, place])).values()];
    const [only] = places;
    if (only && places.length === 1) return { kind: "read", places, run: () => read(only) };
    return {
      kind: "read",
      places,
      async run() {
        const parts: ToolOutput[] = [];
        for (const place of places) {
          const part: ToolOutput = await read(place).catch((error) => ({ text: messageOf(error), failed: true }));
          parts.push(part.page && numbersLines ? { ...part, frame: (text) => `${place.path}\n${text}` } : part);
        }
        const failed = parts.every((part) => part.failed);
        return { text: "", parts, failed, seen: parts.flatMap(({ seen = [] }) => seen) };
      },
    };
  },
});

async function readPage(place: Place, first: number, limit: number, context: ToolContext): Promise<ToolOutput> {
  const { workspace, homeSkills, numbersLines } = context;
  const file = await (homeSkills.resolve(place.path) ? homeSkills.read(place) : readExisting(workspace, place));
  if (!file) throw new Error(`${place.named} does not exist.`);
  const seen = [{ path: place.path, hash: fingerprint(file.text) }];
  const lines = linesOf(readableText(place.path, file.text));
  if (!lines.length) return { text: `${place.path} is empty.`, seen };
  if (first > lines.length)
    throw new Error(`offset ${first} is past the end: ${place.path} has ${lines.length} lines.`);
  return { ...pageOf(place.path, lines, first, limit, numbersLines), seen };
}
