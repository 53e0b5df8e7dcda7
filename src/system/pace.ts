import { setImmediate as yieldToEventLoop } from "node:timers/promises";

const SLICE_MS = 10;

/** Lets a long loop of blocking calls share its thread, so that Stop is heard. */
export class Pace {
  private sliceStart = performance.now();

  constructor(private readonly signal?: AbortSignal) {}

  get isRestDue(): boolean {
    return performance.now() - this.sliceStart > SLICE_MS;
  }

  /** Throws once the signal has aborted. */
  async rest(): Promise<void> {
    await yieldToEventLoop();
    this.signal?.throwIfAborted();
    this.sliceStart = performance.now();
  }
}
