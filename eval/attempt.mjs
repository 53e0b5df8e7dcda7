// One agent's one try at one task.
import fs from "node:fs";
import path from "node:path";
import { openAider } from "./agents/aider.mjs";
import { openCli } from "./agents/cli.mjs";
import { openMyAgent } from "./agents/myagent.mjs";
import { openPi } from "./agents/pi.mjs";
import { judge } from "./judge.mjs";
import { PEERS } from "./options.mjs";
import { startProxy } from "./proxy.mjs";
import { tokensOf } from "./tokens.mjs";
import { changedPaths, fingerprint, readFiles, writeFiles } from "./workspace.mjs";

const AGENTS = { myagent: openMyAgent, cli: openCli, pi: openPi, aider: openAider };

/** `scratch` is the same for a whole run: prompts name the workspace, and a new path would empty the server's cache. */
export async function attempt(task, { endpoint, options, scratch, onRequest }) {
  const folder = emptied(path.join(scratch, "workspace"));
  writeFiles(folder, task.files);
  const before = readFiles(folder);
  const { exchanges, ...ending } = await runAgent(task, folder, { endpoint, options, scratch, onRequest });
  const after = readFiles(folder);
  const result = {
    id: task.id,
    heldOut: Boolean(task.heldOut),
    // Any other ending's text is the runtime's, and no answer.
    ...judge(task, folder, ending.status === "done" ? ending.answer : ""),
    ...ending,
    requests: exchanges.length,
    ...tokensOf(exchanges),
    changed: changedPaths(before, after),
    sha256: { before: fingerprint(before), after: fingerprint(after) },
  };
  return { result, exchanges };
}

/** Lets the agent work in `folder`, within the limits. Resolves to { status, answer, report, seconds, exchanges }. */
export async function runAgent(task, folder, { endpoint, options, scratch, onRequest }) {
  const home = emptied(path.join(scratch, "home"));
  // A model that is lost runs `npm install -g`, which would change this machine's own npm.
  writeFiles(home, { ".npmrc": `prefix=${path.join(home, "npm")}\n` });

  let agent;
  let limit;
  function stopAt(status) {
    limit ??= status;
    // If the agent has died, run() tells of it.
    Promise.resolve(agent.stop()).catch(() => {});
  }
  function admit(count) {
    // MyAgent counts its own turns.
    if (PEERS.includes(options.agent) && count > options.maxTurns) stopAt("max_turns");
    else onRequest(count);
    return !limit;
  }

  const proxy = await startProxy(endpoint, { maxReply: options.maxReply, rewrite: task.rewrite, admit });
  let timer;
  let ending;
  try {
    const replies = () =>
      proxy
        .exchanges()
        .map(({ reply }) => reply)
        .join("\n");
    agent = await AGENTS[options.agent]({
      task,
      folder,
      home,
      url: proxy.url,
      model: endpoint.model,
      options: { ...options, ...task.options },
      replies,
    });
    const start = performance.now();
    timer = setTimeout(stopAt, options.timeLimit * 1000, "timed_out");
    ending = { ...(await agent.run()), seconds: Math.round((performance.now() - start) / 100) / 10 };
  } finally {
    clearTimeout(timer);
    await agent?.close();
    proxy.close();
  }

  const exchanges = proxy.exchanges();
  const status = limit ?? ending.status;
  // Aider exits with 0 even when no request was answered.
  if (status === "error" || (status === "done" && PEERS.includes(options.agent)))
    requireWorkingServer(exchanges, ending.answer);
  return { status, answer: ending.answer, report: ending.report, seconds: ending.seconds, exchanges };
}

/** A dead server or a refused key says nothing about the agent, so it ends the run instead of scoring a zero. */
function requireWorkingServer(exchanges, cause) {
  const last = exchanges.at(-1);
  const isServed = exchanges.some(({ status }) => status === 200);
  if (isServed && !last.failure && ![401, 402, 403, 429, 502, 503].includes(last.status)) return;
  throw new Error(`The task could not be run: ${last?.failure ?? cause}\nThe same command resumes here.`);
}

function emptied(folder) {
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  fs.mkdirSync(folder);
  return folder;
}
