/** A QuickJS context whose only powers are the functions that it is given. */
import type { QuickJSContext, QuickJSHandle, QuickJSWASMModule } from "quickjs-emscripten-core";
import type { Evaluation } from "../../core/ports/interpreter";
import { isRecord } from "../../core/util";
import { CPU_MS, MAX_PRINTED, type Step } from "./protocol";
import { allowRedeclaring } from "./redeclare";

const MEMORY_BYTES = 128 * 1024 * 1024;
const STACK_BYTES = 256 * 1024;
const MAX_CALLS = 200;
/** JS_EVAL_FLAG_ASYNC: top-level await, with the last expression's value as `{ value }`. */
const ASYNC = 1 << 7;

/**
 * Runs before each step, so that a step which overwrote `print` does not silence the next. Text crosses as JSON, since
 * a C string ends at a NUL. A result is a string, and has `then` and `catch` for code that takes it for a promise.
 */
const PRELUDE = `(serve, names) => {
  const encode = (text) => JSON.stringify(String(text).slice(0, ${MAX_PRINTED}));
  const host = (name, text) => { serve(name, encode(text)); };
  for (const name of ["then", "catch"])
    Object.defineProperty(String.prototype, name, { configurable: true, writable: true, value(...args) { return Promise.resolve(String(this))[name](...args); } });
  const plain = (_, each) => each instanceof Map ? Object.fromEntries(each) : each instanceof Set ? [...each] : typeof each === "bigint" ? String(each) : each;
  const show = (value) => {
    if (typeof value !== "object" || value === null || value instanceof Error || value instanceof RegExp) return String(value);
    try { return JSON.stringify(value, plain); } catch { return String(value); }
  };
  const print = (...values) => host("print", values.map(show).join(" "));
  Object.assign(globalThis, { print, console: { log: print, info: print, warn: print, error: print, debug: print } });
  globalThis.final_answer = (text = "") => host("final_answer", show(text));
  for (const name of JSON.parse(names)) globalThis[name] = (args = {}) => JSON.parse(serve(name, JSON.stringify(args) ?? "null"));
  return async ({ value }) => { const last = await value; return encode(last === undefined || typeof last === "function" ? "" : show(last)); };
}`;

export interface Outside {
  callTool(name: string, json: string): string;
  onPrint(text: string): void;
  isStopped(): boolean;
}

export class Sandbox {
  private readonly context: QuickJSContext;
  private readonly host: QuickJSHandle;
  private step = { evaluation: { printed: "" } as Evaluation, deadline: 0, calls: 0 };

  constructor(
    quickJs: QuickJSWASMModule,
    private readonly outside: Outside,
  ) {
    const runtime = quickJs.newRuntime({
      memoryLimitBytes: MEMORY_BYTES,
      maxStackSizeBytes: STACK_BYTES,
      interruptHandler: () => this.isOver(),
    });
    this.context = runtime.newContext();
    this.host = this.context.newFunction("host", (name, text) =>
      this.serve(this.context.getString(name), this.context.getString(text)),
    );
  }

  get evaluation(): Evaluation {
    return this.step.evaluation;
  }

  run({ source, functions }: Step): Evaluation {
    const { context } = this;
    const evaluation: Evaluation = { printed: "" };
    this.step = { evaluation, deadline: Date.now() + CPU_MS, calls: 0 };
    const handles: QuickJSHandle[] = [];
    const keep = (handle: QuickJSHandle): QuickJSHandle => handles[handles.push(handle) - 1] ?? handle;
    const settle = (result: ReturnType<QuickJSContext["evalCode"]>): QuickJSHandle => {
      if (result.error) throw new Thrown(context.dump(keep(result.error)));
      keep(result.value);
      context.runtime.executePendingJobs().dispose();
      const state = context.getPromiseState(result.value);
      if (state.type === "rejected") throw new Thrown(context.dump(keep(state.error)));
      if (state.type === "pending") throw new Thrown("It waits for a promise that never settles.");
      return state.notAPromise ? result.value : keep(state.value);
    };
    try {
      const prelude = settle(context.evalCode(PRELUDE, "prelude.js", 0));
      const show = settle(
        context.callFunction(prelude, context.undefined, this.host, keep(context.newString(JSON.stringify(functions)))),
      );
      const completion = settle(context.evalCode(allowRedeclaring(source), "step.js", ASYNC));
      evaluation.value = JSON.parse(
        context.getString(settle(context.callFunction(show, context.undefined, completion))),
      );
      // In an async function that nothing awaits, an interruption only rejects its promise.
      if (this.isOver()) throw new Thrown(undefined);
    } catch (error) {
      if (!(error instanceof Thrown)) throw error;
      evaluation.error ??= evaluation.finalAnswer === undefined ? this.explain(error.value, source) : undefined;
    }
    // Callbacks that are still queued would otherwise run, with its tools, in the next step.
    while (context.runtime.hasPendingJob()) context.runtime.executePendingJobs().dispose();
    for (const handle of handles) handle.dispose();
    return evaluation;
  }

  private isOver(): boolean {
    const { evaluation, deadline } = this.step;
    return (
      evaluation.finalAnswer !== undefined ||
      evaluation.error !== undefined ||
      Date.now() > deadline ||
      this.outside.isStopped()
    );
  }

  private serve(name: string, json: string): QuickJSHandle | undefined {
    const { step } = this;
    const { evaluation } = step;
    if (name === "final_answer" && !this.isOver()) evaluation.finalAnswer = JSON.parse(json);
    if (name !== "print" && name !== "final_answer" && ++step.calls > MAX_CALLS && !this.isOver())
      evaluation.error = `A block may make at most ${MAX_CALLS} tool calls.`;
    // The code may catch this, and still gets no further: nothing is served, and the interrupt handler ends it.
    if (this.isOver()) throw new Error("interrupted");
    if (name === "print") {
      if (evaluation.printed.length >= MAX_PRINTED) return undefined;
      const line = `${JSON.parse(json)}\n`;
      evaluation.printed += line;
      this.outside.onPrint(line);
      if (evaluation.printed.length >= MAX_PRINTED)
        evaluation.printed += "[Printing past 1,000,000 characters is dropped.]\n";
      return undefined;
    }
    const started = Date.now();
    const result = this.outside.callTool(name, json);
    step.deadline += Date.now() - started;
    return this.context.newString(JSON.stringify(result));
  }

  private explain(thrown: unknown, source: string): string {
    if (this.outside.isStopped()) return "The user stopped the code.";
    if (Date.now() > this.step.deadline) return `The code was stopped after ${CPU_MS / 1000} s of computing.`;
    if (thrown === null) return "The code threw null, or ran out of memory.";
    if (!isRecord(thrown) || !(thrown.message || thrown.stack))
      return (typeof thrown === "string" ? thrown : String(JSON.stringify(thrown))).slice(0, 1000);
    const line = Number(/step\.js:(\d+)/.exec(String(thrown.stack))?.[1]);
    const where = line ? ` (line ${line}: ${source.split("\n")[line - 1]?.trim().slice(0, 200)})` : "";
    const hint = /'(require|import|fetch|process)'|module/.test(String(thrown.message))
      ? " There are no modules here: use the listed functions."
      : "";
    return `${thrown.name ?? "Error"}: ${String(thrown.message).slice(0, 1000)}${where}${hint}`;
  }
}

/** What the model's code threw, as against a failure of the interpreter itself. */
class Thrown {
  constructor(readonly value: unknown) {}
}
