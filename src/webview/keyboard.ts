import { host } from "./host";

const REPORT_EVERY_MS = 300;

/** For after a click on a button that is about to disappear, and would take the keyboard with it. */
export function focusInput(): void {
  document.querySelector("textarea")?.focus();
  // The second half of a double click would take it away again.
  addEventListener("mousedown", (event) => event.detail > 1 && event.preventDefault(), { once: true, capture: true });
}

/** Tells the host of typing anywhere in this view, so that no dialog opens meanwhile. */
export function reportTyping(): void {
  const report = (): void => host.postMessage({ type: "typing" });
  let composing: ReturnType<typeof setInterval> | undefined;
  const endComposing = (): void => clearInterval(composing);
  addEventListener("keydown", report, true);
  // Someone who is reading an input method's candidates presses no key, and the next one is a space or Enter.
  addEventListener("compositionstart", () => {
    endComposing();
    composing = setInterval(report, REPORT_EVERY_MS);
  });
  addEventListener("compositionend", () => {
    endComposing();
    report();
  });
  addEventListener("blur", endComposing);
}
