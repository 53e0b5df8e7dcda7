// What the measures share.
import fs from "node:fs";
import path from "node:path";

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** A text that only this one of `freshFile`'s files holds, to search for. */
export const markOf = (file) => `mark-${file.match(/\d+/)}.`;

export async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export function createRig({ editor, model, folder }) {
  let fileCount = 0;
  const rig = {
    editor,
    model,
    folder,

    write(name, text) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), text);
      return name;
    },

    /** A short file that neither the editor nor the model has seen. */
    freshFile() {
      const name = `note-${++fileCount}.txt`;
      return rig.write(name, `state: old\n${markOf(name)}\n${"some more words\n".repeat(8)}`);
    },

    async task(text = "Do the work.") {
      const result = await editor.command("myagent.runTask", text);
      if (result.status !== "done") throw new Error(`The task ended ${result.status}: ${result.answer}`);
    },

    /** Plays `replies` to `loop`. Returns the milliseconds from the end of each reply to the next request. */
    async gaps(replies, loop) {
      model.requests.length = 0;
      model.queue(...replies, "Done.");
      await loop();
      const { requests } = model;
      const failed = requests.at(-1).results.find((text) => /^(ERROR|PERMISSION_DENIED)/.test(text));
      if (failed) throw new Error(`A call failed, so its time means nothing: ${failed}`);
      return requests.slice(1).map((request, index) => request.receivedAt - requests[index].endedAt);
    },

    /** How far the extension host's resident memory rose, at its peak, in MB. */
    async memoryGrowth(action) {
      await editor.inHost(() => {
        const watch = { start: process.memoryUsage.rss(), peak: 0 };
        watch.timer = setInterval(() => {
          watch.peak = Math.max(watch.peak, process.memoryUsage.rss());
        }, 20);
        globalThis.benchMemory = watch;
      });
      await action();
      return editor.inHost(() => {
        const { timer, start, peak } = globalThis.benchMemory;
        clearInterval(timer);
        return (peak - start) / 2 ** 20;
      });
    },

    /** A new extension host, past its start-up, so that memory which earlier measures grew cannot hide new growth. */
    async restart() {
      await editor.reload();
      await rig.task();
      await editor.command("myagent.newChat");
      await editor.page.waitForTimeout(2000);
    },

    async clear() {
      for (const id of ["myagent.newChat", "workbench.action.closeAllEditors", "workbench.action.closePanel"])
        await editor.command(id);
      for (const name of fs.readdirSync(folder)) fs.rmSync(path.join(folder, name), { recursive: true });
      model.requests.length = 0;
    },
  };
  return rig;
}

/** The figure for a job whose time should grow no faster than its size. */
export function tenfold(name, [small, large]) {
  return {
    name,
    value: large / small,
    unit: "x",
    target: 15,
    detail: `${Math.round(large)} ms, against ${Math.round(small)}`,
  };
}
