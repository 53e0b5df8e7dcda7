import { usable } from "../context/tokens";
import { t } from "../l10n";
import type { Cuts, RequestEvent } from "../log/events";
import type { Failure, Model } from "../ports/model";

/**
 * The cures that are being tried on one request. An error's words may mislead, so nothing is remembered of them until
 * the request has gone through.
 */
export class Trial {
  readonly refused: string[] = [];
  readonly cuts: Cuts = {};
  /** As the server stated it. */
  window?: number;
  private readonly lessons = new Map<string, string>();
  private readonly tried = new Map<Failure["cure"], number>();

  /** Counts one more use of the failure's cure. Returns its number from 1, or undefined when the cure is used up. */
  attempt({ cure, retries }: Failure): number | undefined {
    const count = (this.tried.get(cure) ?? 0) + 1;
    this.tried.set(cure, count);
    return count <= retries ? count : undefined;
  }

  omit({ parameter, lesson }: Pick<Failure, "parameter" | "lesson">): void {
    if (!parameter) return;
    this.refused.push(parameter);
    if (lesson) this.lessons.set(parameter, lesson);
  }

  /** `position` is the length of the chat. */
  apply(failure: Failure, request: RequestEvent, position: number): void {
    const { cure, message } = failure;
    if (cure === "omit") this.omit(failure);
    if (cure === "shrink") this.shrink(failure, request);
    if (cure === "dropReasoning") this.cuts.echoFrom = position;
    if (cure !== "dropImages") return;
    this.cuts.imagesFrom = position;
    this.lessons.set(cure, `${message} ${t("This chat's images so far are left out. You can attach others.")}`);
  }

  useWindow(tokens: number): void {
    this.window = tokens;
    this.lessons.set("shrink", t("The request was too long. Working within {0} tokens from now on.", tokens));
  }

  /** Returns what to tell the user. The cuts need no keeping: they are recorded with the request. */
  confirm(model: Model): string[] {
    if (this.refused.length) model.learn({ refused: this.refused });
    if (this.window) model.learn({ window: this.window });
    return [...this.lessons.values()];
  }

  private shrink({ window: stated }: Failure, { window, estimate }: RequestEvent): void {
    // If the stated window should have held this request, our count is off for this model: only a smaller one helps.
    if (stated && stated < window && usable(stated) < estimate) this.useWindow(stated);
    else {
      this.cuts.window = Math.floor(Math.min(window, estimate * 1.25) * 0.75);
      this.lessons.set("shrink", t("The request was too long. This chat works within {0} tokens.", this.cuts.window));
    }
  }
}
