/** Shows a chat in the terminal as it happens. */
import type { Agent } from "../agent/agent";
import { t } from "../core/l10n";
import type { Call, ChatEvent, EndEvent, ResultEvent } from "../core/log/events";
import { endAt } from "../core/log/queries";
import type { Activity } from "../core/ports/user";
import { oneLine } from "../core/util";
import { describeActivity } from "../core/views/activity";
import { diffOf, targetOf } from "../core/views/calls";
import { describeHook, isWorthShowing } from "../core/views/hooks";
import { pathsOf } from "../core/views/reverts";
import { changeNamedIn } from "../core/views/transcript";
import { verdictsOf } from "../core/views/verdicts";
import type { Display } from "../system/shell/commands";
import { showDiff, type Terminal } from "./terminal";

/** Of one command's output. The model's share of it is cut elsewhere. */
const MAX_OUTPUT = { lines: 40, characters: 8000 };
const REPLAYED_TASKS = 3;

export class Printer {
  private readonly calls = new Map<string, Call>();
  /** The calls that have had their line, and whether their diff was shown with it. */
  private readonly announced = new Map<string, { withDiff: boolean }>();
  private lastSaid = "";
  private proofStep?: Activity;
  /** A task may make dozens of guesses, so the results of one are held back until it is known to stay. */
  private guess?: { text: string; results: ResultEvent[] };

  constructor(private readonly terminal: Terminal) {}

  onChange(agent: Agent): void {
    this.terminal.showProgress(agent);
    if (agent.live.activity) this.showActivity(agent.live.activity);
  }

  /** Shows the last tasks of a chat that is taken up again. */
  replay(events: readonly ChatEvent[]): void {
    const starts = [...events.keys()].filter((index) => events[index]?.type === "task");
    const hidden = starts.length - REPLAYED_TASKS;
    if (hidden > 0) this.terminal.line(t("Earlier tasks, which /export has: {0}", hidden), "dim");
    for (let index = starts[Math.max(0, hidden)] ?? 0; index < events.length; index++) {
      const event = endAt(events, index) ?? events[index];
      if (event?.type === "task" || event?.type === "steer") this.terminal.showMessage(event.text);
      if (event?.type === "revert") this.terminal.line(t("Restored: {0}", pathsOf(event.changes).join(", ")), "green");
      if (event) this.onEvent(event);
    }
  }

  onEvent(event: ChatEvent): void {
    const { terminal } = this;
    switch (event.type) {
      case "task":
        this.calls.clear();
        this.announced.clear();
        this.lastSaid = "";
        break;
      case "request":
        this.showGuess();
        break;
      case "briefing":
      case "rules":
        terminal.line(t("Attached: {0}", event.attachments.map(({ label }) => label).join(", ")), "dim");
        break;
      case "reply":
        for (const call of event.calls) this.calls.set(call.id, call);
        if (event.isGuess) this.guess = { text: event.text, results: [] };
        if (event.text.trim() && !event.isGuess) terminal.showReply(event.text);
        this.lastSaid = event.text;
        break;
      case "restart":
        if (this.guess) terminal.line(t("No fix: {0}", changeNamedIn(this.guess.text)), "dim");
        this.guess = undefined;
        break;
      case "call":
        this.calls.set(event.call.id, event.call);
        break;
      case "result":
        if (this.guess) this.guess.results.push(event);
        else this.showResult(event);
        break;
      case "hook":
        if (isWorthShowing(event))
          terminal.line(
            `${describeHook(event)}: ${oneLine(event.output || event.command, 300)}`,
            event.outcome === "passed" ? "dim" : "yellow",
          );
        break;
      case "notice":
        terminal.line(event.text, event.level === "warning" ? "yellow" : undefined);
        break;
      case "end":
        this.showGuess();
        this.showEnd(event);
        break;
    }
  }

  readonly showCommand: Display = ({ background }) => {
    const room = { ...MAX_OUTPUT };
    let isCut = background || this.guess !== undefined;
    return {
      write: (text) => {
        // A background command's later output would land in the middle of whatever is shown then.
        if (isCut) return;
        const shown = (text.slice(0, room.characters).match(/[^\n]*\n|[^\n]+/g) ?? []).slice(0, room.lines).join("");
        room.lines -= shown.split("\n").length - 1;
        room.characters -= shown.length;
        this.terminal.writeOutput(shown);
        isCut = shown.length < text.length;
        if (isCut) this.terminal.line(t("The rest of the output is not shown here."), "dim");
      },
      moveToBackground() {
        isCut = true;
      },
      end() {},
    };
  };

  /** The whole of an edit, before a question about it. */
  showProposal(call: Call, diff: string): void {
    this.announce(call);
    this.announced.set(call.id, { withDiff: true });
    showDiff(this.terminal, diff);
  }

  private showActivity(activity: Activity): void {
    if (activity.is === "running" && !this.guess) this.announce(activity.call);
    if (activity.is === "proving" && activity !== this.proofStep) this.terminal.line(describeActivity(activity), "dim");
    this.proofStep = activity;
  }

  private showGuess(): void {
    if (!this.guess) return;
    this.terminal.line(this.guess.text);
    for (const result of this.guess.results) this.showResult(result);
    this.guess = undefined;
  }

  private announce(call: Call): void {
    if (this.announced.has(call.id) || call.name === "final_answer") return;
    this.announced.set(call.id, { withDiff: false });
    this.terminal.line(`> ${call.name} ${oneLine(targetOf(call), 200)}`.trimEnd(), "cyan");
  }

  private showResult(result: ResultEvent): void {
    const { callId, outcome, text, ran } = result;
    const diff = diffOf(result);
    const call = this.calls.get(callId);
    if (call) this.announce(call);
    if (diff && !this.announced.get(callId)?.withDiff) showDiff(this.terminal, diff);
    if (outcome !== "ok") this.terminal.line(oneLine(text, 300), "yellow");
    else if (result.name === "apply_block" && text.includes("\n")) this.terminal.line(text.replace(/.*\n/, ""), "dim");
    else if (ran?.exitCode) this.terminal.line(t("Exit code {0}", ran.exitCode), "yellow");
  }

  private showEnd({ status, answer, remedy, report, turns, requests }: EndEvent): void {
    const { terminal } = this;
    if (status !== "done") terminal.line(answer, status === "cancelled" ? "yellow" : "red");
    else if (!this.lastSaid.includes(answer)) terminal.showReply(answer);
    if (status === "max_turns" || remedy === "setUp" || remedy === "setApiKey" || remedy === "openSettings")
      terminal.line(
        t("On the command line, the model, its key and the settings are in config.json. See myagent --help."),
      );
    terminal.line("");
    const tone = ({ verified: "green", passing: undefined, failed: "red", unverified: undefined } as const)[
      report.task
    ];
    const { word, grounds, verdicts, warnings } = verdictsOf(report, { turns, requests });
    for (const [index, { name, lines }] of verdicts.entries()) {
      const [first, ...rest] = index ? lines : [word, ...lines];
      terminal.line(`${name}: ${first}`, index ? undefined : tone);
      for (const line of index ? [] : grounds) terminal.line(`  ${line}`);
      for (const line of rest) terminal.line(`  ${line}`, "dim");
    }
    for (const warning of warnings) terminal.line(warning, "yellow");
  }
}
