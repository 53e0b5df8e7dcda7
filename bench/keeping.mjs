// What a large revert, a long reply and a long line cost, and how soon Stop answers.
import fs from "node:fs";
import { answerDialog, findSidebar } from "../scripts/lib/editor/workbench.mjs";
import { waitFor } from "../scripts/lib/wait.mjs";
import { call, chunk, DONE, frames, hold } from "../test/rig/scripted-model.mjs";
import { tenfold, timed } from "./rig.mjs";

const command = (text) => call("run_command", { command: text });

/** The extension host's processor time, in ms. */
async function busyTime(rig, action) {
  const now = () => rig.editor.inHost(() => (process.cpuUsage().user + process.cpuUsage().system) / 1000);
  const start = await now();
  await action();
  return (await now()) - start;
}

export async function revert(rig) {
  const costs = [];
  for (const count of [500, 5000]) {
    await rig.gaps([command(`mkdir out${count} && cd out${count} && seq ${count} | xargs touch`)], rig.task);
    const reverting = () =>
      Promise.all([rig.editor.command("myagent.revertTask"), answerDialog(rig.editor.page, "Revert")]);
    costs.push(await busyTime(rig, reverting));
    if (fs.existsSync(`${rig.folder}/out${count}`))
      throw new Error("The revert left files, so its time means nothing.");
  }
  return [tenfold("Reverting 5,000 files, against 500", costs)];
}

/** About 200 characters each, and never the same twice, which would end the reply as a repetition. */
const mark = (n) => (n * 2654435761).toString(36);
const TEXTS = {
  prose: (n) =>
    `${[0, 1, 2, 3].map((k) => `Item **${n}.${k}** is \`${mark(n * 4 + k)}\`, as the notes say.`).join(" ")}\n\n`,
  "one list": (n) => [0, 1, 2, 3].map((k) => `- Item ${n}.${k} is ${mark(n * 4 + k)}, as the notes say.\n`).join(""),
  "unclosed marks": (n) => `${Array.from({ length: 13 }, (_, k) => `*${mark(n * 13 + k)} [a`).join(" ")}\n`,
};

export async function longReply(rig) {
  const sidebar = await findSidebar(rig.editor);
  const figures = [];
  for (const [kind, pieceAt] of Object.entries(TEXTS)) {
    const [inHost, shown] = [[], []];
    for (const count of [500, 5000]) {
      await rig.editor.command("myagent.newChat");
      await sidebar.locator(".welcome").waitFor();
      const pieces = Array.from({ length: count }, (_, n) => chunk({ content: pieceAt(n) }));
      rig.model.queue(frames(...pieces, chunk({}, "stop"), DONE));
      const reply = async () => {
        inHost.push(await busyTime(rig, rig.task));
        await sidebar.waitForFunction(() => document.querySelector(".task-end"), undefined, { timeout: 300_000 });
      };
      shown.push(await timed(reply));
    }
    if (!figures.length) figures.push(tenfold("A reply of 1 MB, against 100 kB", inHost));
    figures.push(tenfold(`Showing it as Markdown: ${kind}`, shown));
  }
  return figures;
}

export async function longLine(rig) {
  const costs = [];
  for (const count of [160_000, 1_600_000]) {
    const path = rig.write(`line-${count}.json`, `[${'{"id":1},'.repeat(count)}0]`);
    costs.push((await rig.gaps([call("read_file", { path })], rig.task))[0]);
  }
  return [tenfold("Reading a line of 15 MB, against 1.5 MB", costs)];
}

export async function stop(rig) {
  for (let n = 0; n < 120_000; n++) rig.write(`package-${n % 400}/file-${n}.txt`, `file ${n % 1000}\n`);
  const stopAfter = async (name, reply, hasBegun) => {
    rig.model.requests.length = 0;
    rig.model.queue(reply);
    const running = rig.editor.command("myagent.runTask", "Do the work.");
    await waitFor("the task", hasBegun, { timeout: 300_000 });
    const value = await timed(() => Promise.all([rig.editor.command("myagent.stop"), running]));
    return { name, value, unit: " ms", target: 1000 };
  };
  const figures = [
    await stopAfter("Stop, during the first snapshot of 120,000 files", hold(), () => rig.model.requests.length),
    await stopAfter("Stop, during a command there", command("touch started; sleep 60"), () =>
      fs.existsSync(`${rig.folder}/started`),
    ),
  ];
  await Promise.all([rig.editor.command("myagent.revertTask"), answerDialog(rig.editor.page, "Revert")]);
  if (fs.existsSync(`${rig.folder}/started`)) throw new Error("The stopped task lost its revert.");
  return figures;
}
