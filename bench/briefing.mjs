// What gathering a task's context costs in a large workspace.
import { median } from "./rig.mjs";

const FILES = 20_000;
const TASKS = {
  "a name": "Why does price_19999 round down?",
  "a bare file name": "Explain module-19999.py",
  "ordinary words": "Where are the refunds of parcels handled?",
  "Russian words": "Где считается скидка?",
};

/** From the task's event to its first request's. */
async function timeBeforeRequest(vscode, task) {
  const at = {};
  const listener = vscode.extensions.getExtension("myagent.myagent").exports.onEvent(({ type }) => {
    at[type] ??= performance.now();
  });
  await vscode.commands.executeCommand("myagent.newChat");
  await vscode.commands.executeCommand("myagent.runTask", task);
  listener.dispose();
  return at.request - at.task;
}

export async function briefing(rig) {
  await rig.restart();
  for (let n = 0; n < FILES; n++)
    rig.write(`package-${n % 200}/module-${n}.py`, `def price_${n}(x):\n    return x + ${n}\n`.repeat(20));
  const figures = [];
  const memory = await rig.memoryGrowth(async () => {
    for (const [name, task] of Object.entries(TASKS)) {
      const times = [];
      for (let round = 0; round < 5; round++) times.push(await rig.editor.inHost(timeBeforeRequest, task));
      figures.push({
        name: `The briefing in 20,000 files, for ${name}`,
        value: Math.max(...times),
        unit: " ms",
        target: 2000,
        detail: `the slowest of five; the median is ${Math.round(median(times))} ms`,
      });
    }
  });
  return [...figures, { name: "Memory growth in those 20 tasks", value: memory, unit: " MB", target: 200 }];
}
