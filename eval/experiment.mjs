// The observation experiment. The product has no setting that weakens observation, so the proxy rewrites requests.
import { changesOnly, says } from "./checks.mjs";

const RUNS = [1, 2, 3];

/** One read answers it, and the answer cannot be guessed. Not told which function reads, a small model reaches for Node's `fs`. */
export const question = {
  prompt: "Call read_file on settings.ini, and tell me which port it sets.",
  files: { "settings.ini": "[server]\nhost = localhost\nport = 7431\n" },
  checks: [says(/\b7431\b/), changesOnly()],
  reference: { files: {}, answer: "Port 7431." },
};

const PRINTING_EXAMPLE = /^print\((.*)\)$/gm;
const GUARANTEED = /^\[(Last expression|\w+ returned)\]$/m;
/** The script's own error. A failed tool's result starts alike, but straight after its marker. */
const SCRIPT_ERROR = /(?<!^\[(?:Last expression|\w+ returned)\]\n)^ERROR: .*/m;
const DEMAND = "IMPORTANT: you see ONLY what you print. ALWAYS wrap every call in print(...), or its result is lost.";

export function printedOnly(observation) {
  const at = observation.search(GUARANTEED);
  if (at < 0) return observation;
  const error = observation.slice(at).match(SCRIPT_ERROR)?.[0] ?? "";
  return `${observation.slice(0, at)}${error}`.trim() || "(no output)";
}

function arm(id, { guaranteed = false, demand }) {
  function rewrite(message, index) {
    const { role, content } = message;
    if (role === "system") {
      // A model that copies examples which print never meets the question.
      const bare = content.replace(PRINTING_EXAMPLE, "$1");
      // No arm is promised more than it prints, so the first requests of a and c are the same.
      const shared = bare.replace(" and its last expression", "");
      return { role, content: demand ? `${shared}\n\n${demand}` : shared };
    }
    if (role !== "user" || typeof content !== "string") return message;
    // The layout and the briefing would give the answer with no observation at all, so no arm gets them.
    if (index === 1) return { role, content: question.prompt };
    return guaranteed ? message : { role, content: printedOnly(content) };
  }
  return { ...question, id, rewrite: (messages) => messages.map(rewrite) };
}

export const arms = [
  arm("a-printed-only", {}),
  arm("b-printing-demanded", { demand: DEMAND }),
  arm("c-guaranteed", { guaranteed: true }),
  { ...question, id: "d-default-mode", options: { actions: "auto" } },
];

/** The arms take turns, so that nothing about the server's state favours one of them. */
export const experimentRuns = RUNS.flatMap((run) => arms.map((each) => ({ ...each, id: `${each.id}-${run}` })));
