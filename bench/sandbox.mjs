// What the sandbox adds to a command.
import { call } from "../test/rig/scripted-model.mjs";
import { median } from "./rig.mjs";

const [ROUNDS, TURNS] = [5, 15];

/** Rounds alternate, so that a busy moment falls on both sides. */
async function overhead(rig, name) {
  const turn = async (mode) => {
    await rig.editor.command("myagent.newChat");
    // Each changes a folder, which the sandbox must then look through again.
    const replies = Array.from({ length: TURNS }, (_, n) =>
      call("run_command", { command: `touch made-${mode}-${n}` }),
    );
    const task = async () => {
      const { report } = await rig.editor.command("myagent.runTask", { task: "Do the work.", mode });
      if (report[mode === "auto" ? "confined" : "unconfined"] !== TURNS)
        throw new Error("The commands did not run as meant, so their time means nothing.");
    };
    return median(await rig.gaps(replies, task));
  };
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push({ plain: await turn("agent"), confined: await turn("auto") });
  const [confined, plain] = ["confined", "plain"].map((side) => median(rounds.map((round) => round[side])).toFixed(1));
  const value = median(rounds.map((round) => round.confined - round.plain));
  return { name, value, unit: " ms", target: 30, detail: `${confined} ms a turn, against ${plain}` };
}

export async function sandbox(rig) {
  for (const name of [".env", ".git/HEAD"]) rig.write(name, "text\n");
  const small = await overhead(rig, "The sandbox, added to a command");
  for (let n = 0; n < 20_000; n++)
    rig.write(`package-${n % 50}/folder-${n % 1000}/${n < 10 ? ".env" : `file-${n}.txt`}`, `file ${n}\n`);
  return [small, await overhead(rig, "The same in 20,000 files, with 1,050 folders and 11 protected files")];
}
