import { useLayoutEffect } from "preact/hooks";
import type { HostMessage, VIEW_COMMANDS, ViewMessage } from "../core/views/protocol";

/** What survives the view being hidden or reloaded. */
interface Kept {
  draft?: string;
}

declare function acquireVsCodeApi(): {
  postMessage(message: ViewMessage): void;
  getState(): Kept | undefined;
  setState(state: Kept): void;
};

export const host = acquireVsCodeApi();

export function run(name: (typeof VIEW_COMMANDS)[number], ...args: (string | number)[]): void {
  host.postMessage({ type: "command", name, args });
}

export function useHostMessage(listener: (message: HostMessage) => void, inputs: unknown[] = []): void {
  // Not useEffect, which waits for a paint: the next message may come sooner.
  useLayoutEffect(() => {
    const receive = ({ data }: MessageEvent<HostMessage>): void => listener(data);
    addEventListener("message", receive);
    return () => removeEventListener("message", receive);
  }, inputs);
}
