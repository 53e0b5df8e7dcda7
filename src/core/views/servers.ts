export interface ServerState {
  name: string;
  state: "starting" | "ready" | "failed";
  problem?: string;
  tools: number;
  /** What its tools add to every request, estimated. */
  tokens: number;
}
