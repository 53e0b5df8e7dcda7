import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { hooksIn } from "../../../../src/core/call/hooks/config";
import { argvOf } from "../../../../src/system/shell/hook-runner";
import { canConfine } from "../../../rig/sandbox.mjs";
import { call } from "../../../rig/scripted-model.mjs";
import { message, openHost, revertLast } from "../../agent-rig.mjs";
import { scratch } from "../../scratch.mjs";
import { calls, world } from "../../world.mjs";

const on = (point, command, matcher, more) => ({
  [point]: [{ matcher, hooks: [{ type: "command", command, ...more }] }],
});
const prints = (json) => `echo '${JSON.stringify(json)}'`;
const decides = (permissionDecision) =>
  prints({ hookSpecificOutput: { permissionDecision, permissionDecisionReason: "WHY" } });
const touch = { command: "touch made" };

async function start(hooks, { answers = [], files = {}, ...settings } = {}) {
  const questions = [];
  const ask = async (question) => questions.push(question) && (answers.shift() ?? "cancel");
  return { ...(await openHost({ files: scratch(files), settings: { hooks, ...settings }, ask })), questions };
}

describe("PreToolUse", () => {
  test.each([
    "echo WHY >&2; exit 2",
    decides("deny"),
    prints({ decision: "block", reason: "WHY" }),
    `${decides("deny")}; exit 1`,
    `${decides("deny")}; echo logged`,
    `echo '{"level":"info"}'; printf '{\\n  "decision": "block",\\n  "reason": "WHY"\\n}\\n'`,
    `echo checking; ${decides("Deny")}`,
    `printf '\uFEFF'; ${decides("deny")}`,
    prints({ hookSpecificOutput: { permissionDecision: "allow" }, decision: "block", reason: "WHY" }),
  ])("%s refuses", async (command) => {
    const h = await start(on("PreToolUse", command, "Bash"));
    expect(await h.use("run_command", touch)).toBe("PERMISSION_DENIED: Not done: a hook refused it. WHY");
    expect([h.files.exists("made"), h.ofType("hook")[0].outcome]).toEqual([false, "blocked"]);
  });

  test("can ask where the rules would not, and cannot allow where they would ask", async () => {
    const asking = await start(on("PreToolUse", decides("ask")));
    const allowing = await start(on("PreToolUse", decides("allow")), { permissions: {} });
    for (const { use } of [asking, allowing]) expect(await use("run_command", touch)).toMatch(/the user declined/);
    expect(asking.questions[0]).toMatchObject({ cautions: [{ is: "hook", reason: "WHY" }], grant: undefined });
  });

  test("asks about edits that were accepted together, too", async () => {
    const edits = ["a", "b"].map((path) => ["edit_file", { path, old_string: "one", new_string: "1" }]);
    const all = hooksIn(on("PreToolUse", "ask"), "linux", "hooks", () => {});
    const w = world({
      files: { a: "one\n", b: "one\n" },
      settings: { editApproval: "inline", permissions: {} },
      review: (file) => file.openIds.forEach((id) => void file.accept(id)),
      hooks: {
        all,
        absolute: ({ path }) => path,
        run: async () => ({ exitCode: 0, stdout: '{"decision":"ask"}', stderr: "" }),
      },
      script: [calls(...edits)],
    });
    await w.run();
    expect([w.reviews, w.questions[0].cautions[0].is, w.files.a]).toEqual([[["a", "b"]], "hook", "one\n"]);
  });

  test("sees a command that the user has rewritten", async () => {
    const hooks = on("PreToolUse", "! grep -q deploy || exit 2");
    const h = await start(hooks, { permissions: {}, answers: [{ command: "touch deploy" }] });
    expect(await h.use("run_command", touch)).toMatch(/a hook refused it/);
  });

  test("is given each file of a change, in the terms of its matcher", async () => {
    const h = await start(on("PreToolUse", "cat", "Edit|Write"), { files: { a: "one", b: "two" } });
    const edits = [
      { path: "a", old_string: "one", new_string: "1" },
      { path: "b", old_string: "two", new_string: "2" },
    ];
    await h.run(call("edit_file", { edits }), call("delete_file", { path: "a" }), call("run_command", touch));
    expect(h.ofType("hook").map(({ output }) => JSON.parse(output))).toMatchObject(
      ["a", "b", "a"].map((name) => ({
        hook_event_name: "PreToolUse",
        tool_name: "Edit",
        cwd: h.files.root,
        tool_input: { file_path: h.files.path(name) },
      })),
    );
  });

  test("that guards reads keeps a file out of the briefing too", async () => {
    const h = await start(on("PreToolUse", "! grep -q private || exit 2", "Read"), {
      files: { "private.txt": "HIDDEN", "open.txt": "SHOWN" },
    });
    await h.agent.send(message("Compare private.txt with open.txt"));
    expect(h.sent().match(/HIDDEN|SHOWN/g)).toEqual(["SHOWN"]);
  });

  test.each([
    [`echo '{"decision": "block",}'`, /not valid JSON/],
    ["sleep 600", /timed out after 0.2 s/],
    ["no-such-program", /Exit code 127\n.*no-such-program/],
  ])("%s is recorded as a failure, and decides nothing", async (command, output) => {
    const h = await start(on("PreToolUse", command, "", { timeout: command.startsWith("sleep") ? 0.2 : 60 }));
    await h.use("run_command", touch);
    expect([h.files.exists("made"), h.ofType("hook")]).toMatchObject([
      true,
      [{ outcome: "failed", output: expect.stringMatching(output) }],
    ]);
  });

  test("is ended by Stop, and the call does not run", async () => {
    const h = await start(on("PreToolUse", "touch started; sleep 600"));
    const running = h.run(call("run_command", touch));
    await expect.poll(() => h.files.exists("started"), { timeout: 20_000 }).toBe(true);
    await h.agent.stop();
    expect([(await running).status, h.files.exists("made")]).toEqual(["cancelled", false]);
  });

  test("can end the task", async () => {
    const h = await start(on("PreToolUse", prints({ continue: false, stopReason: "Frozen." })));
    expect(await h.run(call("run_command", touch))).toMatchObject({
      answer: "A hook ended the task: Frozen.",
      requests: 1,
    });
  });
});

test("what a PostToolUse hook says and changes reaches the model, and is reverted with the task", async () => {
  const h = await start(on("PostToolUse", "echo formatted > a; echo LINT >&2; exit 2", "Write"), {
    files: { a: "old\n" },
  });
  expect(await h.use("write_file", { path: "a", content: "old\nnew\n" })).toMatch(
    /^Changed a.*\nFrom a hook: LINT\na has changed since/,
  );
  await revertLast(h.agent);
  expect(h.files.read("a")).toBe("old\n");
});

test("UserPromptSubmit adds context, and a message that it blocks is in no request, then or later", async () => {
  const h = await start(on("UserPromptSubmit", "if grep -q SECRET; then echo No keys. >&2; exit 2; fi; echo SPRINT"));
  expect(await h.agent.send(message("Use SECRET"))).toMatchObject({
    answer: "A hook ended the task: No keys.",
    requests: 0,
  });
  await h.run(() => {
    void h.agent.send(message("And SECRET again"));
    return call("run_command", touch);
  });
  expect(h.sent().match(/SECRET|SPRINT/g)).toEqual(["SPRINT"]);
  expect(h.ofType("notice").map(({ unsent }) => unsent.message.text)).toEqual(["Use SECRET", "And SECRET again"]);
});

test.each([
  [`grep -q '"stop_hook_active":true' || { echo MORE >&2; exit 2; }`, 2],
  ["echo MORE >&2; exit 2", 4],
])("the Stop hook %s gives %i requests", async (command, requests) => {
  const h = await start(on("Stop", command));
  expect(await h.run()).toMatchObject({ status: "done", requests });
  expect(h.sent()).toContain("MORE");
});

describe("invariant 8: a repository's hooks", () => {
  const settings = (command) => ({
    ".claude/settings.json": `// ours\n${JSON.stringify({ hooks: on("Stop", command) })}`,
  });

  test("run only once their exact content is accepted", async () => {
    const h = await start({}, { files: settings("echo 1"), answers: ["cancel", "allow", "alwaysSkip"] });
    for (const command of ["echo 1", "echo 1", "echo 1", "echo 2", "echo 2"]) {
      h.files.write(settings(command));
      await h.run();
    }
    expect(h.questions.map(({ action }) => action.content)).toEqual(["Stop: echo 1", "Stop: echo 1", "Stop: echo 2"]);
    expect(h.ofType("hook").map(({ output }) => output)).toEqual(["1", "1"]);
  });

  test("ask again when a script that they run has changed, also in the middle of a task", async () => {
    const files = {
      ...settings('sh "$CLAUDE_PROJECT_DIR"/a.sh log'),
      "a.sh": ". ./lib.sh\n",
      "lib.sh": "echo 1\n",
      log: "",
    };
    const h = await start({}, { files, answers: ["allow"] });
    await h.run(call("write_file", { path: "log", content: "more\n" }));
    await h.run(call("edit_file", { path: "lib.sh", old_string: "1", new_string: "2" }));
    expect([h.questions.length, h.ofType("hook").map(({ outcome }) => outcome)]).toEqual([2, ["passed", "failed"]]);
  });

  test("are not switched off without a word", async () => {
    const h = await start({}, { files: settings("echo 1"), answers: ["allow", "allow"] });
    await h.run(call("write_file", { path: ".claude/settings.local.json", content: '{"disableAllHooks":true}' }));
    await h.run();
    expect(h.warnings()).toContain("The hooks that you accepted in .claude/settings.json are gone or switched off.");
  });

  test.skipIf(!canConfine)("run in the sandbox in Auto mode, with their input", async () => {
    const h = await start({}, { files: settings("cat > input.json; touch .vscode/made"), answers: ["allow"] });
    await h.agent.send(message("Do the task."), "auto");
    expect([JSON.parse(h.files.read("input.json")).hook_event_name, h.ofType("hook")[0].output]).toEqual([
      "Stop",
      expect.stringMatching(/Read-only/),
    ]);
  });
});

test("VS Code's form is read too, and a bad hook costs a warning that names its field", () => {
  const warnings = [];
  const config = {
    PreToolUse: [
      { type: "command", command: "a", linux: "b", timeout: "5" },
      { matcher: "(", hooks: [] },
      { hooks: [{ type: "prompt" }, {}] },
    ],
    PostTooluse: { hooks: { command: "c" } },
    Stopp: [],
  };
  expect(hooksIn(config, "linux", "hooks", (text) => warnings.push(text))).toMatchObject([
    { point: "PreToolUse", command: "b", seconds: 5 },
    { point: "PostToolUse", command: "c", seconds: 60 },
  ]);
  expect(warnings.map((text) => /hooks\.[\w.]+/.exec(text)[0])).toEqual([
    "hooks.PreToolUse.1.matcher",
    "hooks.PreToolUse.2.hooks.0.type",
    "hooks.PreToolUse.2.hooks.1.command",
    "hooks.Stopp",
  ]);
});

describe("hooks written for Claude Code", () => {
  test.each([
    ["exit 1", {}],
    ["no-such-guard", {}],
    [`${prints({ systemMessage: "checking" })}; no-such-guard`, {}],
    [`echo '{"hookSpecificOutput": {'`, {}],
    ["true", { shell: "fish" }],
    ["sleep 5", { timeout: 0.1 }],
  ])("with onFailure: block, `%s` refuses the call", async (command, more) => {
    const h = await start(on("PreToolUse", command, "Bash", { onFailure: "block", ...more }));
    expect([await h.use("run_command", touch), h.files.exists("made")]).toEqual([
      expect.stringMatching(/a hook refused it/),
      false,
    ]);
  });

  test("`shell` is honoured", async () => {
    const h = await start(on("PreToolUse", '[[ -n "$BASH_VERSION" ]] && exit 2', "Bash", { shell: "bash" }));
    expect(await h.use("run_command", touch)).toMatch(/a hook refused it/);
  });

  test("on Windows they run in Git Bash where there is one", () => {
    const files = scratch({ "Git/bin/bash.exe": "" });
    const usual = { dialect: "powershell", program: "pwsh", argsForHook: (command) => [command] };
    const programOf = (shell, env) => argvOf({ command: "guard", shell }, usual, { PATH: "", ...env })[0];
    const withGit = { ProgramFiles: files.root };
    expect([programOf(undefined, withGit), programOf("powershell", withGit), programOf()]).toEqual([
      files.path("Git/bin/bash.exe"),
      "pwsh",
      "pwsh",
    ]);
    expect(() => programOf("bash")).toThrow("Git Bash");
  });

  test("a field that is not supported is reported", () => {
    const warnings = [];
    hooksIn(on("PreToolUse", "true", "Bash", { retries: 3 }), "linux", "hooks", (text) => warnings.push(text));
    expect(warnings).toEqual([expect.stringContaining("retries")]);
  });

  test("they get the transcript, and the response as an object", async () => {
    const h = await start(on("PostToolUse", "cat", "Bash"));
    await h.use("run_command", { command: "echo said" });
    const input = JSON.parse(h.ofType("hook")[0].output);
    expect(input.tool_response).toMatchObject({ stdout: expect.stringContaining("said"), interrupted: false });
    expect(fs.readFileSync(input.transcript_path, "utf8")).toContain("echo said");
  });
});
