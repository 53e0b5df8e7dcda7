// What ten times the turns, the output or the files cost.
import { call } from "../test/rig/scripted-model.mjs";
import { median, timed } from "./rig.mjs";

export async function longTask(rig) {
  await rig.restart();
  const replies = Array.from({ length: 310 }, () => call("read_file", { path: rig.freshFile() }));
  let gaps;
  const memory = await rig.memoryGrowth(async () => {
    gaps = await rig.gaps(replies, rig.task);
  });
  const [early, late] = [30, 300].map((turn) => median(gaps.slice(turn - 10, turn + 10)));
  return [
    {
      name: "Turn 300, against turn 30",
      value: late / early,
      unit: "x",
      target: 3,
      detail: `${late.toFixed(1)} ms, against ${early.toFixed(1)}`,
    },
    { name: "Memory growth in a 300-turn task", value: memory, unit: " MB", target: 100 },
  ];
}

export async function output(rig) {
  await rig.restart();
  const print = (megabytes) => {
    const command = `yes 'a line of build output, as long as most are' | head -c ${megabytes * 1e6}`;
    return timed(() => rig.gaps([call("run_command", { command })], rig.task));
  };
  let large;
  const memory = await rig.memoryGrowth(async () => {
    large = await print(200);
  });
  const small = await print(20);
  return [
    {
      name: "200 MB of output, against 20 MB",
      value: large / small,
      unit: "x",
      detail: `${Math.round(large)} ms, against ${Math.round(small)}`,
    },
    { name: "Memory growth from 200 MB of output", value: memory, unit: " MB", target: 100 },
  ];
}

function scanTree(_, root) {
  const fs = process.getBuiltinModule("node:fs");
  for (const entry of fs.readdirSync(root, { recursive: true })) fs.lstatSync(`${root}/${entry}`);
}

export async function files(rig) {
  let count = 0;
  const at = async (total) => {
    for (; count < total; count++)
      rig.write(`package-${count % 200}/file-${count}.txt`, `file ${count} has words\n`.repeat(40));
    const replies = () => [
      call("search_files", { pattern: "file 1999 has" }),
      call("run_command", { command: "echo done" }),
    ];
    const task = () => timed(() => rig.gaps(replies(), rig.task));
    const cold = await task();
    const rounds = [];
    for (let round = 0; round < 5; round++)
      rounds.push([await task(), await timed(() => rig.editor.inHost(scanTree, rig.folder))]);
    return {
      cold,
      warm: median(rounds.map(([warm]) => warm)),
      scans: median(rounds.map(([warm, scan]) => warm / scan)),
    };
  };
  const [small, large] = [await at(2000), await at(20_000)];
  return [
    {
      name: "A warm task in 20,000 files",
      value: large.scans,
      unit: " scans",
      target: 5,
      detail: `${Math.round(large.warm)} ms; the first took ${Math.round(large.cold)}`,
    },
    { name: "20,000 files, against 2,000", value: large.warm / small.warm, unit: "x" },
  ];
}
