// `node bench/command-line.mjs [--pi PROGRAM]`: what a turn costs in `myagent`, and in pi, against a scripted server.
import path from "node:path";
import { parseArgs } from "node:util";
import { openCli } from "../eval/agents/cli.mjs";
import { openPi } from "../eval/agents/pi.mjs";
import { runScript } from "../scripts/lib/exit.mjs";
import { projectRoot } from "../scripts/lib/paths.mjs";
import { npm } from "../scripts/lib/programs.mjs";
import { scratchFolder } from "../scripts/lib/scratch.mjs";
import { call, startScriptedModel } from "../test/rig/scripted-model.mjs";
import { createRig, markOf, median } from "./rig.mjs";

const [ROUNDS, TURNS] = [5, 20];

/** The same work in each agent's own tools. pi offers no search by default, so it runs grep. */
const AGENTS = {
  myagent: {
    open: openCli,
    Read: (file) => call("read_file", { path: file }),
    Search: (file) => call("search_files", { pattern: markOf(file) }),
    Edit: (file) => call("edit_file", { path: file, old_string: "old", new_string: "new" }),
    Command: (file) => call("run_command", { command: `echo ${file}` }),
  },
  pi: {
    open: openPi,
    Read: (file) => call("read", { path: file }),
    Search: (file) => call("bash", { command: `grep -rnF ${markOf(file)} .` }),
    Edit: (file) => call("edit", { path: file, edits: [{ oldText: "old", newText: "new" }] }),
    Command: (file) => call("bash", { command: `echo ${file}` }),
  },
};

/** What each kind of call leaves in its result, if it worked. */
const PROOFS = { Read: /some more words/, Search: /mark-\d/, Edit: /^(Changed|Successfully)/, Command: /note-\d/ };

async function turnOf(agent, kind, model, pi) {
  const [workspace, home] = [scratchFolder("bench"), scratchFolder("bench-home")];
  const rig = createRig({ model, folder: workspace.folder });
  const replies = Array.from({ length: TURNS }, () => agent[kind](rig.freshFile()));
  const opened = agent.open({
    task: { prompt: "Do the work." },
    folder: workspace.folder,
    home: home.folder,
    url: model.url,
    model: "scripted",
    options: { root: projectRoot, pi, actions: "tools", maxTurns: TURNS + 1, contextWindow: 128_000 },
  });
  const gaps = await rig.gaps(replies, opened.run);
  for (const finish of [opened.close, workspace.remove, home.remove]) finish();
  const { results } = model.requests.at(-1);
  if (results.filter((text) => PROOFS[kind].test(text)).length !== TURNS)
    throw new Error(`${kind} did not work, so its time means nothing: ${results.at(-1)}`);
  return median(gaps);
}

await runScript(async () => {
  const { values } = parseArgs({ options: { pi: { type: "string" } } });
  const pi = values.pi && path.resolve(values.pi);
  const names = pi ? ["myagent", "pi"] : ["myagent"];
  npm(["run", "prepare"], { quiet: true });
  const model = await startScriptedModel();
  console.log(`Milliseconds a turn:\n| | ${names.join(" | ")} |\n|${" --- |".repeat(names.length + 1)}`);
  for (const kind of Object.keys(PROOFS)) {
    const times = names.map(() => []);
    // Rounds alternate, so that a busy moment falls on both sides.
    for (let round = 0; round < ROUNDS; round++)
      for (const [index, name] of names.entries()) times[index].push(await turnOf(AGENTS[name], kind, model, pi));
    console.log(`| ${kind} | ${times.map((each) => median(each).toFixed(1)).join(" | ")} |`);
  }
  await model.close();
});
