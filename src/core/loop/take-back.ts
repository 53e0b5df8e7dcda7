/** A small model's try at a fix. Asked afresh, it does better than when it is shown its own mistake. */
import * as z from "zod";
import { readContext } from "../ask/reply";
import { roomForResult } from "../ask/window";
import { perform } from "../call/perform";
import { editedIn } from "../check/state";
import type { ReplyEvent } from "../log/events";
import { newCallId, ofType } from "../log/queries";
import { editOf } from "../ports/action";
import { isSmall } from "../protocols/choose";
import { protocolOf } from "../protocols/index";
import { applyBlock } from "../tools/apply-block";
import { defineTool, type Tool } from "../tools/tool";
import { targetOf } from "../views/calls";
import { currentWork } from "../wording/intent";
import type { Task } from "./task";

export class Attempt {
  private constructor(
    private readonly task: Task,
    private readonly from: number,
    /** The text of each file before the attempt. */
    private readonly before: Map<string, string>,
    private readonly isGuess?: boolean,
  ) {}

  get hasEdits(): boolean {
    return editedIn(this.task.chat.events.slice(this.from)).length > 0;
  }

  /**
   * Undefined for a reply that could not be taken back by itself: one that builds on earlier edits, makes a new file,
   * or whose edits the user reviews and so has a share in.
   */
  static async begin(task: Task, reply: ReplyEvent): Promise<Attempt | undefined> {
    const { chat, permissions, workspace, model } = task;
    const isBlocks = reply.inText && reply.calls.every(({ name }) => name === applyBlock.spec.name);
    // A reply that only reasons about the fix has failed like any other. One that asks the user something has not.
    const asksUser = !reply.isGuess && !reply.cutOff && /\S\?(\s|$)|？/.test(reply.text);
    const isEmpty = !reply.calls.length && protocolOf(chat.events).kind === "text" && !asksUser;
    if (!(isEmpty || isBlocks) || !permissions.runsUnasked(applyBlock) || !isSmall(await model.traits()))
      return undefined;
    const work = currentWork(chat.events);
    if (editedIn(work.slice(work.findLastIndex(({ type }) => type === "restart") + 1)).length) return undefined;
    const from = chat.events.findLastIndex(({ type }) => type === "reply");
    const before = new Map<string, string>();
    for (const path of reply.calls.map(targetOf)) {
      const text = await readContext(task).read(path);
      if (text === undefined) return undefined;
      before.set(workspace.resolve(path).path, text);
    }
    return new Attempt(task, from, before, reply.isGuess);
  }

  /** Restores the files, and hides the attempt from the model. False if the user has had a hand in it since. */
  async takeBack(): Promise<boolean> {
    const { from, before, isGuess } = this;
    // Stop must not leave a guess in the user's code: most guesses are wrong.
    const task = isGuess ? { ...this.task, signal: new AbortController().signal } : this.task;
    const since = task.chat.events.slice(from);
    const written = ofType(since, "result").filter(({ edit }) => edit);
    if (since.some(({ type }) => type === "steer" || type === "compaction")) return false;
    for (const { edit } of written) {
      const now = edit && (await task.checkpoint.hashOf(task.workspace.resolve(edit.path)));
      if (now !== edit?.change?.after || !before.has(edit?.path ?? "")) return false;
    }
    const tool = restoreFile(before);
    for (const [index, { edit }] of written.entries()) {
      const call = {
        id: newCallId(task.chat.events),
        name: tool.spec.name,
        arguments: JSON.stringify({ path: edit?.path }),
      };
      task.chat.add({ type: "call", call, by: "restart" });
      const options = {
        room: await roomForResult(task, 2),
        nested: true,
        tool,
        editFollows: index < written.length - 1,
      };
      if ((await perform(task, call, options)).outcome !== "ok") return false;
    }
    task.chat.add({ type: "restart", from, isGuess });
    return true;
  }
}

function restoreFile(texts: ReadonlyMap<string, string>): Tool {
  return defineTool({
    name: "restore_file",
    description: "Put back a file's earlier text.",
    kind: "edit",
    ruledAs: applyBlock.ruledAs,
    schema: z.object({ path: z.string() }),
    async prepare({ path }, { workspace }) {
      const place = workspace.resolve(path);
      return editOf({
        place,
        before: (await workspace.read(place))?.text,
        after: texts.get(path) ?? "",
        whole: true,
      });
    },
  });
}
