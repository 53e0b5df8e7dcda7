// `npm run bench [-- NAME…] [--profile]`: what the runtime itself costs, against a scripted server in a real editor.
import fs from "node:fs";
import os from "node:os";
import { parseArgs } from "node:util";
import { openEditor } from "../scripts/lib/editor.mjs";
import { runScript } from "../scripts/lib/exit.mjs";
import { prepareMachine } from "../scripts/lib/prepare.mjs";
import { npm } from "../scripts/lib/programs.mjs";
import { scratchFolder } from "../scripts/lib/scratch.mjs";
import { startScriptedModel } from "../test/rig/scripted-model.mjs";
import { briefing } from "./briefing.mjs";
import { chatLength } from "./chat-length.mjs";
import { activation, firstRequest, size } from "./footprint.mjs";
import { files, longTask, output } from "./growth.mjs";
import { longLine, longReply, revert, stop } from "./keeping.mjs";
import { profiled } from "./profile.mjs";
import { proof } from "./proof.mjs";
import { createRig } from "./rig.mjs";
import { runaway } from "./runaway.mjs";
import { sandbox } from "./sandbox.mjs";
import { command, edit, firstEdit, read, search } from "./turns.mjs";

const MEASURES = {
  size,
  activation,
  firstRequest,
  read,
  search,
  edit,
  firstEdit,
  command,
  sandbox,
  longTask,
  output,
  chatLength,
  files,
  briefing,
  proof,
  revert,
  longReply,
  runaway,
  longLine,
  stop,
};

function print({ name, value, unit, target, detail }) {
  const verdict = target === undefined ? "" : `${value <= target ? "met" : "MISSED"} (${target}${unit})`;
  console.log(
    `| ${name} | ${value >= 10 ? Math.round(value) : value.toFixed(2)}${unit} | ${verdict} | ${detail ?? ""} |`,
  );
}

await runScript(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { profile: { type: "boolean" } } });
  const unknown = positionals.find((name) => !Object.hasOwn(MEASURES, name));
  if (unknown)
    throw new Error(`There is no measure named ${unknown}. Choose from: ${Object.keys(MEASURES).join(", ")}.`);
  // A profile is only readable with the functions' names left in.
  if (values.profile) process.env.MYAGENT_KEEP_NAMES = "1";
  await prepareMachine();
  npm(["run", "package"], { quiet: true });

  const folder = `${scratchFolder("bench").folder}/workspace`;
  fs.mkdirSync(folder);
  const model = await startScriptedModel();
  const settings = {
    "myagent.baseUrl": model.url,
    "myagent.model": "scripted",
    "myagent.maxTurns": 1000,
    "myagent.permissions": { write_file: "auto", edit_file: "auto", run_command: "auto" },
  };
  const editor = await openEditor({ folder, settings });
  try {
    console.log(`${editor.name}; ${os.availableParallelism()} cores of ${os.cpus()[0].model}\n`);
    console.log("| Measure | Figure | Target | Detail |\n| --- | --- | --- | --- |");
    const rig = createRig({ editor, model, folder });
    // Always in the order above: activation can only be timed before a chat has been opened.
    for (const [name, measure] of Object.entries(MEASURES)) {
      if (positionals.length && !positionals.includes(name)) continue;
      for (const figure of await (values.profile ? profiled(rig, measure) : measure(rig))) print(figure);
      await rig.clear();
    }
  } finally {
    await editor.close();
    await model.close();
  }
});
