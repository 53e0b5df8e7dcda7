/** What the model is told about the project: once, and again only when it changes, never by rewriting the past. */
import type { Attachment } from "../log/events";
import { linesOf } from "../text/lines";
import { fingerprint } from "../util";
import { cut, readQuietly, type Sources } from "./attachments";
import { layoutOf } from "./layout";
import { projectFacts } from "./project-facts";
import { standingAttachments } from "./recap";
import { estimateTokens } from "./tokens";

/** Of the window. */
export const RULES_SHARE = 0.15;
export const WITHDRAWN = "This file no longer applies.";
const OUTER_LABEL = /(^~\/\.myagent|\.\.)\/\w+\.md$/;
const LAYOUT = "workspace layout";
/** For a folder's facts and layout together: what the prompt and the tools leave of a first request of 1,200 tokens. */
const SKETCH_TOKENS = 140;
const MIN_LAYOUT_TOKENS = 80;

/** The first that is there counts. Where letter case matters, people still save them in any. */
export const RULES_FILES = ["AGENTS.md", "agents.md", "Agents.md", "CLAUDE.md", "claude.md", "Claude.md"];

export const rulesFilesIn = (folder: string): string[] =>
  RULES_FILES.map((name) => (folder ? `${folder}/${name}` : name));

/** A folder's AGENTS.md, or else its CLAUDE.md. */
export async function rulesIn(
  folder: string,
  sources: Pick<Sources, "workspace" | "isProtected">,
): Promise<{ path: string; hash: string; lines: string[] } | undefined> {
  for (const path of rulesFilesIn(folder)) {
    const text = (await readQuietly(path, sources)) ?? "";
    const lines = linesOf(text);
    if (lines.length) return { path, hash: fingerprint(text), lines };
  }
  return undefined;
}

export function rulesText(lines: string[], share: number, sources: Pick<Sources, "limit" | "outputs">): string {
  return cut({ text: lines.join("\n"), page: { first: 1, total: lines.length } }, share, sources);
}

/** `folders` prefix each workspace folder's paths. */
export async function projectContext(
  folders: string[],
  outerRules: Attachment[],
  sources: Sources,
): Promise<Attachment[]> {
  const known = standingAttachments(sources.events);
  const allFacts = await Promise.all(folders.map((prefix) => projectFacts(prefix, sources)));
  const room = Math.max(MIN_LAYOUT_TOKENS, SKETCH_TOKENS * folders.length - estimateTokens(allFacts.join("\n")));
  const layout = known.has(LAYOUT) ? undefined : await layoutOf(room, sources);
  const outer = outerRules.map(({ label, text }) => ({
    label,
    text: rulesText(linesOf(text), RULES_SHARE / outerRules.length, sources),
  }));
  const gone = [...known.keys()].filter(
    (label) => OUTER_LABEL.test(label) && !outer.some((each) => each.label === label),
  );
  const found: Attachment[] = [...outer, ...gone.map((label) => ({ label, text: WITHDRAWN }))].filter(
    ({ label, text }) => known.get(label)?.text !== text,
  );
  for (const [index, prefix] of folders.entries()) {
    const { path, hash = "", lines = [] } = (await rulesIn(prefix, sources)) ?? {};
    for (const label of rulesFilesIn(prefix))
      if (label !== path && known.get(label)?.seen) found.push({ label, text: WITHDRAWN });
    if (path && known.get(path)?.seen?.hash !== hash)
      found.push({ label: path, text: rulesText(lines, RULES_SHARE / folders.length, sources), seen: { path, hash } });
    const label = `project ${prefix}`.trim();
    const text = allFacts[index] || (known.has(label) && "What was said here no longer holds.");
    if (text && known.get(label)?.text !== text) found.push({ label, text });
  }
  if (layout) found.push({ label: LAYOUT, text: layout });
  return found.map((each) => ({ ...each, standing: true }));
}
