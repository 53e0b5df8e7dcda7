// `npm run eval`. It may start before anything is installed, so what needs a package is imported late.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { installDependencies } from "../scripts/lib/dependencies.mjs";
import { chooseEndpoint } from "../scripts/lib/endpoint.mjs";
import { runScript } from "../scripts/lib/exit.mjs";
import { packagedExtension, projectRoot } from "../scripts/lib/paths.mjs";
import { prepareMachine } from "../scripts/lib/prepare.mjs";
import { npm, run } from "../scripts/lib/programs.mjs";
import { scratchFolder } from "../scripts/lib/scratch.mjs";
import { copyWithout } from "./ablation.mjs";
import { experimentRuns } from "./experiment.mjs";
import { PEERS, readOptions, selectTasks, USAGE } from "./options.mjs";
import { loadPolyglot } from "./polyglot.mjs";
import { reportOf } from "./report.mjs";
import { openResults } from "./results.mjs";
import { bugTasks, tasks as builtIn, largeTasks } from "./tasks/index.mjs";
import { fingerprint } from "./workspace.mjs";

/** Builds the package if none was given, and names what is measured. */
function prepareBuild({ agent, vsix, root, ...programs }) {
  if (PEERS.includes(agent))
    return `${agent} ${run(programs[agent], ["--version"], { quiet: true }).replace(agent, "").trim()}`;
  if (vsix) return `package ${fingerprint({ vsix: fs.readFileSync(vsix) }).slice(0, 12)}`;
  console.log("Building MyAgent");
  npm(["run", agent === "cli" ? "prepare" : "package"], { cwd: root, quiet: true });
  const { stdout } = spawnSync("git", ["describe", "--always", "--dirty"], { cwd: projectRoot, encoding: "utf8" });
  return stdout?.trim() || "unknown";
}

async function plantFaults(options, scratch) {
  installDependencies();
  const { loadFaults } = await import("./project/faults.mjs");
  return loadFaults(options, scratch);
}

function folderOf({ name, bugs, large, experiment, polyglot, agent, actions, without }, model, parent) {
  const parts = [
    polyglot && "polyglot",
    bugs && "bugs",
    large && "large",
    agent === "cli" && "cli",
    experiment ? "experiment" : PEERS.includes(agent) ? agent : actions,
    without && !experiment && `without-${without}`,
    model,
  ];
  const usual = parts.filter(Boolean).join("-");
  return path.join(parent ?? path.join(projectRoot, "eval/results"), name ?? usual.replace(/[^\w.-]/g, "_"));
}

const listingOf = ({ id, heldOut, summary }) => summary ?? (heldOut ? `${id} (held out)` : id);

await runScript(async () => {
  const options = readOptions(process.argv.slice(2));
  if (options.help) return console.log(USAGE);
  const scratch = scratchFolder("eval").folder;
  const planted = options.project && (await plantFaults(options, scratch));
  const own = planted?.tasks ?? (options.bugs ? bugTasks : options.large ? largeTasks : builtIn);
  const all = options.experiment ? experimentRuns : options.polyglot ? loadPolyglot(options.polyglot) : own;
  const tasks = selectTasks(all, options.tasks);
  if (options.list) return console.log(tasks.map(listingOf).join("\n"));
  for (const task of tasks) task.needs?.();

  if (options.agent === "myagent") await prepareMachine();
  else installDependencies();
  const { attempt } = planted ?? (await import("./attempt.mjs"));
  options.root = options.without ? copyWithout(options.without) : projectRoot;
  const build = prepareBuild(options);
  if (options.without) options.vsix = path.join(options.root, path.basename(packagedExtension));
  const endpoint = await chooseEndpoint({ modelFile: options.modelFile });
  const { agent, actions, without, maxTurns, timeLimit, maxReply, contextWindow } = options;
  const limits = { maxTurns, timeLimit, maxReply, contextWindow };
  const conditions = { agent, build, without, model: endpoint.model, actions, ...limits, ...planted?.conditions };
  const folder = folderOf(options, endpoint.model, planted?.folder);
  const saved = openResults(folder, conditions, options);
  console.log(`${JSON.stringify(conditions)}\nResults and transcripts: ${folder}\n`);

  for (const [index, task] of tasks.entries()) {
    process.stdout.write(`[${index + 1}/${tasks.length}] ${task.id} `);
    if (saved.find(task.id)) process.stdout.write("(from the earlier run)");
    else {
      const onRequest = () => process.stdout.write(".");
      const { result, exchanges } = await attempt(task, { endpoint, options, scratch, onRequest });
      saved.save(result, exchanges);
    }
    const { solved, status, seconds } = saved.find(task.id);
    console.log(` ${solved ? "solved" : "not solved"} (${status}, ${seconds} s)`);
  }

  const results = tasks.map(({ id }) => saved.find(id));
  const report = reportOf(results, options);
  fs.writeFileSync(path.join(folder, "report.md"), report);
  console.log(`\n${report}`);
});
