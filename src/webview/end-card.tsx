/** How a task ended: what to do next, the files that changed, and the three verdicts. */
import type { ComponentChildren, JSX } from "preact";
import type { EndEvent, Remedy } from "../core/events";
import { t } from "../core/l10n";
import { verdictsOf } from "../core/views/verdicts";
import { Button, Icon, IconButton, LineCounts, PathLabel } from "./controls";
import { host, run } from "./host";

export interface Offers {
  suggestedCheck?: string;
  wasReadOnly: boolean;
}

/** `offers` is set on the chat's last card, whose buttons are the only ones that still make sense. */
export function EndCard({ end, index, offers }: { end: EndEvent; index: number; offers?: Offers }): JSX.Element {
  const { status, answer, remedy, files, report, turns } = end;
  return (
    <>
      {(status !== "done" || !turns) && (
        <div class={`ending ${status}`}>
          <p>
            <Icon
              name={status === "error" ? "error" : status === "done" || status === "cancelled" ? "info" : "warning"}
            />
            <span>{answer}</span>
          </p>
          {offers && remedy && <Remedies remedy={remedy} />}
        </div>
      )}
      {(turns > 0 || files.length > 0 || report.task !== "unverified") && (
        <div class={files.length ? "card" : "quiet"}>
          {files.length > 0 && <ChangedFiles end={end} index={index} canRevert={Boolean(offers)} />}
          <Verdicts end={end} />
          {offers?.suggestedCheck && files.length > 0 && report.task === "unverified" && (
            <p class="offer">
              <Button look="link" onClick={() => host.postMessage({ type: "runSuggestedCheck" })}>
                {t("Run {0}", offers.suggestedCheck)}
              </Button>
              <br />
              <Button look="link" onClick={() => host.postMessage({ type: "useSuggestedCheck" })}>
                {t("Verify future tasks with {0}", offers.suggestedCheck)}
              </Button>
            </p>
          )}
        </div>
      )}
      {offers && turns > 0 && status === "done" && report.task === "failed" && <Remedies remedy="continue" />}
      {offers?.wasReadOnly && status === "done" && (
        <div class="buttons">
          <Button onClick={() => host.postMessage({ type: "carryOutPlan" })}>{t("Carry out in agent mode")}</Button>
        </div>
      )}
    </>
  );
}

function Remedies({ remedy }: { remedy: Remedy }): JSX.Element {
  const labels: Record<Remedy, string> = {
    retry: t("Retry"),
    continue: t("Continue"),
    setApiKey: t("Set API Key"),
    setUp: t("Set Up Model"),
    openFolder: t("Open Folder"),
    useCodeActions: t("Use code actions"),
    useTextActions: t("Use text actions"),
    openSettings: t("Open Settings"),
  };
  const thenRetry = remedy === "setApiKey" || remedy === "setUp" || remedy === "openSettings";
  return (
    <div class="buttons">
      <Button look="primary" onClick={() => host.postMessage({ type: "remedy", remedy })}>
        {labels[remedy]}
      </Button>
      {thenRetry && (
        <Button onClick={() => host.postMessage({ type: "remedy", remedy: "retry" })}>{labels.retry}</Button>
      )}
    </div>
  );
}

function ChangedFiles({ end, index, canRevert }: { end: EndEvent; index: number; canRevert: boolean }): JSX.Element {
  return (
    <div class="files">
      <div class="card-title">
        <span>{t("Changed files")}</span>
        <IconButton icon="diff-multiple" label={t("Open all changes")} onClick={() => run("showChanges", index)} />
        {canRevert && <IconButton icon="discard" label={t("Revert this task")} onClick={() => run("revertTask")} />}
      </div>
      <ul>
        {end.files.map((file) => (
          <li key={file.path}>
            <button
              type="button"
              class="call-line"
              title={file.path}
              onClick={() => run("showChanges", index, file.path)}
            >
              <Icon
                name={file.before === null ? "diff-added" : file.after === null ? "diff-removed" : "diff-modified"}
              />
              <PathLabel path={file.path} /> <LineCounts {...file} />
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Verdicts({ end }: { end: EndEvent }): JSX.Element {
  const { task, blocked, sideEffects } = end.report;
  const { word, verdicts } = verdictsOf(end.report, end);
  return (
    <details class="verdicts">
      <summary>
        <Badge icon={{ verified: "pass", failed: "error", unverified: "circle-large" }[task]} tone={task}>
          {word}
        </Badge>
        <Count icon="shield" count={blocked.length} words={t("{0} refused", blocked.length)} />
        <Count icon="files" count={sideEffects.length} words={t("Side effects: {0}", sideEffects.length)} />
        <Icon name="chevron-right" />
      </summary>
      <dl>
        {verdicts.map((verdict) => (
          <Verdict key={verdict.name} {...verdict} />
        ))}
      </dl>
    </details>
  );
}

function Badge({ icon, tone, children }: { icon: string; tone: string; children: ComponentChildren }): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {children}
    </span>
  );
}

/** In a narrow view, a count of none gives up its words, so that the verdicts stay on one line. */
function Count({ icon, count, words }: { icon: string; count: number; words: string }): JSX.Element {
  return (
    <Badge icon={icon} tone={count ? "notable" : "none"}>
      <span class="words">{words}</span>
      <span class="zero" title={words} aria-hidden="true">
        0
      </span>
    </Badge>
  );
}

function Verdict({ name, lines }: { name: string; lines: string[] }): JSX.Element {
  return (
    <>
      <dt>{name}</dt>
      {lines.map((line, index) => (
        <dd key={index}>{line}</dd>
      ))}
    </>
  );
}
