/** A sketch of the workspace for the first message. Where not all of it fits, the room goes to the source. */

import { installedFolders } from "../paths/dependencies";
import { parentOf } from "../paths/names";
import type { Entry } from "../ports/workspace";
import { isCode } from "../syntax/languages";
import { entryName } from "../tools/files";
import type { Sources } from "./attachments";
import { estimateTokens } from "./tokens";

const MAX_LINES = 40;
const MAX_OPENED = 60;
const TESTS = /(^|\/)(tests?|specs?|__tests__|e2e)$/i;
const NOT_SOURCE =
  /(^|\/)(\.[^/]*|docs?|examples?|assets|static|public|images|media|fixtures|data|dist|build|out|coverage|locales?|migrations)$/i;

/** An entry that may be named, or a folder that may be opened. The lowest cost goes first. */
interface Step extends Entry {
  cost: number;
  opens?: boolean;
}

export async function layoutOf(
  tokens: number,
  { workspace, isProtected }: Pick<Sources, "workspace" | "isProtected">,
): Promise<string> {
  const steps: Step[] = [{ path: ".", kind: "folder", cost: 0, opens: true }];
  const lines = new Set<string>();
  let opened = 0;
  while (lines.size < MAX_LINES && opened < MAX_OPENED && estimateTokens([...lines].join("\n")) < tokens) {
    const step = steps.sort((a, b) => a.cost - b.cost).shift();
    if (!step) break;
    if (step.opens) {
      opened++;
      steps.push(...stepsIn(step, (await workspace.list(workspace.resolve(step.path), 1)).items));
    } else if (!isProtected(step.path)) {
      lines.delete(`${parentOf(step.path)}/`);
      lines.add(entryName(step));
      if (step.kind === "folder" && !installedFolders(workspace)(`${step.path}/`))
        steps.push({
          ...step,
          opens: true,
          cost: step.cost + (NOT_SOURCE.test(step.path) ? 6 : TESTS.test(step.path) ? 1 : 0),
        });
    }
  }
  return [...[...lines].sort(), ...(steps.length ? ["(more: see list_files)"] : [])].join("\n") || "(empty)";
}

/** Each further entry of a folder costs more, so that a crowded folder leaves room for its neighbours. */
function stepsIn(folder: Step, entries: Entry[]): Step[] {
  const isTop = folder.path === ".";
  const rank = ({ path, kind }: Entry): number => {
    if (/(^|\/)(\.[^/]*|__init__\.py)$|[.-]lock(\.\w+)?$/.test(path)) return 3;
    return kind === "folder" ? 0 : isCode(path) ? 0.5 : isTop ? 1 : 2;
  };
  // A folder that only leads on, as in src/main/java/com, takes no room.
  const depth = entries.length === 1 && entries[0]?.kind === "folder" ? 0 : 1;
  let crowding = 0;
  return entries
    .map((entry) => ({ ...entry, cost: rank(entry) }))
    .sort((a, b) => a.cost - b.cost || (a.path < b.path ? -1 : 1))
    .slice(0, MAX_LINES + 1)
    .map((step) => {
      const cost = folder.cost + depth + step.cost + crowding;
      // A folder's name says more of a project than one more file in its neighbour does.
      crowding += isTop || step.kind === "folder" ? 0.05 : 0.2;
      return { ...step, cost };
    });
}
