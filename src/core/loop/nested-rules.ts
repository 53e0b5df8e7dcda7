/** Gives the model the AGENTS.md of each folder that it works beneath. */
import { windowOf } from "../ask/window";
import { RULES_SHARE, rulesFilesIn, rulesIn, rulesText, WITHDRAWN } from "../context/project";
import { standingAttachments } from "../context/recap";
import { estimateTokens } from "../context/tokens";
import type { Attachment, ChatEvent } from "../log/events";
import { editsOf, ofType } from "../log/queries";
import { filesShownIn, lastSeen } from "../log/shown";
import { installedFolders } from "../paths/dependencies";
import { parentOf } from "../paths/names";
import type { Workspace } from "../ports/workspace";
import { isRecord, parseJson, sum, unlessAborted } from "../util";
import type { Task } from "./task";

/** With less of their share left than this, rules are named and not shown. */
const MIN_SHARE = 0.02;

export class NestedRules {
  /** The position of the first event whose files have not been looked at. */
  private next: number;
  private readonly looked = new Set<string>();

  constructor(private readonly task: Task) {
    this.next = this.start;
  }

  /** Records the rules that the model has not had yet. True if it has neither read nor written some of them. */
  async add(): Promise<boolean> {
    const { chat, workspace, permissions, outputs, signal } = this.task;
    // What was sent during an attempt has gone with it.
    if (chat.events.slice(this.next).some(({ type }) => type === "restart")) {
      this.next = this.start;
      this.looked.clear();
    }
    const installedIn = installedFolders(workspace);
    const paths = chat.events
      .slice(this.next)
      .flatMap((event) => [...pathsIn(event), ...commandFolders(event, workspace)]);
    // An installed package's rules are for its own authors.
    const folders = paths.flatMap(foldersAbove).filter((folder) => !installedIn(`${folder}/`));
    this.next = chat.events.length;
    const attachments: Attachment[] = [];
    for (const folder of folders) {
      if (this.looked.has(folder)) continue;
      this.looked.add(folder);
      const rules = await rulesIn(folder, { workspace, isProtected: permissions.isProtected });
      const known = standingAttachments(chat.events);
      for (const label of rulesFilesIn(folder))
        if (label !== rules?.path && known.get(label)?.seen)
          attachments.push({ label, text: WITHDRAWN, standing: true });
      if (!rules || known.get(rules.path)?.seen?.hash === rules.hash) continue;
      const window = await unlessAborted(windowOf(this.task), signal);
      if (!window) break;
      const { path, hash, lines } = rules;
      const sent = [...ofType(chat.events, "rules").flatMap((event) => event.attachments), ...attachments];
      const others = new Map(sent.filter(({ label }) => label !== path).map(({ label, text }) => [label, text]));
      const share = RULES_SHARE - sum([...others.values()].map(estimateTokens)) / window.limit;
      const body = share < MIN_SHARE ? "Read this file first." : rulesText(lines, share, { ...window, outputs });
      attachments.push({
        label: path,
        text: `For files under ${folder}/:\n${body}`,
        standing: true,
        seen: { path, hash },
      });
    }
    const areNew = attachments.some(({ seen }) => seen && lastSeen(chat.events, seen.path) !== seen.hash);
    if (attachments.length) chat.add({ type: "rules", attachments });
    return areNew;
  }

  private get start(): number {
    return this.task.chat.events.findLastIndex(({ type }) => type === "task");
  }
}

function pathsIn(event: ChatEvent): string[] {
  return [...filesShownIn(event), ...(event.type === "result" ? editsOf(event) : [])].map(({ path }) => path);
}

/** Where a reply's commands run, each ending in "/". */
function commandFolders(event: ChatEvent, workspace: Workspace): string[] {
  return (event.type === "reply" ? event.calls : []).flatMap((call) => {
    const args = call.name === "run_command" ? parseJson(call.arguments) : undefined;
    if (!isRecord(args)) return [];
    const folder = [args.cwd, /^[\s(]*cd +([^\s;&|]+)/.exec(String(args.command))?.[1]].filter(Boolean).join("/");
    try {
      return folder ? `${workspace.resolve(folder).path}/` : [];
    } catch {
      return [];
    }
  });
}

/** From the outermost. A skill in the home folder has none. */
function foldersAbove(path: string): string[] {
  const folder = parentOf(path);
  if (folder === "." || path.startsWith("~/")) return [];
  return [...foldersAbove(folder), folder];
}
