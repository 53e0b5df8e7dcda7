import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { PARTS } from "./ablation.mjs";

export const USAGE = `Usage: npm run eval [-- OPTIONS]

  --tasks A,B              these tasks only; "tuning" and "held-out" name the two sets
  --list                   print the tasks, and run nothing
  --actions MODE           how MyAgent acts: auto (the default), tools, text or code
  --agent cli              run MyAgent's command line, which needs no editor
  --agent pi --pi PROGRAM  run pi instead of MyAgent
  --agent aider --aider PROGRAM
                           run Aider instead of MyAgent
  --polyglot DIR           take the tasks from a checkout of Aider's polyglot benchmark
  --bugs                   run eight harder bugs instead of the main tasks
  --large                  run eight tasks in a project of over a hundred files instead
  --project DIR            plant one-token faults in a copy of this repository, for the command line or Aider to mend
  --faults N               how many to plant (10)
  --seed N                 which ones (1)
  --test COMMAND           the project's tests, if not those that MyAgent finds
  --without PART           build MyAgent without its briefing, retries, take-back or stall-watch
  --experiment             run the observation experiment
  --max-turns N            for each task (20; 6 in the experiment, 50 with --project)
  --time-limit SECONDS     for each task (600)
  --max-reply TOKENS       cap each reply
  --context-window TOKENS  tell the agent the model's window
  --model-file FILE.gguf   serve this model with llama.cpp
  --vsix FILE              measure this package, instead of building one
  --name NAME              the run's folder in eval/results; a run that is there is resumed
  --fresh                  discard that run first

The model is chosen as for npm start: MYAGENT_BASE_URL, MYAGENT_MODEL and MYAGENT_API_KEY come first.`;

/** Other agents. Each has an option of its own name, for its program. */
export const PEERS = ["pi", "aider"];

const FLAGS = ["help", "list", "bugs", "large", "experiment", "fresh"];
const TEXTS = ["tasks", "actions", "agent", "without", "name", "test"];
const PATHS = [...PEERS, "polyglot", "project", "model-file", "vsix"];
const COUNTS = ["max-turns", "time-limit", "max-reply", "context-window", "faults", "seed"];

export function readOptions(args) {
  const typeOf = (name) => [name, { type: FLAGS.includes(name) ? "boolean" : "string" }];
  const { values } = parseArgs({ args, options: Object.fromEntries([FLAGS, TEXTS, PATHS, COUNTS].flat().map(typeOf)) });
  const given = Object.entries(values).map(([name, value]) => [
    name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
    convert(name, value),
  ]);
  const usual = { agent: "myagent", actions: "auto", maxTurns: 20, timeLimit: 600 };
  if (values.project !== undefined) Object.assign(usual, { agent: "cli", faults: 10, seed: 1, maxTurns: 50 });
  const options = { ...usual, ...(values.experiment && experimentDefaults(values)), ...Object.fromEntries(given) };
  checkProject(options);

  const { agent, actions, experiment, polyglot, without, name } = options;
  if (!["myagent", "cli", ...PEERS].includes(agent)) throw new Error("--agent is myagent, cli, pi or aider.");
  if (!["auto", "tools", "text", "code"].includes(actions)) throw new Error("--actions is auto, tools, text or code.");
  const unpaired = PEERS.find((peer) => (agent === peer) !== Boolean(options[peer]));
  if (unpaired) throw new Error(`--agent ${unpaired} and --${unpaired} PROGRAM go together.`);
  if (options.bugs && options.large) throw new Error("--bugs and --large are two sets of tasks. Run one at a time.");
  if (agent === "cli" && options.vsix) throw new Error("--agent cli measures this checkout, and takes no --vsix.");
  if (PEERS.includes(agent) && ["text", "code"].includes(actions))
    throw new Error(`${agent} has no ${actions} actions.`);
  if (without !== undefined && !Object.hasOwn(PARTS, without))
    throw new Error(`--without is one of ${Object.keys(PARTS).join(", ")}.`);
  if (without && (options.vsix || PEERS.includes(agent)))
    throw new Error("--without builds this checkout, and takes no --vsix and no other agent.");
  if (experiment && (polyglot || actions !== "code")) throw new Error("--experiment has its own task and actions.");
  if (name !== undefined && !/^\w[\w.-]*$/.test(name))
    throw new Error("--name takes letters, digits, dots and hyphens.");
  return options;
}

function checkProject(options) {
  const { project, agent, test } = options;
  if (!project) {
    const stray = ["faults", "seed", "test"].find((name) => name in options);
    if (stray) throw new Error(`--${stray} goes with --project DIR.`);
    return;
  }
  if (!fs.statSync(project).isDirectory()) throw new Error(`--project: ${project} is not a folder.`);
  const other = ["bugs", "large", "polyglot", "experiment", "vsix"].find((name) => options[name]);
  if (other) throw new Error(`--project and --${other} do not go together.`);
  if (!["cli", "aider"].includes(agent)) throw new Error("--project takes --agent cli or aider.");
  if (test?.trim() === "") throw new Error("--test takes a command.");
}

/** The watch for stalls would end a blind model's task after five steps. A ready package keeps it. */
function experimentDefaults({ vsix }) {
  return { actions: "code", maxTurns: 6, without: vsix ? undefined : "stall-watch" };
}

function convert(name, value) {
  if (COUNTS.includes(name)) {
    if (!/^[1-9]\d{0,6}$/.test(value)) throw new Error(`--${name} takes a whole number above 0, not "${value}".`);
    return Number(value);
  }
  if (!PATHS.includes(name)) return value;
  if (!value) throw new Error(`--${name} takes a path.`);
  // npm runs scripts in the project's root, and INIT_CWD is where the user was.
  const file = path.resolve(process.env.INIT_CWD ?? ".", value);
  if (!fs.existsSync(file)) throw new Error(`--${name}: ${file} does not exist.`);
  return file;
}

export function selectTasks(tasks, names) {
  if (!names) return tasks;
  const chosen = names.split(",").flatMap((name) => {
    const found = tasks.filter(({ id, heldOut }) => name === id || name === (heldOut ? "held-out" : "tuning"));
    if (!found.length) throw new Error(`No task is called "${name}". --list shows them.`);
    return found;
  });
  return [...new Set(chosen)];
}
