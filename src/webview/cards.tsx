/** What is pinned above the input, besides an approval: the plan, the open review, the model's question and a commit. */
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../core/l10n";
import type { PlanStep } from "../core/log/events";
import type { CommitCard, ReviewCard, ViewState } from "../core/views/protocol";
import { Button, Icon, IconButton, LineCounts, Notice, PathLabel, TextField, useSettled } from "./controls";
import { host, run } from "./host";
import { focusInput } from "./keyboard";

/** `isCrowded`: a card needs the room, so only the next step shows. */
export function Plan({ plan, isCrowded }: { plan: PlanStep[]; isCrowded: boolean }): JSX.Element {
  const [choice, setChoice] = useState<boolean>();
  const next = plan.find(({ isDone }) => !isDone);
  const isOpen = choice ?? (!isCrowded && next !== undefined);
  return (
    <section class="plan" aria-label={t("Plan")}>
      <button type="button" class="call-line" aria-expanded={isOpen} onClick={() => setChoice(!isOpen)}>
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        <strong>{t("Plan: {0} of {1} done", plan.filter(({ isDone }) => isDone).length, plan.length)}</strong>
        <span class="target">{isOpen ? "" : next?.text}</span>
      </button>
      {isOpen && (
        <ul>
          {plan.map(({ text, isDone }, index) => (
            <li key={index} class={isDone ? "done" : ""}>
              <span role="img" aria-label={isDone ? t("done") : t("to do")}>
                <Icon name={isDone ? "pass-filled" : "circle-large"} />
              </span>
              {text}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

export function Review({ review: { files, shown } }: { review: ReviewCard }): JSX.Element {
  const isNew = !useSettled();
  const decide = (command: Parameters<typeof run>[0]): void => {
    run(command);
    focusInput();
  };
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => list.current?.children[shown]?.scrollIntoView({ block: "nearest" }), [shown]);
  return (
    <section class="card waiting review" aria-label={t("Waiting for your review")}>
      {files.length > 1 && <h2>{t("Review: file {0} of {1}", shown + 1, files.length)}</h2>}
      <ul ref={list} class="choices">
        {files.map((file, index) => (
          <li key={file.path} aria-current={index === shown && files.length > 1}>
            <button
              type="button"
              class="call-line"
              title={file.path}
              disabled={file.isAccepted !== undefined}
              onClick={() => run("showReview", index)}
            >
              <Icon name="diff" />
              <PathLabel path={file.path} />
              {file.isAccepted === undefined ? (
                <LineCounts {...file} />
              ) : (
                <span class="time">{file.isAccepted ? t("accepted") : t("rejected")}</span>
              )}
            </button>
            {index === shown && files.length > 1 && (
              <>
                <IconButton icon="check" label={t("Accept this file")} onClick={() => decide("acceptFile")} />
                <IconButton icon="close" label={t("Reject this file")} onClick={() => decide("rejectFile")} />
              </>
            )}
          </li>
        ))}
      </ul>
      <div class="buttons">
        <Button look="primary" disabled={isNew} onClick={() => decide("acceptAll")}>
          {t("Accept All")}
        </Button>
        <Button disabled={isNew} onClick={() => decide("rejectAll")}>
          {t("Reject All")}
        </Button>
        <IconButton icon="comment" label={t("Reject with a reason…")} onClick={() => run("rejectWithReason")} />
        <IconButton
          icon="check-all"
          label={t("Accept all further edits of this task")}
          onClick={() => isNew || decide("acceptFurther")}
        />
      </div>
      <p class="hint">{t("You can type in the proposal before you accept it.")}</p>
    </section>
  );
}

export function Inquiry({
  inquiry: { id, question, options },
}: {
  inquiry: NonNullable<ViewState["inquiry"]>;
}): JSX.Element {
  const isNew = !useSettled();
  const answer = (text: string): void => {
    host.postMessage({ type: "answer", id, text });
    focusInput();
  };
  return (
    <section class="card waiting" aria-label={t("Waiting for your answer")}>
      <Notice icon="question">{question}</Notice>
      <div class="buttons">
        {options.map((option) => (
          <Button key={option} disabled={isNew} onClick={() => answer(option)}>
            {option}
          </Button>
        ))}
      </div>
    </section>
  );
}

export function Commit({
  card: { id, files, isStaged, isRunning, error, ...proposed },
}: {
  card: CommitCard;
}): JSX.Element {
  const isNew = !useSettled();
  const [message, setMessage] = useState(proposed.message);
  const [paths, setPaths] = useState(files.flatMap(({ path, isTicked }) => (isTicked ? path : [])));
  useLayoutEffect(() => host.postMessage({ type: "reviseCommit", id, message, paths }), [message, paths]);
  const toggle = (path: string): void =>
    setPaths(paths.includes(path) ? paths.filter((each) => each !== path) : [...paths, path]);
  return (
    <section class="card waiting" aria-label={t("Commit")}>
      <h2>
        <Icon name="git-commit" />
        <span>{isStaged ? t("Commit the staged changes?") : t("Commit the ticked files?")}</span>
      </h2>
      <TextField label={t("Commit message")} initial={message} onInput={setMessage} />
      <ul class="choices">
        {files.map(({ path }) => (
          <li key={path}>
            <label class="call-line" title={path}>
              <input type="checkbox" checked={paths.includes(path)} disabled={isStaged} onChange={() => toggle(path)} />
              <PathLabel path={path} />
            </label>
          </li>
        ))}
      </ul>
      {error && <Notice icon="error">{error}</Notice>}
      <div class="buttons">
        <Button
          look="primary"
          disabled={isNew || isRunning || !message.trim() || !paths.length}
          onClick={() => {
            host.postMessage({ type: "commit", id, message, paths });
            focusInput();
          }}
        >
          {t("Commit")}
        </Button>
        <Button
          disabled={isRunning}
          onClick={() => {
            host.postMessage({ type: "cancelCommit" });
            focusInput();
          }}
        >
          {t("Cancel")}
        </Button>
        <span class="hint">{t("Files: {0}", paths.length)}</span>
      </div>
    </section>
  );
}
