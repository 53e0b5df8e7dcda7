// vitest's `test`, with fixtures for test/browser/*.test.mjs, which see and click what a user does:
//
//   test("asks first", async ({ permit, useTool, answerDialog }) => { ... });
//
// A test can take `editor`, `page`, `answerDialog`, `sidebar`, `chat` and the helpers of stage.mjs.
import os from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { test as base } from "vitest";
import { answerDialog, dialogIn, findSidebar } from "../../scripts/lib/editor/workbench.mjs";
import { openEditor } from "../../scripts/lib/editor.mjs";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { setStage, TEST_ENV } from "./stage.mjs";
import { createWorkspace } from "./workspaces.mjs";

const STAGE_HELPERS = ["model", "files", "configure", "permit", "runTask", "useTool", "show"];

export const test = base.extend({
  // Starting an editor takes seconds, so all files share one.
  window: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const scratch = scratchFolder("browser");
      const workspace = createWorkspace("folder", scratch.folder);
      const editor = await openEditor({ folder: workspace.open, env: TEST_ENV });
      await use({ editor, workspace });
      await editor.close();
      scratch.remove();
    },
    { scope: "worker" },
  ],

  stage: [
    async ({ window: { editor, workspace }, task }, use) => {
      const stage = await setStage(editor, workspace);
      await use(stage);
      if (task.result?.state === "fail") await saveScreenshot(editor.page, task.name);
      if (await dialogIn(editor.page).isVisible()) await editor.page.keyboard.press("Escape");
      await editor.command("workbench.action.closeQuickOpen");
      await strike(stage, editor.page, task.name);
    },
    { auto: true },
  ],

  ...Object.fromEntries(STAGE_HELPERS.map((name) => [name, ({ stage }, use) => use(stage[name])])),
  editor: ({ window }, use) => use(window.editor),
  page: ({ editor }, use) => use(editor.page),
  answerDialog: ({ page }, use) => use((button) => answerDialog(page, button)),
  sidebar: ({ editor }, use) => use(() => findSidebar(editor)),
  chat: async ({ editor }, use) => {
    const chat = chatIn(await findSidebar(editor));
    // The view has caught up with the new chat.
    await chat.frame.locator(".welcome").waitFor();
    await chat.input.fill("");
    await use(chat);
  },
});

/** The parts of a chat view, given its frame. */
export function chatIn(frame) {
  const input = frame.locator("textarea");
  const log = frame.getByRole("log");
  return {
    frame,
    input,
    log,
    button: (name) => frame.getByRole("button", { name, exact: typeof name === "string" }),
    /** Waits until the switch shows this mode. */
    isIn: (name) => frame.getByRole("button", { name, exact: true, pressed: true }).waitFor(),
    shows: (text) => log.getByText(text).first().waitFor(),
    /** Waits until `count` tasks have ended. */
    ended: (count = 1) =>
      log
        .locator(".task-end")
        .nth(count - 1)
        .waitFor({ state: "attached" }),
    async send(text) {
      await input.fill(text);
      await input.press("Enter");
    },
  };
}

/** vitest gives a fixture's end no time limit. A late key can leave a file unsaved, and closing that asks. */
async function strike(stage, page, title) {
  const struck = stage.strike().then(() => true);
  for (let tries = 0; tries < 30; tries++) {
    if (await Promise.race([struck, setTimeout(2000, false, { ref: false })])) return;
    const discard = dialogIn(page).getByRole("button", { name: "Don't Save" });
    if (await discard.isVisible()) await discard.click();
  }
  await saveScreenshot(page, title);
  throw new Error("The window could not be tidied after the test.");
}

async function saveScreenshot(page, title) {
  const file = path.join(os.tmpdir(), "myagent-failures", `${title.replace(/\W+/g, "-").slice(0, 100)}.png`);
  await page.screenshot({ path: file });
  console.error(`The window at the failure: ${file}`);
}
