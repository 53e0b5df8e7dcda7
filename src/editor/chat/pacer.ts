import type { ChatEvent } from "../../core/log/events";

const SMOOTH_MS = 80;
const BURST_MS = 600;
/** Turns closer together than this are too quick to read. */
const QUICK_TURN_MS = 250;

/**
 * Gathers changes before a view is redrawn. Drawing keeps the window busy, and a tool's round trips to the window wait
 * behind it, so a burst of quick turns is drawn seldom.
 */
export class Pacer {
  private timer?: NodeJS.Timeout;
  private lastRequestAt = 0;
  private burstEndsAt = 0;

  constructor(private readonly draw: () => void) {}

  onEvent(event: ChatEvent): void {
    if (event.type === "end") this.burstEndsAt = this.lastRequestAt = 0;
    if (event.type === "request") {
      const isQuick = event.at - this.lastRequestAt < QUICK_TURN_MS;
      if (isQuick) this.burstEndsAt = event.at + QUICK_TURN_MS;
      this.lastRequestAt = event.at;
    }
    this.schedule();
  }

  schedule(): void {
    this.timer ??= setTimeout(() => this.drawWhenCalm(Date.now() + BURST_MS), SMOOTH_MS);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private drawWhenCalm(latest: number): void {
    this.cancel();
    if (Date.now() < Math.min(this.burstEndsAt, latest))
      this.timer = setTimeout(() => this.drawWhenCalm(latest), SMOOTH_MS);
    else this.draw();
  }
}
