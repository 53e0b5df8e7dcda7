/** Chooses among a task's leads: what the model can still see is left out, and what earlier tries saw comes last. */
import type { Attachment } from "../log/events";
import { isShown } from "../log/shown";
import type { ProjectFiles } from "../project/project-files";
import { fingerprint } from "../util";
import type { Lead } from "./leads";
import type { Selection } from "./selection";

export interface Known {
  /** What is in the request already. */
  visible: Attachment[];
  /** What this task's earlier briefings showed, to no avail. */
  tried: Attachment[];
}

/** The files to attach, most relevant first. Empty if earlier tries have seen every candidate that fits. */
export async function gatherFiles(
  leads: Lead[],
  selection: Selection,
  files: ProjectFiles,
  { visible, tried }: Known,
): Promise<Attachment[]> {
  const current: Attachment[] = [];
  for (const each of visible) {
    const isWanted = each.seen && leads.some(({ path }) => path === each.seen?.path);
    if (isWanted && each.seen?.hash === fingerprint((await files.read(each.seen?.path ?? "")) ?? ""))
      current.push(each);
  }
  const isVisible = ({ path, piece }: Lead): boolean =>
    current.some(({ label }) => label === path) || (piece !== undefined && isShown(current, path, piece));
  const wasTried = ({ path, piece }: Lead): boolean =>
    piece ? isShown(tried, path, piece) : tried.some(({ seen }) => seen?.path === path);

  const open = leads.filter((lead) => !isVisible(lead));
  const isLast = (lead: Lead): boolean => lead.role !== "named" && wasTried(lead);
  let hasNew = false;
  for (const lead of [...open.filter((each) => !isLast(each)), ...open.filter(isLast)])
    if ((await selection.take(lead)) && lead.role === "candidate" && !wasTried(lead)) hasNew = true;
  if (tried.length && !hasNew) return [];
  return (await selection.attachments()).filter(({ text }) => !visible.some((each) => each.text === text));
}

/** The best definitions that no earlier guess was about. */
export async function gatherSuspects(leads: Lead[], selection: Selection, tried: Attachment[]): Promise<Attachment[]> {
  // Of a definition that is too long, only the lines around a frame were shown.
  const wasTried = ({ path, piece, line }: Lead): boolean =>
    piece !== undefined &&
    (isShown(tried, path, piece) || (!!line && isShown(tried, path, { first: line, last: line })));
  for (const lead of leads) if (lead.piece && !lead.piece.isTest && !wasTried(lead)) await selection.take(lead);
  return selection.attachments();
}
