// One agent's one try at one planted fault.
import { runAgent } from "../attempt.mjs";
import { tokensOf } from "../tokens.mjs";
import { planted } from "./candidates.mjs";
import { copyProject } from "./copy.mjs";
import { evidenceOf } from "./evidence.mjs";
import { judgeSources, readSources } from "./judge.mjs";
import { environmentOf, testEnvironmentOf } from "./tests.mjs";

const PROMPT = "The tests fail. Fix the code, not the tests.";

export async function attemptFault(fault, project, { limitSeconds, ...context }) {
  const { folder, copy, sources } = project;
  const withFault = { [fault.path]: planted(sources[fault.path], fault) };
  copyProject(folder, copy, withFault);
  const before = readSources(copy);
  // MyAgent finds the test command and the virtualenv by itself. Aider is given them.
  const task =
    context.options.agent === "aider"
      ? { prompt: PROMPT, verify: project.command, env: await testEnvironmentOf(project) }
      : { prompt: PROMPT, verify: context.options.test, env: environmentOf(project) };
  const { exchanges, ...ending } = await runAgent(task, copy, context);
  const after = readSources(copy);
  const result = {
    id: fault.id,
    place: `${fault.path}:${fault.line}`,
    kind: fault.kind,
    ...(await judgeSources(project, { withFault, before, after, limitSeconds })),
    ...evidenceOf(fault, sources, exchanges, after[fault.path]?.toString() ?? ""),
    ...ending,
    requests: exchanges.length,
    ...tokensOf(exchanges),
  };
  return { result, exchanges };
}
