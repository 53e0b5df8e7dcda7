/** Gives the model the AGENTS.md of each folder that it works beneath. */
import { windowOf } from "../ask/window";
import { RULES_SHARE, rulesIn, rulesText } from "../context/project";
import { standingAttachments } from "../context/recap";
import { estimateTokens } from "../context/tokens";
import { type Attachment, type ChatEvent, editsOf, ofType } from "../events";
import type { Task } from "../task";
import { isDependency } from "../text/dependencies";
import { parentOf, seenIn } from "../tools/files";
import { sum, unlessAborted } from "../util";

/** With less of their share left than this, rules are named and not shown. */
const LEAST_SHARE = 0.02;

export class NestedRules {
  /** The position of the first event whose files have not been looked at. */
  private next: number;
  private readonly looked = new Set<string>();

  constructor(private readonly task: Task) {
    this.next = this.start;
  }

  /** Records the rules that the model has not had yet. True if there were any. */
  async add(): Promise<boolean> {
    const { chat, workspace, permissions, outputs, signal } = this.task;
    // What was sent during an attempt has gone with it.
    if (chat.events.slice(this.next).some(({ type }) => type === "restart")) {
      this.next = this.start;
      this.looked.clear();
    }
    const folders = chat.events.slice(this.next).flatMap(pathsIn).flatMap(foldersAbove);
    this.next = chat.events.length;
    const attachments: Attachment[] = [];
    for (const folder of folders) {
      if (this.looked.has(folder)) continue;
      this.looked.add(folder);
      const rules = await rulesIn(folder, { workspace, isProtected: permissions.isProtected });
      if (!rules || standingAttachments(chat.events).get(rules.path)?.seen?.hash === rules.hash) continue;
      const window = await unlessAborted(windowOf(this.task), signal);
      if (!window) break;
      const { path, hash, lines } = rules;
      const sent = [...ofType(chat.events, "rules").flatMap((event) => event.attachments), ...attachments];
      const others = new Map(sent.filter(({ label }) => label !== path).map(({ label, text }) => [label, text]));
      const share = RULES_SHARE - sum([...others.values()].map(estimateTokens)) / window.limit;
      const body = share < LEAST_SHARE ? "Read this file first." : rulesText(lines, share, { ...window, outputs });
      attachments.push({
        label: path,
        text: `For files under ${folder}/:\n${body}`,
        standing: true,
        seen: { path, hash },
      });
    }
    if (attachments.length) chat.add({ type: "rules", attachments });
    return attachments.length > 0;
  }

  /** An answer that came with the first edit beneath a folder was written without its rules. True if it goes back. */
  async holdAnswer(): Promise<boolean> {
    if (!(await this.add())) return false;
    const text = "These rules are new to you. Make your changes follow them, if they do not, and then answer.";
    this.task.chat.add({ type: "note", text, sendsBack: "rules" });
    return true;
  }

  private get start(): number {
    return this.task.chat.events.findLastIndex(({ type }) => type === "task");
  }
}

function pathsIn(event: ChatEvent): string[] {
  return [...seenIn(event), ...(event.type === "result" ? editsOf(event) : [])].map(({ path }) => path);
}

/** From the outermost. An installed package's rules are for its own authors, and a skill in the home folder has none. */
function foldersAbove(path: string): string[] {
  const folder = parentOf(path);
  if (folder === "." || path.startsWith("~/")) return [];
  return [...foldersAbove(folder), ...(isDependency(path) ? [] : [folder])];
}
