// VS Code's own language models, with a provider that the test registers.
import { expect, onTestFinished } from "vitest";
import { test } from "../rig/browser.mjs";

/** Runs in the extension host. Each reply is a list of texts and calls, an error's words, or "hold". */
function provide(vscode, replies) {
  const seen = { requests: [] };
  const model = {
    id: "tiny",
    name: "Tiny",
    family: "tiny",
    version: "1",
    maxInputTokens: 20_000,
    maxOutputTokens: 1000,
  };
  const registration = vscode.lm.registerLanguageModelChatProvider("myagent-test", {
    provideLanguageModelChatInformation: () => [{ ...model, capabilities: { toolCalling: true } }],
    provideTokenCount: async () => 1,
    async provideLanguageModelChatResponse(_, messages, { tools }, progress) {
      const parts = messages.flatMap(({ content }) => content);
      const results = parts.filter((part) => part instanceof vscode.LanguageModelToolResultPart);
      seen.requests.push({
        tools: tools.map(({ name }) => name),
        results: results.map(({ content }) => content[0].value),
      });
      const reply = replies.shift();
      if (reply === "hold") await new Promise(() => progress.report(new vscode.LanguageModelTextPart("Well")));
      else if (reply.error)
        throw reply.isBlocked
          ? vscode.LanguageModelError.Blocked(reply.error)
          : Object.assign(new Error(reply.error), { name: reply.name ?? "Error" });
      else
        for (const part of reply)
          progress.report(
            part.name
              ? new vscode.LanguageModelToolCallPart("id", part.name, part.input)
              : new vscode.LanguageModelTextPart(part),
          );
    },
  });
  globalThis.testProvider = { seen, registration };
}

async function start({ editor, configure }, replies) {
  await configure({ "myagent.baseUrl": "", "myagent.model": "myagent-test/tiny", "myagent.api": "vscode" });
  await editor.inHost(provide, replies);
  onTestFinished(() => editor.inHost(() => void globalThis.testProvider.registration.dispose()));
  return () => editor.inHost(() => globalThis.testProvider.seen);
}

test("with no key and no URL, a user sets up, edits a file and stops a reply", async ({
  editor,
  page,
  configure,
  files,
  runTask,
  model,
}) => {
  files.write({ "a.txt": "old\n" });
  const seen = await start({ editor, configure }, [
    [{ name: "report_status", input: { status: "ready" } }],
    ["Reading.", { name: "read_file", input: { path: "a.txt" } }],
    { error: "Overloaded. Try again in 1ms." },
    [{ name: "edit_file", input: { path: "a.txt", old_string: "old", new_string: "new" } }],
    ["It is ", "changed."],
    "hold",
  ]);
  await configure({ "myagent.model": "", "myagent.api": "auto" });
  const setUp = editor.command("myagent.setUpModel");
  await page.getByRole("option", { name: /VS Code's language models/ }).click();
  await page.getByRole("option", { name: /myagent-test\/tiny.*20,000/ }).click();
  await setUp;

  expect(await runTask("Change the word")).toMatchObject({ status: "done", answer: "It is changed.", requests: 4 });
  expect(files.read("a.txt")).toBe("new\n");
  expect((await seen()).requests[3]).toEqual({
    tools: expect.arrayContaining(["edit_file"]),
    results: [expect.stringContaining("1: old")],
  });

  const held = runTask("Why?");
  await expect.poll(async () => (await seen()).requests).toHaveLength(6);
  await editor.command("myagent.stop");
  expect((await held).status).toBe("cancelled");
  expect(model.requests).toEqual([]);
});

test("a model that VS Code does not offer is named", async ({ configure, runTask }) => {
  await configure({ "myagent.api": "vscode", "myagent.model": "gone/model" });
  expect(await runTask()).toMatchObject({
    status: "error",
    answer: expect.stringContaining("no model named gone/model"),
  });
});

test("Copilot's Blocked is waited out, and its quota ends the task", async ({ editor, configure, runTask }) => {
  await start({ editor, configure }, [
    { error: "Too many", isBlocked: true },
    ["Yes."],
    { error: "No more", name: "ChatQuotaExceeded" },
  ]);
  expect((await runTask("Is it?")).answer).toBe("Yes.");
  expect(await runTask("Is it?")).toMatchObject({ status: "error", answer: expect.stringContaining("out of quota") });
});
