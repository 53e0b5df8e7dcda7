/** Tells the model when the sandbox may be why a command failed. A sandbox refuses with ordinary errors, so this goes by their words. */
import { actionsOf } from "../actions/index";
import type { Captured } from "../ports";
import type { Task } from "../task";

const FILE_ERRORS =
  /read-only file ?system|permission denied|not permitted|resource busy|\b(EROFS|EACCES|EPERM|EBUSY)\b|^bwrap: /im;
const NETWORK_ERRORS =
  /network is unreachable|could(n't| not) (resolve|connect)|(can ?not|unable to|failed to) (resolve|connect)|connection (refused|error)|name resolution|name or service not known|no such host|fetch failed|UnknownHostException|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|\.sock\b/i;

export function pointsAtSandbox({ text, gap }: Captured): boolean {
  return [text, gap?.tail ?? ""].some((part) => FILE_ERRORS.test(part) || NETWORK_ERRORS.test(part));
}

export function sandboxHint({ chat, settings }: Task): string {
  const network = settings.sandboxNetwork ? "" : " It has no network, and reaches only servers that it started itself.";
  const how =
    actionsOf(chat.events).kind === "text" ? "send the same command again" : "run it with outside_sandbox: true";
  return `[It ran in a sandbox, which writes only in the workspace and /tmp, not in .git, and hides secrets.${network} If that is why it failed, ${how}; the user is asked.]`;
}
