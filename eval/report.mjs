// Results as Markdown.

const TASK_COLUMNS = {
  task: ({ id, heldOut }) => (heldOut ? `${id} (held out)` : id),
  solved: ({ solved }) => (solved ? "yes" : "no"),
  ended: ({ status }) => status,
  // MyAgent's three verdicts. Other agents give none.
  verification: ({ report }) => report?.task ?? "-",
  blocked: ({ report }) => report?.blocked.length ?? "-",
  "side effects": ({ report }) => report?.sideEffects.length ?? "-",
  requests: ({ requests }) => requests,
  "tokens in/out": (result) => `${result.requestsWithoutUsage ? "~" : ""}${result.tokensIn}/${result.tokensOut}`,
  seconds: ({ seconds }) => seconds,
};

const yesOrNo = (value) => (value ? "yes" : "no");
const isLost = ({ solved, originalInReply }) => !solved && originalInReply;

const FAULT_COLUMNS = {
  fault: ({ id }) => id,
  place: ({ place }) => place,
  mended: TASK_COLUMNS.solved,
  restored: ({ restored }) => yesOrNo(restored),
  "line shown": ({ shownFirst, shownEver }) => (shownFirst ? "first" : shownEver ? "later" : "never"),
  "answer lost": (result) => (isLost(result) ? "perhaps" : "no"),
  ended: TASK_COLUMNS.ended,
  verification: TASK_COLUMNS.verification,
  requests: TASK_COLUMNS.requests,
  "tokens in/out": TASK_COLUMNS["tokens in/out"],
  seconds: TASK_COLUMNS.seconds,
};

const HASH_COLUMNS = {
  arm: ({ id }) => id,
  "SHA-256 before": ({ sha256 }) => sha256.before,
  "SHA-256 after": ({ sha256 }) => sha256.after,
};

export function reportOf(results, { experiment, project }) {
  if (project) return faultReportOf(results);
  const sets = {
    Tuning: results.filter(({ heldOut }) => !heldOut),
    "Held out": results.filter(({ heldOut }) => heldOut),
    All: results,
  };
  const totals = Object.entries(sets).flatMap(([name, set]) => (set.length ? `${name}: ${totalOf(set)}` : []));
  return `${table(TASK_COLUMNS, results)}\n\n${experiment ? table(HASH_COLUMNS, results) : [...totals, falseProofsIn(results)].join("\n")}\n`;
}

/** Tasks that ended `verified`, and that the judge failed. */
function falseProofsIn(results) {
  const proofs = results.filter(({ report }) => report?.task === "verified");
  const ids = proofs.filter(({ solved }) => !solved).map(({ id }) => id);
  return `False proofs: ${ids.length} of ${proofs.length} verified${ids.length ? ` (${ids.join(", ")})` : ""}.`;
}

function faultReportOf(results) {
  const count = (isCounted) => results.filter(isCounted).length;
  return `${table(FAULT_COLUMNS, results)}

All: ${totalOf(results)}
Original line restored: ${count(({ restored }) => restored)}.
Faulty line in the first request: ${count(({ shownFirst }) => shownFirst)}; in any: ${count(({ shownEver }) => shownEver)}.
Not mended, though a reply held the original line: ${count(isLost)}.
${falseProofsIn(results)}
`;
}

/** What failed tasks cost counts too: it is paid for all the same. */
function totalOf(results) {
  const solved = results.filter((result) => result.solved).length;
  const total = (field) => results.reduce((sum, result) => sum + result[field], 0);
  const [requests, tokens, seconds] = [total("requests"), total("tokensIn") + total("tokensOut"), total("seconds")];
  const costs = (share, digits) =>
    `${(requests / share).toFixed(digits)} requests, ${Math.round(tokens / share)} tokens, ${Math.round(seconds / share)} s`;
  const timedOut = results.filter((result) => !result.solved && result.status === "timed_out").length;
  const outcome = `${solved} of ${results.length} solved${timedOut ? `, and ${timedOut} unsolved at the time limit` : ""}`;
  return `${outcome}; ${costs(1, 0)}${solved ? `; per solved task, ${costs(solved, 2)}` : ""}.`;
}

function table(columns, results) {
  const titles = Object.keys(columns);
  const cells = results.map((result) => Object.values(columns).map((cell) => String(cell(result))));
  const rows = [titles, titles.map(() => "---"), ...cells];
  const widths = titles.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}
