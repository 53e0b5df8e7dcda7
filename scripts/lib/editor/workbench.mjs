// Finds things in VS Code's window. What depends on its markup is kept here.
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../wait.mjs";

export const dialogIn = (page) => page.locator(".monaco-dialog-box");

/** Waits for a modal dialog, presses its `button`, and returns the dialog's text. */
export async function answerDialog(page, button) {
  // A handle, not a locator: the next dialog may open as soon as this one closes.
  const dialog = await dialogIn(page).elementHandle();
  const text = await dialog.innerText();
  await dialogIn(page).getByRole("button", { name: button, exact: true }).click();
  await page.waitForFunction((element) => !element.isConnected, dialog);
  return text;
}

/** Reveals MyAgent's sidebar, and returns the frame that holds its content. */
export async function findSidebar({ page, command }) {
  await command("myagent.chat.focus");
  return findWebview(page, "the sidebar's input box", "textarea:visible");
}

/** Waits for the webview frame in which `selector` matches. `what` names it if the wait fails. */
export function findWebview(page, what, selector) {
  return waitFor(what, async () => {
    for (const frame of page.frames()) {
      if (frame === page.mainFrame()) continue;
      // A webview replaces its frames while it loads, which makes a query throw.
      const matches = frame.locator(selector).count();
      if (await matches.catch(() => 0)) return frame;
    }
  });
}

/** Cancels every dialog until the window closes, so that an unattended task never waits for an answer. */
export async function declineDialogs(page, onDeclined) {
  while (!page.isClosed()) {
    try {
      await dialogIn(page).waitFor({ timeout: 0 });
      onDeclined((await answerDialog(page, "Cancel")).replace(/\s+/g, " "));
    } catch {
      // The dialog or the window went away first. The pause keeps a crashed page from making this spin.
      await sleep(250);
    }
  }
}
