/** Some servers drop what does not fit their window, and answer as if they had read it. Only their count of tokens shows that. */
import { usable } from "../context/tokens";
import { t } from "../l10n";
import type { RequestEvent, Usage } from "../log/events";
import { currentTask, ofType } from "../log/queries";
import { unlessAborted } from "../util";
import type { AskContext } from "./context";
import type { Window } from "./window";

/** Below this, our estimate is too rough to judge by. */
const MIN_ESTIMATE = 2000;
const LEAST_WINDOW = 2048;
/** The share of our estimate under which a count is worth a look, and under which it is proof by itself. */
const SHARES = { suspect: 0.8, atPowerOfTwo: 0.6, proof: 0.35 };

/** A request that was cut to fit ends at the window, which is nearly always such a number. */
function powerOfTwoAt(count: number): number | undefined {
  const nearest = 2 ** Math.round(Math.log2(count));
  return nearest >= LEAST_WINDOW && Math.abs(count - nearest) <= 1 ? nearest : undefined;
}

/** The real window, if the request has proved too large for it. Its reply is then worth nothing. */
export async function smallerWindow(
  { model, signal }: AskContext,
  { estimate, window }: RequestEvent,
  usage?: Usage,
): Promise<number | undefined> {
  if (!usage?.prompt || estimate < MIN_ESTIMATE || usage.prompt > estimate * SHARES.suspect) return undefined;
  const known = await unlessAborted(model.traits(), signal);
  if (!known?.cutsSilently) return undefined;
  model.forgetWindow?.();
  const stated = (await unlessAborted(model.traits(), signal))?.window;
  const counted = usage.prompt <= estimate * SHARES.atPowerOfTwo ? powerOfTwoAt(usage.prompt) : undefined;
  const real = Math.min(...[known.window, stated, counted].map((size) => size ?? Number.POSITIVE_INFINITY));
  if (Number.isFinite(real)) model.learn({ window: real });
  return real < window && usable(real) < estimate ? real : undefined;
}

/** For a server that cannot be asked for its window. */
export function warnOfDroppedContext(
  { chat }: AskContext,
  { advice }: Window,
  { estimate }: RequestEvent,
  usage?: Usage,
): void {
  if (!usage?.prompt || estimate < MIN_ESTIMATE) return;
  if (usage.prompt > estimate * (powerOfTwoAt(usage.prompt) ? SHARES.atPowerOfTwo : SHARES.proof)) return;
  if (ofType(currentTask(chat.events), "notice").some(({ code }) => code === "promptCut")) return;
  const text = t(
    "The server counted {0} tokens in a request of about {1}, so it probably dropped the rest.",
    usage.prompt,
    estimate,
  );
  chat.add({ type: "notice", level: "warning", code: "promptCut", text: `${text} ${advice ?? ""}`.trim() });
}
