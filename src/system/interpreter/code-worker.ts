/** The worker's entry. Tool calls block it, so the model's code may use them with or without `await`. */
import fs from "node:fs";
import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant } from "quickjs-emscripten-core";
import { messageOf } from "../../core/util";
import { ANSWERED, type FromWorker, PRINTED_BYTES, STOPPED, type Step, type WorkerData } from "./protocol";
import { Sandbox } from "./sandbox";

const { flags, printed, answers, wasmFile }: WorkerData = workerData;
const post = (message: FromWorker): void => parentPort?.postMessage(message);

function callTool(name: string, json: string): string {
  Atomics.store(flags, ANSWERED, 0);
  post({ type: "call", name, json });
  Atomics.wait(flags, ANSWERED, 0);
  return receiveMessageOnPort(answers)?.message;
}

function onPrint(text: string): void {
  Atomics.add(flags, PRINTED_BYTES, Buffer.from(printed).write(text, Atomics.load(flags, PRINTED_BYTES), "utf16le"));
}

// QuickJS's own accounting misses some allocations, so the module's memory has a ceiling too: 4,096 pages are 256 MB.
const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: 4096 });
const wasmBinary = new Uint8Array(fs.readFileSync(wasmFile)).buffer;
const loading = newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmBinary, wasmMemory })).then(
  (quickJs) => new Sandbox(quickJs, { callTool, onPrint, isStopped: () => Atomics.load(flags, STOPPED) === 1 }),
);

parentPort?.on("message", async (step: Step) => {
  const sandbox = await loading;
  try {
    const evaluation = sandbox.run(step);
    post({ type: "done", evaluation, isBroken: /out of memory/.test(evaluation.error ?? "") });
  } catch (error) {
    post({
      type: "done",
      evaluation: { printed: sandbox.evaluation.printed, error: messageOf(error) },
      isBroken: true,
    });
  }
});
