import type { ChatEvent, EventOf, ReplyEvent } from "../log/events";
import { ofType } from "../log/queries";
import type { Traits } from "../ports/model";
import { isSmall } from "../protocols/choose";
import { protocolOf } from "../protocols/index";
import { fencesIn } from "../text/fences";
import { applyBlock } from "../tools/apply-block";
import { fingerprint, isRecord, oneLine, parseJson } from "../util";
import type { Task } from "./task";

const LONGEST_CYCLE = 4;
const WARN_AT_ROUND = 3;
const STOP_AFTER_ROUND = 4;

interface Step {
  /** The turn's calls, their results and its edits, as one hash. */
  signature: string;
  calls: string;
  /** The workspace after the turn. Taken only when a command repeats, as it costs a scan. */
  workspace?: string;
}

/** Notices when the same turns give the same results, round after round. */
export class StallWatch {
  private steps: Step[] = [];
  private position: number;

  constructor(private readonly task: Pick<Task, "chat" | "checkpoint">) {
    this.position = task.chat.events.length;
  }

  /** Takes in the turn that has just ended. Warns the model of a cycle; returns the evidence once it has gone on regardless. */
  async check(): Promise<string | undefined> {
    const { chat } = this.task;
    const turn = chat.events.slice(this.position);
    this.position = chat.events.length;
    if (ofType(turn, "steer").length) this.steps = [];
    // What came before the reply, such as the take-back of the last one, is not the model's doing.
    const step = stepOf(
      turn.slice(
        Math.max(
          0,
          turn.findIndex(({ type }) => type === "reply"),
        ),
      ),
    );
    const repeats = this.steps.slice(-LONGEST_CYCLE).some(({ signature }) => signature === step.signature);
    if (repeats && ofType(turn, "result").some((result) => result.ran))
      step.workspace = await this.task.checkpoint.fingerprint();
    this.steps.push(step);

    for (let period = 1; period <= LONGEST_CYCLE; period++) {
      const run = this.runLength(period);
      if (run < period * WARN_AT_ROUND) continue;
      const evidence = this.steps
        .slice(-period)
        .map((step) => step.calls)
        .join(", then ");
      if (run > period * STOP_AFTER_ROUND) return evidence;
      if (run === period * WARN_AT_ROUND) {
        const text = `You have done this ${WARN_AT_ROUND} times with the same results and no progress: ${evidence}. Do something different or give your answer, or the task will be stopped.`;
        chat.add({ type: "note", text });
      }
      break;
    }
    return undefined;
  }

  /** How many of the latest steps follow a cycle of this length, its first round included. */
  private runLength(period: number): number {
    let run = period;
    while (run < this.steps.length && isSame(this.steps.at(period - run - 1), this.steps.at(-run - 1))) run++;
    return Math.min(run, this.steps.length);
  }
}

function isSame(a: Step | undefined, b: Step | undefined): boolean {
  return a?.signature === b?.signature && (!a?.workspace || !b?.workspace || a.workspace === b.workspace);
}

function stepOf(turn: ChatEvent[]): Step {
  const calls = ofType(turn, "reply").flatMap((reply) => reply.calls);
  const written = calls.map((call) => `${call.name}(${canonical(call.arguments)})`);
  return {
    signature: fingerprint([...written, ...ofType(turn, "result").map(essenceOf)].join("\n")),
    calls: written.map((call) => oneLine(call, 120)).join(" and ") || "a reply without a call",
  };
}

function canonical(json: string): string {
  const value = parseJson(json);
  return isRecord(value) ? JSON.stringify(Object.fromEntries(Object.entries(value).sort())) : json;
}

/** Clock times, durations and output ids differ between two runs that are otherwise the same. */
const NOISE = /\d\d:\d\d:\d\d(\.\d+)?|\d+(\.\d+)? ?(ms|s|sec|seconds)\b|duration_ms:? [\d.]+|id="\w+"/g;

function essenceOf({ text, ran, savedAs, edit }: EventOf<"result">): string {
  return (ran || savedAs ? text.replace(NOISE, "") : text) + (edit?.diff ?? "");
}

/**
 * A small model that is told why its block changed nothing often copies that reply, again and again. Returns the
 * position of the first such reply. Nothing was written from there on.
 */
export function repeatsCodeFrom(events: readonly ChatEvent[], traits: Traits): number | undefined {
  if (protocolOf(events).kind !== "text" || !isSmall(traits)) return undefined;
  const since = events.findLastIndex(isWorthKeeping);
  const [latest, ...earlier] = ofType(events.slice(since), "reply").reverse();
  const code = latest && codeIn(latest);
  // A block that was refused may be on its way to being right, as long as it differs from the earlier ones.
  if (!code || !earlier.some((reply) => !latest.calls.length || codeIn(reply) === code)) return undefined;
  return events.findIndex(({ type }, index) => index > since && type === "reply");
}

const codeIn = ({ text }: ReplyEvent): string =>
  fencesIn(text)
    .map(({ body }) => body)
    .sort()
    .join("");

function isWorthKeeping(event: ChatEvent): boolean {
  if (event.type === "result") return event.name !== applyBlock.spec.name || event.outcome !== "error";
  if (event.type === "note") return event.sendsBack !== undefined && event.sendsBack !== "unfinished";
  return ["task", "steer", "rules", "setup", "compaction", "restart"].includes(event.type);
}
