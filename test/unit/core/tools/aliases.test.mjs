import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { resolveCall } from "../../../../src/core/tools/aliases/index";

const NAMES = "read_file list_files search_files write_file edit_file run_command apply_patch final_answer".split(" ");
const callOf = (name, args) => ({
  id: "c1",
  name,
  arguments: typeof args === "string" ? args : JSON.stringify(args, null, 1),
});
const resolve = (name, args) =>
  resolveCall(callOf(name, args), NAMES).map((call) => [call.name, JSON.parse(call.arguments)]);
const patchOf = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const path = "a.txt";
const EDIT = { path, old_string: "a", new_string: "b" };

test.each([
  ["Read", { file_path: path, offset: 2 }, "read_file", { path, offset: 2 }],
  ["Read", { path, file_path: "other", line_start: 9, offset: 2 }, "read_file", { path, offset: 2 }],
  ["ReadFile", { path, line_offset: 3, n_lines: 2 }, "read_file", { path, offset: 3, limit: 2 }],
  ["repo_browser.open_file", { path, line_start: "5", line_end: "9" }, "read_file", { path, offset: "5", limit: 5 }],
  ["functions.read_file<|channel|>commentary", { filePath: path, endLine: 4 }, "read_file", { path, limit: 4 }],
  ["str_replace_editor", { command: "view", path, view_range: [2, -1] }, "read_file", { path, offset: 2 }],
  ["str_replace_editor", { command: "create", path, file_text: "" }, "write_file", { path, content: "" }],
  ["str_replace_editor", { command: "str_replace", path, old_str: "a", new_str: "b" }, "edit_file", EDIT],
  ["repo_browser.print_tree", { path: "", depth: 2 }, "list_files", { recursive: true, max_depth: 2 }],
  ["Glob", { pattern: "src/**/*.ts" }, "list_files", { path: "src", recursive: true, max_depth: 12 }],
  ["grep", { pattern: "a|b", include: "*.js" }, "search_files", { pattern: "a|b", regex: true, file_pattern: "*.js" }],
  ["grep_search", { query: "a(", isRegexp: false }, "search_files", { pattern: "a(", regex: false }],
  [
    "Grep",
    { pattern: "a\\d[b-c]", "-i": true },
    "search_files",
    { pattern: "a\\d[b-c]", regex: true, ignore_case: true },
  ],
  ["search_files", { path: ".", regex: "a+" }, "search_files", { path: ".", pattern: "a+", regex: true }],
  [
    "edit",
    { filePath: path, oldString: "a", newString: "b", replaceAll: true },
    "edit_file",
    { ...EDIT, replace_all: true },
  ],
  ["StrReplaceFile", { path, edit: { old: "a", new: "b" } }, "edit_file", EDIT],
  ["replace_in_file", { path, diff: "------- SEARCH\na\n=======\nb\n+++++++ REPLACE" }, "edit_file", EDIT],
  ["Bash", { command: "ls", timeout: 120000, description: "List" }, "run_command", { command: "ls", timeout: 120 }],
  ["Shell", { command: "ls", timeout: 30 }, "run_command", { command: "ls", timeout: 30 }],
  ["container.exec", { cmd: ["bash", "-lc", "ls | wc"] }, "run_command", { command: "ls | wc" }],
  [
    "shell",
    { command: ["ls", "a b"], workdir: "d", timeout_ms: 500 },
    "run_command",
    { command: "ls 'a b'", cwd: "d", timeout: 0.5 },
  ],
  ["attempt_completion", { result: "Done." }, "final_answer", { text: "Done." }],
  [
    "WriteFile",
    { path, content: "x\n", mode: "append" },
    "apply_patch",
    { patch: patchOf("*** Update File: a.txt", "@@", "+x") },
  ],
])("%s %j is %s", (name, args, tool, expected) => expect(resolve(name, args)).toEqual([[tool, expected]]));

test.each([
  ["read_file", { path, limit: null, note: "kept" }],
  ["search_files", { pattern: "a" }],
  ["search_files", { pattern: "a", path: "" }],
  ["run_command", { command: "[ -f a ]", timeout: 2000 }],
  ["list_files", ""],
  ["apply_patch", { patch: patchOf("*** Delete File: a") }],
  ["Write", '{"file_path":"a","content":"cut o'],
  ["fly", { file_path: path }],
  ["constructor", {}],
  ["search_and_replace", { path, search: "a.", replace: "b", use_regex: true }],
  ["str_replace_editor", { command: "undo_edit", path }],
  ["replace_in_file", { path, diff: "<<<<<<< SEARCH\na\n=======\nb" }],
])("%s %j comes back as it is", (name, args) => {
  expect(resolveCall(callOf(name, args), NAMES)).toEqual([callOf(name, args)]);
});

test("a real tool wins over an alias, and an alias needs its tool", () => {
  const call = callOf("grep", { query: "a", file_path: "b" });
  expect(resolveCall(call, [...NAMES, "grep"])).toEqual([call]);
  expect(resolveCall(call, ["read_file"])).toEqual([call]);
});

test("our own tool does not run without an argument that would change what it does", () => {
  expect(resolve("edit_file", { ...EDIT, dry_run: true })[0][0]).toBe("edit_file_with_dry_run");
  const [call] = resolveCall(callOf("write_file", { path, content: "x", append: true }), ["write_file"]);
  expect(call.name).toBe("write_file_with_append");
});

test("several edits stay one call, with the provider's data", () => {
  const edits = [EDIT, { old_string: "c", new_string: "" }];
  const calls = resolveCall({ ...callOf("MultiEdit", { file_path: path, edits }), extra: "signed" }, NAMES);
  expect(calls.map(({ id, name, extra }) => [id, name, extra])).toEqual([["c1", "edit_file", "signed"]]);
  expect(JSON.parse(calls[0].arguments)).toEqual({ edits: edits.map((edit) => ({ path, ...edit })) });
});

test.skipIf(process.platform === "win32")("each word of an argv list reaches the program as it is", () => {
  const words = ["a b", "it's", "$HOME", "`echo x`", "; echo y", "*", "", "~", "a\nb", '"', "\\", "’"];
  const [[, { command }]] = resolve("shell", { command: ["printf", "%s|", ...words] });
  expect(execFileSync("sh", ["-c", command], { encoding: "utf8" })).toBe(`${words.join("|")}|`);
});

const FILES = [["*** Add File: a", "+x"], ["*** Delete File: b"]];
const PATCH = patchOf(...FILES.flat());

test.each([
  ["apply_patch", { patch: PATCH }],
  ["repo_browser.apply_patch", { input: PATCH }],
  ["apply_patch", PATCH],
  ["apply_patch", JSON.stringify(PATCH)],
  ["shell", { command: ["apply_patch", PATCH] }],
  ["container.exec", { cmd: ["bash", "-lc", `apply_patch <<'PATCH'\n${PATCH}\nPATCH`] }],
  ["run_command", { command: `apply_patch << EOF\n${PATCH}\nEOF\n` }],
])("a patch is one call: %s %j", (name, args) => {
  expect(resolve(name, args)).toEqual([["apply_patch", { patch: PATCH }]]);
});

test("a patch's paths start from the command's folder", () => {
  const command = `cd b && apply_patch <<EOF\n${patchOf("*** Delete File: c")}\nEOF`;
  expect(resolve("bash", { command, workdir: "a" })).toEqual([
    ["apply_patch", { patch: patchOf("*** Delete File: a/b/c") }],
  ]);
});

test("a patch without its end stays one call", () => {
  const patch = PATCH.replace("\n*** End Patch", "");
  expect(resolve("apply_patch", patch)).toEqual([["apply_patch", { patch }]]);
});
