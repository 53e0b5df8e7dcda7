/** Asks a model for one tool call. A plain question would pass on servers where every task then fails. */
import { sendRequest } from "../core/ask/send";
import { Trial } from "../core/ask/trial";
import { REFUSED } from "../core/log/events";
import type { Task } from "../core/loop/task";
import type { Completion, Failure, Prompt, Traits } from "../core/ports/model";

export type TestOutcome = { problem: string } | { calledTool: boolean; lessons: string[]; traits: Traits };

const TOOL = {
  name: "report_status",
  description: "Reports your status to the user.",
  parameters: { type: "object", properties: { status: { type: "string" } }, required: ["status"] },
};
const REQUEST = 'Call the tool report_status with the status "ready".';
/** A model that has written this much has proved the connection, and need not be waited for. */
const MAX_CHARACTERS = 6000;

type Parts = Pick<Task, "model" | "budget" | "settings">;

export async function testConnection(parts: Parts, signal: AbortSignal): Promise<TestOutcome> {
  const { model, settings } = parts;
  const trial = new Trial();
  for (;;) {
    const usesTools = /auto|tools/.test(settings.actions) && !trial.refused.includes(REFUSED.tools);
    const prompt: Prompt = {
      model: settings.model,
      wire: model.wire,
      omit: trial.refused,
      messages: [{ role: "user", content: usesTools ? REQUEST : "Reply with OK." }],
      tools: usesTools ? [TOOL] : [],
    };
    const answer = await send(parts, prompt, signal);
    if (!("cure" in answer)) {
      const calledTool = answer.calls.some(({ name }) => name === TOOL.name);
      return { calledTool, lessons: trial.confirm(model), traits: await model.traits() };
    }
    if (answer.lacksTools && usesTools && settings.actions === "auto") trial.omit({ parameter: REFUSED.tools });
    else if (answer.cure === "omit" && trial.attempt(answer)) trial.omit(answer);
    else return { problem: `${answer.message} ${answer.advice}` };
  }
}

async function send(parts: Parts, prompt: Prompt, signal: AbortSignal): Promise<Pick<Completion, "calls"> | Failure> {
  const enough = new AbortController();
  const calls: Completion["calls"] = [];
  let characters = 0;
  const answer = await sendRequest(parts, prompt, {
    signal: AbortSignal.any([signal, enough.signal]),
    onDelta({ text = "", reasoning = "", arguments: written = "", finished = [] }) {
      characters += text.length + reasoning.length + written.length;
      calls.push(...finished);
      if (calls.length || characters > (prompt.tools.length ? MAX_CHARACTERS : 0)) enough.abort();
    },
  });
  return enough.signal.aborted ? { calls } : answer;
}
