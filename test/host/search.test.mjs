import assert from "node:assert/strict";
import { SEARCH_CASES, SEARCHED_FILES } from "../fixtures/searches.mjs";
import { test } from "../rig/host.mjs";

const placesIn = (result) => (result.match(/^.+?:\d+(?=: )/gm) ?? []).sort();

test("VS Code's ripgrep finds what it should", async ({ files, useTool }) => {
  files.write(SEARCHED_FILES);
  for (const [name, query, expected] of SEARCH_CASES) {
    const result = await useTool("search_files", query);
    assert.doesNotMatch(result, /^ERROR/, name);
    assert.deepEqual(placesIn(result), expected, `${name}: ${result}`);
  }
});

test("a bad regex gets ripgrep's own words", async ({ useTool }) => {
  const result = await useTool("search_files", { pattern: "(", regex: true });
  assert.match(result, /^ERROR: The pattern is not valid.*unclosed group/s);
});

test("Shift_JIS text is found", async ({ files, useTool }) => {
  const line = Buffer.from("82b182ea82cd93fa967b8cea82cc8365834c8358836782c582b781420a", "hex");
  const name = files.fresh(Buffer.concat(Array(5).fill(line)));
  assert.ok((await useTool("search_files", { pattern: "日本語" })).includes(`${name}:5: これは日本語のテキストです。`));
});

test("unsaved typing is searched, in place of the disk", async ({ vscode, files, show, useTool }) => {
  const name = files.fresh("needle on disk\n");
  await show(name);
  await vscode.window.activeTextEditor.edit((edit) => edit.replace(new vscode.Range(0, 0, 1, 0), "\nneedle typed\n"));
  assert.equal(await useTool("search_files", { pattern: "needle" }), `${name}:2: needle typed`);
});
