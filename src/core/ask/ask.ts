/** Gets one reply from the model, making room and trying again where that helps. */

import { compact } from "../context/compaction";
import { assertObserved, promptOf, sizeOf } from "../context/request";
import { estimateTokens } from "../context/tokens";
import { t } from "../l10n";
import { type Ending, stopped } from "../log/ending";
import { type ChatEvent, REFUSED, type ReplyEvent, type RequestEvent } from "../log/events";
import { lastOfType } from "../log/queries";
import type { Failure } from "../ports/model";
import type { Activity } from "../ports/user";
import { isSmall, switchToText } from "../protocols/choose";
import { onlyCopies } from "../protocols/copying";
import { guessOf, isGuessOver, nextGuess, openingOf } from "../protocols/guess";
import { protocolOf } from "../protocols/index";
import { withLf } from "../text/line-ends";
import { sleep, unlessAborted } from "../util";
import { describeActivity } from "../views/activity";
import { warnNearLimit } from "./budget";
import type { AskContext } from "./context";
import { smallerWindow, warnOfDroppedContext } from "./dropped-context";
import { type Received, RepetitionWatch, type Signs, withoutRunaway } from "./repetition";
import { replyOf } from "./reply";
import { sendRequest } from "./send";
import { Trial } from "./trial";
import { type Window, windowOf } from "./window";

const FIRST_WAIT_MS = 1000;
/** At its usual temperature, a model answers the same request in much the same way. */
const AFRESH_TEMPERATURE = 0.9;

export async function ask(task: AskContext): Promise<ReplyEvent | Ending> {
  const trial = new Trial();
  while (!task.signal.aborted) {
    const window = await unlessAborted(windowOf(task, trial), task.signal);
    if (!window) break;
    const estimate = sizeOf(task.chat.events, window);
    if (estimate > window.limit) {
      const ending = await makeRoom(task, window);
      if (ending) return ending;
      continue;
    }
    const request = { ...requestOf(task, window, estimate), ...retryOf(task.chat.events, window) };
    if (task.settings.dryRun) return dryRun(task, request);

    const started = Date.now();
    const answer = await send(task, request);
    if (task.signal.aborted) {
      if (!("cure" in answer) && (answer.text || answer.reasoning))
        task.chat.add(await replyOf(answer, task, Date.now() - started));
      break;
    }
    if (!("cure" in answer)) {
      // The window shrinks each time, so this ends.
      const smaller = await smallerWindow(task, request, answer.usage);
      if (smaller) {
        trial.useWindow(smaller);
        continue;
      }
      const reply = await replyOf(answer, task, Date.now() - started);
      for (const text of trial.confirm(task.model)) task.chat.add({ type: "notice", level: "info", text });
      task.chat.add(reply);
      task.progress.show({ is: "working" });
      warnOfDroppedContext(task, window, request, reply.usage);
      return reply;
    }
    if (answer.lacksTools && switchToText(task, t("This model or server has no tool support."))) {
      trial.omit({ parameter: REFUSED.tools });
      continue;
    }
    const attempt = trial.attempt(answer);
    if (!attempt) return failed(answer);
    if (answer.cure === "wait") await wait(task, answer, attempt);
    else trial.apply(answer, request, task.chat.events.length);
  }
  return stopped();
}

/** What sets a request apart that starts afresh, or asks for a guess. */
function retryOf(events: readonly ChatEvent[], { recipient }: Window): Pick<RequestEvent, "temperature" | "opening"> {
  const last = events.findLast(({ type }) => type === "restart" || type === "reply" || type === "task");
  if (!last || last.type === "reply") return {};
  const since = events.slice(events.lastIndexOf(last));
  const guess = lastOfType(since, "steer") || recipient.omit.includes(REFUSED.opening) ? undefined : nextGuess(events);
  if (guess) return { temperature: guess.isCold ? 0 : AFRESH_TEMPERATURE, opening: openingOf(guess) };
  return last.type === "restart" ? { temperature: AFRESH_TEMPERATURE } : {};
}

function requestOf(task: AskContext, { recipient, tokens }: Window, estimate: number): RequestEvent {
  return {
    type: "request",
    model: task.settings.model,
    origin: recipient.origin,
    omit: [...recipient.omit],
    cuts: recipient.cuts,
    wire: task.model.wire,
    estimate,
    window: tokens,
  };
}

async function send(task: AskContext, request: RequestEvent): Promise<Received | Failure> {
  const { chat, progress } = task;
  const prompt = promptOf(chat.events, request);
  if (!request.summaryPrompt) assertObserved(chat.events, prompt);
  const { isLocal } = (await unlessAborted(task.model.traits(), task.signal)) ?? {};
  const watch = new RepetitionWatch(await watchedFor(task, request), prompt.wantsOneCall);
  const answer = await sendRequest(task, prompt, {
    signal: AbortSignal.any([task.signal, watch.signal]),
    onCounted(used) {
      warnNearLimit(task, used);
      chat.add(request);
      progress.show(request.summaryPrompt ? { is: "summarising" } : { is: "waitingForModel", isLocal });
    },
    onDelta(delta) {
      watch.add(delta);
      if (request.summaryPrompt) return;
      if (delta.read !== undefined) progress.show({ is: "waitingForModel", read: delta.read });
      // A guess is over in a second or two, and makes sense only with its opening.
      if (!request.opening) progress.delta(delta);
    },
  });
  if (task.signal.aborted) return { ...watch.soFar(), ...(request.opening && { text: "" }) };
  const received = watch.signal.aborted ? watch.opening() : "cure" in answer ? answer : withoutRunaway(answer);
  if ("cure" in received || !request.opening) return received;
  return {
    text: guessOf(request.opening, received.text),
    reasoning: "",
    calls: [],
    hitLimit: false,
    usage: received.usage,
    isGuess: true,
  };
}

async function watchedFor(
  { chat, model }: Pick<AskContext, "chat" | "model">,
  { opening, summaryPrompt }: RequestEvent,
): Promise<Signs> {
  const { endOf, kind } = protocolOf(chat.events);
  if (opening) return { isComplete: (text) => isGuessOver(opening, text) };
  if (summaryPrompt || !endOf) return {};
  const mayCopy = kind === "text" && isSmall(await model.traits());
  return {
    isComplete: (text) => endOf(withLf(text), chat.events) !== undefined,
    onlyCopies: mayCopy ? (text) => onlyCopies(withLf(text), chat.events) : undefined,
  };
}

/** An Ending when the task cannot go on. `force` is the user's /compact. */
export async function makeRoom(task: AskContext, window: Window, force = false): Promise<Ending | undefined> {
  let answer: Received | Failure | undefined;
  const summarise = async (summaryPrompt: string): Promise<string> => {
    if (task.settings.dryRun) return "";
    const request = { ...requestOf(task, window, estimateTokens(summaryPrompt)), summaryPrompt };
    answer = await send(task, request);
    // A rate limit that says when it lifts is worth one wait: the next turn would meet it anyway.
    if ("cure" in answer && answer.cure === "wait" && answer.waitMs !== undefined) {
      await wait(task, answer, 1);
      if (!task.signal.aborted) answer = await send(task, request);
    }
    return "cure" in answer ? "" : answer.text;
  };
  const compaction = await compact({ ...window, events: task.chat.events, outputs: task.outputs, summarise }, force);
  if (task.signal.aborted) return stopped();
  const failure = answer && "cure" in answer ? answer : undefined;
  // Steps are dropped unsummarised only where that lets a task go on.
  if (failure && (force || failure.overBudget)) return failed(failure);
  if (force && !answer) return undefined;
  if (!compaction) return tooLarge(window);
  if (failure) warn(task, t("Earlier steps were dropped without a summary: {0}", failure.message));
  task.chat.add(compaction);
  return undefined;
}

async function wait(task: AskContext, failure: Failure, attempt: number): Promise<void> {
  const ms = failure.waitMs ?? FIRST_WAIT_MS * 2 ** (attempt - 1);
  const retrying: Activity = { is: "retrying", seconds: Math.ceil(ms / 1000), reason: failure.message };
  task.chat.add({ type: "notice", level: "info", text: describeActivity(retrying) });
  task.progress.show(retrying);
  await sleep(ms, task.signal);
}

/** Some servers cut a long prompt and answer as if nothing had happened. Their count of the prompt gives it away. */
function warn(task: AskContext, text: string): void {
  task.chat.add({ type: "notice", level: "warning", text });
}

function dryRun(task: AskContext, request: RequestEvent): Ending {
  task.chat.add({ ...request, dryRun: true });
  return {
    status: "done",
    answer: t("This was a dry run: a request of about {0} tokens was built, and nothing was sent.", request.estimate),
  };
}

function failed({ message, advice, remedy, overBudget }: Failure): Ending {
  return { status: overBudget ? "over_budget" : "error", answer: `${message}\n${advice}`, remedy };
}

function tooLarge({ tokens, advice }: Window): Ending {
  const answer = t(
    "The task does not fit in the model's window of {0} tokens. Shorten it, or give the model a larger window.",
    tokens,
  );
  return { status: "error", answer: withAdvice(answer, advice), remedy: "openSettings" };
}

function withAdvice(text: string, advice: string | undefined): string {
  return advice ? `${text} ${advice}` : text;
}
