// A turn's overhead, beside the least that any agent in the same extension host would have to do.
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../test/rig/scripted-model.mjs";
import { markOf, median } from "./rig.mjs";

const [ROUNDS, TURNS] = [5, 20];

/** Runs in the host: no log, rules, snapshots or view. */
async function bareAgent(vscode, baseUrl, root) {
  const { execFile } = process.getBuiltinModule("node:child_process");
  const printed = (program, args) =>
    new Promise((resolve) => execFile(program, args, { cwd: root }, (_, text) => resolve(text)));
  const act = async (name, args) => {
    // Bash would read ~/.bashrc, since Node gives it a socket for its input.
    if (name === "run_command") return printed("bash", ["--norc", "-c", args.command]);
    if (name === "search_files")
      return printed(`${vscode.env.appRoot}/node_modules/@vscode/ripgrep/bin/rg`, ["-nF", args.pattern, "."]);
    const uri = vscode.Uri.file(`${root}/${args.path}`);
    if (name === "read_file") return new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
    const document = await vscode.workspace.openTextDocument(uri);
    const at = document.getText().indexOf(args.old_string);
    const change = new vscode.WorkspaceEdit();
    change.replace(
      uri,
      new vscode.Range(document.positionAt(at), document.positionAt(at + args.old_string.length)),
      args.new_string,
    );
    return String((await vscode.workspace.applyEdit(change)) && (await document.save()));
  };

  for (const messages = [{ role: "user", content: "Do the work." }]; ; ) {
    const response = await fetch(`${baseUrl}/chat/completions`, { method: "POST", body: JSON.stringify({ messages }) });
    const chunks = (await response.text()).match(/\{.*/g).map((json) => JSON.parse(json));
    const [opening, ...pieces] = chunks.flatMap(({ choices }) => choices[0]?.delta.tool_calls ?? []);
    if (!opening) return;
    opening.function.arguments = pieces.map((piece) => piece.function.arguments).join("");
    const content = await act(opening.function.name, JSON.parse(opening.function.arguments));
    messages.push({ role: "assistant", tool_calls: [opening] }, { role: "tool", tool_call_id: opening.id, content });
  }
}

/** Rounds alternate, so that a busy moment falls on both sides. */
const overheadOf = (name, target, replyFor) => async (rig) => {
  const turn = async (loop) =>
    median(
      await rig.gaps(
        Array.from({ length: TURNS }, () => replyFor(rig.freshFile())),
        loop,
      ),
    );
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const bare = await turn(() => rig.editor.inHost(bareAgent, rig.model.url, rig.folder));
    await rig.editor.command("myagent.newChat");
    rounds.push({ bare, ours: await turn(rig.task) });
  }
  const [ours, bare] = ["ours", "bare"].map((side) => median(rounds.map((round) => round[side])).toFixed(1));
  const value = median(rounds.map((round) => round.ours / round.bare));
  return [
    { name: `${name}, against the bare loop`, value, unit: "x", target, detail: `${ours} ms a turn, against ${bare}` },
  ];
};

export const read = overheadOf("A read", 1.5, (path) => call("read_file", { path }));
export const search = overheadOf("A search", undefined, (path) => call("search_files", { pattern: markOf(path) }));
export const edit = overheadOf("An edit", 2, (path) =>
  call("edit_file", { path, old_string: "old", new_string: "new" }),
);
export const command = overheadOf("A command", 2, (path) => call("run_command", { command: `echo ${path}` }));

/** A local model takes far longer than this over its first reply. */
const THINKING_MS = 8000;

/** An edit's result holds its new errors, so the first one in a window needs TypeScript's server to have started. */
export async function firstEdit(rig) {
  const gapAfter = async (thinkingMs) => {
    await rig.clear();
    rig.write("cart.js", 'export const state = "old";\n');
    await rig.restart();
    const reply = () => sleep(thinkingMs, call("edit_file", { path: "cart.js", old_string: "old", new_string: "new" }));
    const [gap] = await rig.gaps([reply], () => rig.task("Change the state in cart.js."));
    return gap;
  };
  const [cold, warm] = [await gapAfter(0), await gapAfter(THINKING_MS)];
  const detail = `after ${THINKING_MS / 1000} s of thinking; ${Math.round(cold)} ms after none`;
  return [{ name: "The first edit of a .js file in a new window", value: warm, unit: " ms", target: 1000, detail }];
}
