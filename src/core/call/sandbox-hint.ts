/** What the model is told of the sandbox. */

import type { Captured } from "../ports/shell";
import { protocolOf } from "../protocols/index";
import type { CallContext } from "./context";

const FILE_ERRORS =
  /read-only file ?system|permission denied|not permitted|resource busy|\b(EROFS|EACCES|EPERM|EBUSY)\b|^bwrap: /im;
const NETWORK_ERRORS =
  /network is unreachable|could(n't| not) (resolve|connect)|(can ?not|unable to|failed to) (resolve|connect)|connection (refused|error)|name resolution|name or service not known|no such host|fetch failed|UnknownHostException|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|\.sock\b/i;

/** A sandbox refuses with ordinary errors, so this goes by their words. */
export function pointsAtSandbox({ text, gap }: Captured): boolean {
  return [text, gap?.tail ?? ""].some((part) => FILE_ERRORS.test(part) || NETWORK_ERRORS.test(part));
}

function limitsOf({ settings }: Pick<CallContext, "settings">): string {
  const files = "It writes only in the workspace and /tmp, not in .git, and hides secrets: a .env file reads as blank.";
  return settings.sandboxNetwork
    ? files
    : `${files} It has no network, and a server can be reached only by the same command that starts it.`;
}

export function sandboxNote(task: CallContext): string {
  return `Commands run in a sandbox. ${limitsOf(task)}`;
}

export function sandboxHint(task: CallContext): string {
  const how =
    protocolOf(task.chat.events).kind === "text" ? "send the same command again" : "run it with outside_sandbox: true";
  return `[It ran in a sandbox. ${limitsOf(task)} If that is why it failed, ${how}; the user is asked.]`;
}
