import { findProgram } from "../programs.mjs";

const NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The browser's program, or undefined if there is none. */
export function findChromium() {
  const chosen = process.env.MYAGENT_CHROMIUM;
  const program = chosen ? findProgram(chosen) : findProgram(...NAMES);
  if (chosen && !program) throw new Error(`MYAGENT_CHROMIUM names ${chosen}, which does not exist.`);
  return program;
}

/** A blank page in a browser of its own. */
export async function openPage({ visible = false, viewport } = {}) {
  const executablePath = findChromium();
  if (!executablePath) {
    throw new Error(
      "code-server is shown in Chromium or Chrome, and neither is on PATH. Install one, or set MYAGENT_CHROMIUM.",
    );
  }
  // Imported late, because findChromium is called before the dependencies are installed.
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({
    executablePath,
    headless: !visible,
    args: visible ? ["--start-maximized"] : ["--disable-gpu", "--disable-quic"],
  });
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: visible ? null : viewport, locale: "en-US", permissions });
  return { page: await context.newPage(), close: () => browser.close() };
}
