// Whether the time to read a runaway reply grows only with its length.
import { buildSync } from "esbuild";
import { projectRoot } from "../scripts/lib/paths.mjs";
import { UNFINISHED_CALLS } from "../test/rig/unfinished-calls.mjs";
import { tenfold, timed } from "./rig.mjs";

/** Each reply is a start, and a piece that is repeated. */
const REPLIES = [
  ...UNFINISHED_CALLS.map((piece) => ["x", piece]),
  ["x", '<tool_call>{"name":"read_file","a":\\"</tool_call>'],
  ["x", "<function=read_file></function>"],
  ["", "```py\nx = 1\na.py\n"],
  ['```py\nprompt = """\n', "x\na.py\n```py\n"],
  ["```md\n", "As here:\n```\nx\n```\n"],
];

/** A ratio to a shorter time is mostly noise. */
const SHORTEST_MS = 20;

/** The reader is called by itself, since the loop would end such a reply as a repetition. */
async function loadReader() {
  const { outputFiles } = buildSync({
    entryPoints: [`${projectRoot}/src/model/text-calls.ts`],
    bundle: true,
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

export async function runaway() {
  const { recoverFromText } = await loadReader();
  let steepest = { value: 0 };
  for (const [start, piece] of REPLIES) {
    const costs = [];
    for (const length of [100_000, 1_000_000]) {
      const text = `${start}${piece.repeat(length / piece.length)}\n</think>`;
      costs.push(await timed(() => recoverFromText({ text, reasoning: "", calls: [] }, ["read_file"])));
    }
    const [small, large] = costs;
    const figure = tenfold("Reading a runaway reply of 1 MB, against 100 kB", [Math.max(small, SHORTEST_MS), large]);
    if (figure.value > steepest.value)
      steepest = { ...figure, detail: `${figure.detail}, for ${JSON.stringify(piece)}` };
  }
  return [steepest];
}
