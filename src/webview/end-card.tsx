/** How a task ended: what to do next, the files that changed, and the three verdicts. */
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../core/l10n";
import type { ChangedFile } from "../core/log/changes";
import type { EndEvent, Remedy } from "../core/log/events";
import type { ViewMessage } from "../core/views/protocol";
import type { Fate } from "../core/views/reverts";
import { verdictsOf } from "../core/views/verdicts";
import { Button, Icon, IconButton, LineCounts, Notice, PathLabel } from "./controls";
import { host, run } from "./host";
import { focusInput } from "./keyboard";
import { labelOf } from "./profiles";

const FIRST_ROWS = 8;
const VERDICT_ICONS = { verified: "verified", passing: "check", unverified: "circle-large", failed: "error" };

export interface Offers {
  hasVerifyCommand?: boolean;
  wasReadOnly: boolean;
  otherProfiles: string[];
}

interface Props {
  end: EndEvent;
  index: number;
  /** Set on the chat's last card, the only one whose next steps still make sense. */
  offers?: Offers;
  fate?: Fate;
}

export function EndCard({ end, index, offers, fate }: Props): JSX.Element {
  const { status, answer, remedy, files, report, turns } = end;
  const { task, blocked, unconfined, confined } = report;
  const hasReport =
    files.length > 0 ||
    task !== "unverified" ||
    blocked.length + unconfined + confined > 0 ||
    (turns > 0 && !end.isAnswer);
  const reverted = files.filter(({ path }) => fate?.isReverted(index, path));
  const isReverted = files.length > 0 && reverted.length === files.length;
  const isPlan = end.isPlan ?? offers?.wasReadOnly;
  const isStuck =
    status === "done" ? turns > 0 && task === "failed" : status !== "cancelled" && remedy !== "openFolder";
  return (
    <div class="task-end">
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
      {!hasReport && turns > 0 && status === "done" && end.isPlan === undefined && (
        <p class="time">{t("No files changed")}</p>
      )}
      {hasReport && (
        <div class={files.length ? "card" : "quiet"}>
          {files.length > 0 && <ChangedFiles end={end} index={index} fate={fate} />}
          <Verdicts end={end} isOutdated={reverted.length > 0} />
          {offers && !offers.hasVerifyCommand && task === "unverified" && <OfferedChecks end={end} />}
          {offers && task === "passing" && (files.length > 0 || !turns) && !isReverted && (
            <p class="offer">
              <Button look="link" onClick={() => goOn({ type: "addProvingTest" })}>
                {t("Add a test that proves it")}
              </Button>
            </p>
          )}
        </div>
      )}
      {offers && turns > 0 && status === "done" && report.task === "failed" && <Remedies remedy="continue" />}
      {offers && isStuck && offers.otherProfiles.length > 0 && (
        <div class="buttons">
          {offers.otherProfiles.map((profile) => (
            <Button key={profile} onClick={() => goOn({ type: "setProfile", profile, goesOn: true })}>
              {t("Go on with {0}", labelOf(profile))}
            </Button>
          ))}
        </div>
      )}
      {offers && isPlan && status === "done" && (
        <div class="buttons">
          <Button onClick={() => goOn({ type: "carryOutPlan" })}>{t("Carry out in agent mode")}</Button>
        </div>
      )}
    </div>
  );
}

function OfferedChecks({ end: { offeredChecks = [] } }: { end: EndEvent }): JSX.Element | null {
  const [first, other] = offeredChecks;
  if (!first) return null;
  const label = offeredChecks.map(({ command, cwd }) => (cwd ? t("{0} in {1}", command, cwd) : command)).join(", ");
  return (
    <p class="offer">
      <Button look="link" onClick={() => goOn({ type: "runOfferedChecks", label })}>
        {t("Run {0}", label)}
      </Button>
      <br />
      {!other && !first.cwd && (
        <Button look="link" onClick={() => host.postMessage({ type: "useOfferedCheck" })}>
          {t("Verify future tasks with {0}", label)}
        </Button>
      )}
    </p>
  );
}

function goOn(message: ViewMessage): void {
  host.postMessage(message);
  focusInput();
}

function Remedies({ remedy }: { remedy: Remedy }): JSX.Element {
  const labels: Record<Remedy, string> = {
    retry: t("Retry"),
    continue: t("Continue"),
    setApiKey: t("Set API Key"),
    setUp: t("Set Up Model"),
    openFolder: t("Open Folder"),
    useTextActions: t("Use text actions"),
    openSettings: t("Open Settings"),
  };
  const thenRetry = remedy === "setApiKey" || remedy === "setUp" || remedy === "openSettings";
  return (
    <div class="buttons">
      <Button look="primary" onClick={() => goOn({ type: "remedy", remedy })}>
        {labels[remedy]}
      </Button>
      {thenRetry && <Button onClick={() => goOn({ type: "remedy", remedy: "retry" })}>{labels.retry}</Button>}
    </div>
  );
}

function ChangedFiles({ end: { files, moreFiles }, index, fate }: Props): JSX.Element {
  const isReverted = ({ path }: ChangedFile): boolean => fate?.isReverted(index, path) ?? false;
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? files : files.slice(0, FIRST_ROWS);
  const more = files.length - shown.length + (moreFiles ?? 0);
  return (
    <div class="files">
      <div class="card-title">
        <span>{t("Changed files")}</span>
        <IconButton icon="diff-multiple" label={t("Open all changes")} onClick={() => run("showChanges", index)} />
        {!files.every(isReverted) && (
          <IconButton icon="discard" label={t("Revert this task")} onClick={() => run("revertChanges", index)} />
        )}
      </div>
      <ul>
        {shown.map((file) => (
          <FileRow key={file.path} file={file} index={index} isReverted={isReverted(file)} />
        ))}
      </ul>
      {more > 0 && (
        <p class="more">
          <Button
            look="link"
            onClick={() => (shown.length < files.length ? setWhole(true) : run("showChanges", index))}
          >
            {t("… and {0} more", more)}
          </Button>
        </p>
      )}
    </div>
  );
}

function FileRow({ file, index, isReverted }: { file: ChangedFile; index: number; isReverted: boolean }): JSX.Element {
  const { path, before, after, movedFrom } = file;
  const kind = movedFrom ? "renamed" : before === null ? "added" : after === null ? "removed" : "modified";
  return (
    <li>
      <button
        type="button"
        class="call-line"
        title={path}
        onClick={() => (movedFrom ? host.postMessage({ type: "open", path }) : run("showChanges", index, path))}
      >
        <Icon name={`diff-${kind}`} />
        <PathLabel path={path} /> {movedFrom && <span class="time moved">{t("from {0}", movedFrom)}</span>}
        {isReverted ? <span class="time">{t("reverted")}</span> : <LineCounts {...file} />}
      </button>
      {!isReverted && (
        <IconButton icon="discard" label={t("Revert {0}", path)} onClick={() => run("revertChanges", index, path)} />
      )}
    </li>
  );
}

/** After a revert of even one file, the tests were run on code that is no longer there. */
function Verdicts({ end, isOutdated }: { end: EndEvent; isOutdated: boolean }): JSX.Element {
  const { task, blocked, unconfined, confined } = end.report;
  const { word, grounds, verdicts, sideEffects, warnings } = verdictsOf(end.report, end);
  return (
    <>
      <details class="verdicts">
        <summary>
          <span class="badges">
            <Badge icon={VERDICT_ICONS[task]} tone={isOutdated ? "none" : task}>
              {isOutdated ? t("{0}, before the revert", word) : word}
            </Badge>
            <Badge icon="shield" tone={blocked.length ? "notable" : "none"}>
              {t("{0} refused", blocked.length)}
            </Badge>
            <Badge icon="files" tone={end.report.sideEffects.length ? "notable" : "none"}>
              {sideEffects}
            </Badge>
            {confined > 0 && (
              <Badge icon="terminal" tone={unconfined ? "notable" : "none"}>
                {t("{0} in the sandbox, {1} unconfined", confined, unconfined)}
              </Badge>
            )}
          </span>
          <Icon name="chevron-right" />
        </summary>
        <dl>
          {verdicts.map((verdict) => (
            <Verdict key={verdict.name} {...verdict} />
          ))}
        </dl>
      </details>
      {grounds.map((line) => (
        <p key={line} class="grounds">
          {line}
        </p>
      ))}
      {warnings.map((warning) => (
        <Notice key={warning} icon="info">
          {warning}
        </Notice>
      ))}
    </>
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
