/** What nbformat's schema, version 4, asks of a notebook. */
import * as z from "zod";
import { isRecord, parseJson } from "../util";
import { cellsOf, isNotebook } from "./notebook";

const text = z.union([z.string(), z.array(z.string())]);
const count = z.int().nonnegative().nullable();
const anyObject = z.record(z.string(), z.unknown());
const bundle = anyObject.refine(
  (forms) =>
    Object.entries(forms).every(
      ([type, value]) => /^application\/(.*\+)?json$/.test(type) || text.safeParse(value).success,
    ),
  "must hold text for each type but JSON",
);

const output = z.discriminatedUnion("output_type", [
  z.strictObject({
    output_type: z.literal("execute_result"),
    execution_count: count,
    data: bundle,
    metadata: anyObject,
  }),
  z.strictObject({ output_type: z.literal("display_data"), data: bundle, metadata: anyObject }),
  z.strictObject({ output_type: z.literal("stream"), name: z.string(), text }),
  z.strictObject({
    output_type: z.literal("error"),
    ename: z.string(),
    evalue: z.string(),
    traceback: z.array(z.string()),
  }),
]);

const cellMetadata = z
  .looseObject({
    name: z.string().min(1),
    tags: z.array(z.string().regex(/^[^,]+$/)).refine((tags) => new Set(tags).size === tags.length, "must differ"),
    collapsed: z.boolean(),
    scrolled: z.literal([true, false, "auto"]),
    format: z.string(),
    jupyter: anyObject,
    execution: z.record(z.string(), z.string()),
  })
  .partial();

/** Cells have ids from version 4.5 on, and must not have them before. */
function schemaFor(minor: number): z.ZodType {
  const id = minor >= 5 ? { id: z.string().regex(/^[\w-]{1,64}$/) } : {};
  const common = { ...id, source: text, metadata: cellMetadata };
  const cell = z.discriminatedUnion("cell_type", [
    z.strictObject({ ...common, cell_type: z.literal("code"), execution_count: count, outputs: z.array(output) }),
    z.strictObject({ ...common, cell_type: z.enum(["markdown", "raw"]), attachments: anyObject.optional() }),
  ]);
  const hasOwnIds = (cells: object[]): boolean =>
    minor < 5 || new Set(cells.map((each) => "id" in each && each.id)).size === cells.length;
  return z.strictObject({
    nbformat: z.literal(4),
    nbformat_minor: z.int().nonnegative(),
    metadata: z.looseObject({
      title: z.string().optional(),
      authors: z.array(z.unknown()).optional(),
      kernelspec: z.looseObject({ name: z.string(), display_name: z.string() }).optional(),
      language_info: z.looseObject({ name: z.string() }).optional(),
    }),
    cells: z.array(cell).refine(hasOwnIds, "must each have an id of their own"),
  });
}

function faultsOf(notebookText: string): string[] {
  const notebook = parseJson(notebookText);
  const minor = isRecord(notebook) ? Number(notebook.nbformat_minor) : 0;
  const issues = schemaFor(minor).safeParse(notebook).error?.issues ?? [];
  return issues.map(({ path, message }) => `${path.join(".") || "the top"}: ${message}`);
}

/** Throws if a change would leave a notebook with more faults than it had. One that has some may be mended in steps. */
export function checkNotebook(path: string, before: string | undefined, after: string): void {
  if (!isNotebook(path) || (before?.trim() && typeof cellsOf(before) === "string")) return;
  const refusal = (cause: string): Error =>
    new Error(
      `${path} is unchanged: it would not be a notebook, as ${cause}. To change a cell, replace text in its source with edit_file.`,
    );
  const cells = cellsOf(after);
  if (typeof cells === "string") throw refusal(cells);
  const faults = faultsOf(after);
  // Several are named at once, so that one more request can mend them.
  if (faults.length > (before?.trim() ? faultsOf(before).length : 0))
    throw refusal(`it breaks nbformat's rules (${faults.slice(0, 8).join("; ")})`);
}
