/** Between the extension host and the worker that runs the model's code. */
import type { MessagePort } from "node:worker_threads";
import type { Evaluation } from "../../core/ports/interpreter";

export const CPU_MS = 10_000;
export const MAX_PRINTED = 1_000_000;

/** Slots of the shared array. */
export const [ANSWERED, STOPPED, PRINTED_BYTES] = [0, 1, 2];

export interface WorkerData {
  flags: Int32Array;
  /** What the step has printed, as UTF-16, so that it outlives a worker that has to be killed. */
  printed: SharedArrayBuffer;
  /** Carries tool results, which the worker takes off it while it blocks. */
  answers: MessagePort;
  wasmFile: string;
}

export interface Step {
  source: string;
  functions: string[];
}

export type FromWorker =
  { type: "call"; name: string; json: string } | { type: "done"; evaluation: Evaluation; isBroken: boolean };
