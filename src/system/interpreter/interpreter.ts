import path from "node:path";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import type { Evaluation, Interpreter } from "../../core/ports/interpreter";
import { messageOf } from "../../core/util";
import { ANSWERED, CPU_MS, type FromWorker, MAX_PRINTED, PRINTED_BYTES, STOPPED, type WorkerData } from "./protocol";

/** For code that is stuck where the interpreter's own interrupt does not reach. */
const GRACE_MS = 2000;

/** One chat's interpreter. Its worker starts on first use, and its variables last until `dispose`. */
export class WorkerInterpreter implements Interpreter {
  private session?: { worker: Worker; flags: Int32Array; printed: SharedArrayBuffer; answers: MessagePort };

  /** `dist` holds the worker's bundle and QuickJS. */
  constructor(private readonly dist: string) {}

  get hasVariables(): boolean {
    return this.session !== undefined;
  }

  async run(...[source, functions, callTool, signal]: Parameters<Interpreter["run"]>): Promise<Evaluation> {
    const { worker, flags, printed, answers } = this.session ?? this.start();
    let resolve: (evaluation: Evaluation) => void;
    const promise = new Promise<Evaluation>((settle) => {
      resolve = settle;
    });
    let timer: NodeJS.Timeout | undefined;
    let calling: Promise<void> | undefined;
    const kill = (error: string): void => {
      this.end(worker);
      resolve({ printed: Buffer.from(printed).toString("utf16le", 0, Atomics.load(flags, PRINTED_BYTES)), error });
    };
    const watch = (): void => {
      clearTimeout(timer);
      if (signal.aborted) timer = setTimeout(kill, GRACE_MS, "The user stopped the code.");
      else timer = setTimeout(kill, CPU_MS + GRACE_MS, `The code was stopped after ${CPU_MS / 1000} s of computing.`);
    };
    const stop = (): void => {
      Atomics.store(flags, STOPPED, 1);
      watch();
    };
    const answer = async (name: string, json: string): Promise<void> => {
      clearTimeout(timer);
      answers.postMessage(await callTool(name, json).catch((error) => `ERROR: ${messageOf(error)}`));
      Atomics.store(flags, ANSWERED, 1);
      Atomics.notify(flags, ANSWERED);
      watch();
    };
    const onMessage = (message: FromWorker): void => {
      if (message.type === "call") calling = answer(message.name, message.json);
      else {
        if (message.isBroken) this.end(worker);
        resolve(message.evaluation);
      }
    };
    const onError = (error: Error): void => kill(`The interpreter failed: ${error.message}`);
    const onExit = (): void => kill("The interpreter was closed.");

    Atomics.store(flags, STOPPED, Number(signal.aborted));
    Atomics.store(flags, PRINTED_BYTES, 0);
    signal.addEventListener("abort", stop);
    worker.on("message", onMessage).on("error", onError).on("exit", onExit).postMessage({ source, functions });
    watch();
    const evaluation = await promise;
    // A call that is under way still gets its result before the block does.
    await calling;
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
    worker.off("message", onMessage).off("error", onError).off("exit", onExit);
    return evaluation;
  }

  dispose(): void {
    if (this.session) this.end(this.session.worker);
  }

  /** A worker's last events may come after its successor has started. */
  private end(worker: Worker): void {
    void worker.terminate();
    if (this.session?.worker === worker) this.session = undefined;
  }

  private start(): NonNullable<WorkerInterpreter["session"]> {
    const { port1, port2 } = new MessageChannel();
    const flags = new Int32Array(new SharedArrayBuffer(12));
    const printed = new SharedArrayBuffer(2 * MAX_PRINTED);
    const workerData: WorkerData = { flags, printed, answers: port2, wasmFile: path.join(this.dist, "quickjs.wasm") };
    const worker = new Worker(path.join(this.dist, "code-worker.js"), { workerData, transferList: [port2], env: {} });
    worker.on("error", () => this.end(worker));
    this.session = { worker, flags, printed, answers: port1 };
    return this.session;
  }
}
