/** How Always Skip answers are stored. No tool's name holds a colon, so these share one list with the tools. */
import type { Skip } from "../ports/user";

const PATH = "path:";
const OUTSIDE_SANDBOX = "sandbox:outside";

export function skipKey(skip: Skip): string {
  return skip.kind === "tool" ? skip.name : skip.kind === "path" ? PATH + skip.path : OUTSIDE_SANDBOX;
}

export function skipOf(key: string): Skip {
  if (key === OUTSIDE_SANDBOX) return { kind: "outsideSandbox" };
  return key.startsWith(PATH) ? { kind: "path", path: key.slice(PATH.length) } : { kind: "tool", name: key };
}
