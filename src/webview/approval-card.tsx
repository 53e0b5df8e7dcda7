/** A call that waits for the user. It never takes the keyboard: only a click, or a key pressed on its own button, answers it. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../core/l10n";
import type { Answer } from "../core/ports/user";
import type { ApprovalCard } from "../core/views/protocol";
import { withVisibleControls } from "../core/views/question";
import { Button, Icon, Notice, Scrollable, TextField, useSettled } from "./controls";
import { host } from "./host";
import { focusInput } from "./keyboard";

type View = "question" | "editing" | "refusing";

export function Approval({ card }: { card: ApprovalCard }): JSX.Element {
  const { id, kind, title, subject, folder, cautions, alwaysAllow, alwaysSkip, otherChat, offersChatOnly } = card;
  const [view, setView] = useState<View>("question");
  const [command, setCommand] = useState(subject);
  const [reason, setReason] = useState("");
  const section = useRef<HTMLElement>(null);
  const isNew = !useSettled();
  const shown = withVisibleControls(subject);
  const lines = subject.split("\n").length;
  const answer = (given: Answer): void => {
    host.postMessage({ type: "approve", id, answer: given });
    focusInput();
  };
  const open = (next: View): void => {
    host.postMessage({ type: "leaveToCard", id });
    setView(next);
  };
  const back = (): void => {
    setView("question");
    setCommand(subject);
    focusInput();
  };
  useLayoutEffect(() => {
    const field = section.current?.querySelector<HTMLElement>(".field");
    field?.focus();
    if (field?.isContentEditable) getSelection()?.collapse(field, field.childNodes.length);
  }, [view]);

  return (
    <section ref={section} class="card waiting" aria-label={t("Waiting for your approval")}>
      <h2>
        <Icon name={kind === "command" ? "terminal" : "shield"} />
        <span>{withVisibleControls(title)}</span>
      </h2>
      {otherChat && <p class="hint">{t("Asked by another chat: {0}", otherChat)}</p>}
      {view === "editing" ? (
        <TextField label={t("Command")} initial={subject} onInput={setCommand} />
      ) : (
        <Scrollable>{shown}</Scrollable>
      )}
      {folder && (
        <p class="hint">
          {[withVisibleControls(folder), lines > 1 && t("Lines: {0}", lines)].filter(Boolean).join(" · ")}
        </p>
      )}
      {cautions.map((caution) => (
        <Notice key={caution} icon="warning">
          {withVisibleControls(caution)}
        </Notice>
      ))}
      {view === "refusing" && (
        <input
          class="field"
          aria-label={t("Why? The model will be told.")}
          placeholder={t("Why? The model will be told.")}
          onInput={({ currentTarget }) => setReason(currentTarget.value)}
          onKeyDown={({ key, isComposing, keyCode }) =>
            key === "Enter" && !isComposing && keyCode !== 229 && answer({ reason })
          }
        />
      )}
      {view === "question" ? (
        <div key="question" class="buttons">
          <Button look="primary" disabled={isNew} onClick={() => answer("allow")}>
            {t("Allow")}
          </Button>
          <Button disabled={isNew} onClick={() => answer("cancel")}>
            {t("Refuse")}
          </Button>
          {kind === "command" && shown === subject && (
            <Button look="link" onClick={() => open("editing")}>
              {t("Edit…")}
            </Button>
          )}
          {kind !== "programs" && (
            <Button look="link" onClick={() => open("refusing")}>
              {t("Refuse with a reason…")}
            </Button>
          )}
        </div>
      ) : (
        <div key="field" class="buttons">
          <Button
            look="primary"
            disabled={view === "editing" && !command.trim()}
            onClick={() => answer(view === "editing" ? { command: command.trim() } : { reason })}
          >
            {view === "editing" ? t("Run this instead") : t("Refuse")}
          </Button>
          <Button onClick={back}>{t("Back")}</Button>
        </div>
      )}
      {view === "question" && (
        <div class="standing">
          {alwaysAllow && (
            <Always
              label={t("Always Allow")}
              covers={alwaysAllow}
              isNew={isNew}
              onClick={() => answer("alwaysAllow")}
            />
          )}
          <Always label={t("Always Skip")} covers={alwaysSkip} isNew={isNew} onClick={() => answer("alwaysSkip")} />
          {offersChatOnly && (
            <Button look="link" disabled={isNew} onClick={() => host.postMessage({ type: "askInChatOnly" })}>
              {t("From now on, ask here without a dialog")}
            </Button>
          )}
        </div>
      )}
    </section>
  );
}

/** The sentence that says what the button covers, with the button in the place of its name. */
function Always({
  label,
  covers,
  isNew,
  onClick,
}: {
  label: string;
  covers: string;
  isNew: boolean;
  onClick(): void;
}): JSX.Element {
  const sentence = withVisibleControls(covers);
  const at = sentence.indexOf(label);
  return (
    <p class="hint">
      {at > 0 && sentence.slice(0, at)}
      <Button look="link" disabled={isNew} onClick={onClick}>
        {label}
      </Button>
      {at < 0 ? ` ${sentence}` : sentence.slice(at + label.length)}
    </p>
  );
}
