/** What stands around the transcript: the welcome and the status line. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../core/l10n";
import { sum } from "../core/util";
import { describeSpeed } from "../core/views/activity";
import type { ViewState } from "../core/views/protocol";
import type { ServerState } from "../core/views/servers";
import { describeUsage, dollars } from "../core/views/usage";
import { Button, Icon } from "./controls";
import { host, run, useHostMessage } from "./host";

export function Welcome({ model, mode }: Pick<ViewState, "model" | "mode">): JSX.Element {
  const examples = [t("Explain how this project is organised"), t("Run the tests and fix what fails")];
  return (
    <div class="welcome">
      <Icon name="sparkle" />
      <h1>MyAgent</h1>
      <p>
        {model
          ? mode === "auto"
            ? t("Describe a task. Its commands run in a sandbox, and you can revert its edits.")
            : t("Describe a task. You approve its edits and commands, and can revert them.")
          : t("Connect a model to begin: one on this computer, Sakura AI Engine, OpenAI or any compatible server.")}
      </p>
      {model ? (
        examples.map((text) => (
          <Button key={text} onClick={() => host.postMessage({ type: "send", text, images: [] })}>
            {text}
          </Button>
        ))
      ) : (
        <Button look="primary" onClick={() => run("setUpModel")}>
          {t("Set Up Model")}
        </Button>
      )}
      <Button look="link" onClick={() => run("getStarted")}>
        {t("Open the walkthrough")}
      </Button>
    </div>
  );
}

export function Activity({ state: { running, live } }: { state: ViewState }): JSX.Element {
  return (
    <p class="activity">
      {running && <Icon name="loading" spin />}
      <span class="target" role="status" title={live.waiting}>
        {running && live.waiting}
      </span>
      {running && <Pace key={live.since} speed={live.speed} />}
    </p>
  );
}

/** It counts by itself, since the host may be another machine with another clock. A screen reader is spared each tick. */
function Pace({ speed }: { speed?: number }): JSX.Element | null {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const started = Date.now();
    const timer = setInterval(() => setSeconds(Math.round((Date.now() - started) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  if (!speed && seconds < 2) return null;
  return <span class="time">{speed ? describeSpeed(speed) : t("{0} s", seconds)}</span>;
}

export function Meters({ state: { turn, maxTurns, context, usage, spent } }: { state: ViewState }): JSX.Element {
  const month = usage && describeUsage(usage);
  const [isOpen, setOpen] = useState(false);
  const [fill, setFill] = useState<string[]>([]);
  const askForFill = (): void => host.postMessage({ type: "describeFill" });
  useHostMessage((message) => message.type === "fill" && setFill(message.lines));
  useEffect(() => {
    if (isOpen) askForFill();
  }, [isOpen, context?.used]);
  return (
    <p class="meters">
      <span>{t("Turn {0}/{1}", turn, maxTurns)}</span>
      <button
        type="button"
        class="meter"
        aria-expanded={isOpen}
        title={fill.join("\n")}
        onMouseEnter={askForFill}
        onClick={() => setOpen(!isOpen)}
      >
        {t("Context {0}%", context ? Math.ceil((100 * context.used) / context.window) : 0)}
      </button>
      {spent.cached > 0 && (
        <span title={t("{0} of {1} tokens sent were in the server's cache", spent.cached, spent.prompt)}>
          {t("Cached {0}%", Math.round((100 * spent.cached) / spent.prompt))}
        </span>
      )}
      {spent.cost > 0 && (
        <span title={t("Cost, as the server reported it: {0}", dollars(spent.cost))}>{dollars(spent.cost)}</span>
      )}
      {month && (
        <span class={month.isNearLimit ? "month notable" : "month"} title={month.detail}>
          {month.text}
        </span>
      )}
      {isOpen && <span class="fill">{fill.join("\n")}</span>}
    </p>
  );
}

export function Servers({ servers }: { servers: ServerState[] }): JSX.Element {
  const ready = servers.filter(({ state }) => state === "ready").length;
  const icons = { starting: "loading", ready: "pass", failed: "error" };
  return (
    <details class="servers">
      <summary class={servers.some(({ state }) => state === "failed") ? "notable" : ""}>
        <Icon name="plug" />
        {t("MCP: {0}/{1} ready, about {2} tokens", ready, servers.length, sum(servers.map(({ tokens }) => tokens)))}
      </summary>
      {servers.map(({ name, state, problem, tools, tokens }) => (
        <p key={name} class="notice">
          <Icon name={icons[state]} />
          <span>
            {name}:{" "}
            {problem ??
              (state === "ready" ? t("Tools: {0}, about {1} tokens a request", tools, tokens) : t("Starting"))}
          </span>
        </p>
      ))}
    </details>
  );
}
