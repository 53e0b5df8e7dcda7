import type { CommandState } from "../ports/shell";

/** The exit code, or why there is none. */
export function describeState(state: CommandState, id?: string): string {
  switch (state.is) {
    case "exited":
      return `Exit code: ${state.code}`;
    case "killed":
      return `No exit code: killed by ${state.signal}.`;
    case "timedOut":
      return "No exit code: the command timed out and was ended. Raise timeout, or use background for a server.";
    case "stopped":
      return "No exit code: the command was stopped.";
    case "watching":
      return "No exit code: it stayed to watch for changes, so it was ended.";
    case "running":
      return `No exit code yet: running in the background. read_output id="${id}" shows its output, or stops it with stop=true.`;
  }
}
