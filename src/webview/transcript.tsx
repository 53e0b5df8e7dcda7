import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { t } from "../core/l10n";
import type { ChatEvent, EventOf } from "../core/log/events";
import { lastOfType } from "../core/log/queries";
import { unique } from "../core/util";
import { describeHook, isWorthShowing } from "../core/views/hooks";
import type { ViewState } from "../core/views/protocol";
import { type Fate, fateOf, revertRemarks } from "../core/views/reverts";
import { type EventItem, type Item, itemsOf } from "../core/views/transcript";
import { CallRow } from "./call-row";
import { Button, CopyButton, Icon, IconButton, Notice } from "./controls";
import { EndCard, type Offers } from "./end-card";
import { host, run } from "./host";
import { Markdown } from "./markdown";
import { lookOfMode } from "./mode-switch";

export type OnEdit = (index: number, message: EventOf<"task">) => void;

export function Transcript({
  events,
  first,
  state,
  onEdit,
}: {
  events: ChatEvent[];
  first: number;
  state: ViewState;
  onEdit: OnEdit;
}): JSX.Element {
  const { running, live, hasVerifyCommand } = state;
  const items = useMemo(() => itemsOf(events, first), [events, first]);
  const open = items.filter((item) => item.kind === "call" && !item.result);
  const active = running ? (open.findLast((item) => item.kind === "call" && item.by) ?? open[0]) : undefined;
  // A revert that changed nothing leaves the Undo of the one before it standing.
  const last = events.findLastIndex(
    (event) => event.type === "task" || event.type === "end" || (event.type === "revert" && event.changes.length > 0),
  );
  const reverts = events.filter(({ type }) => type === "revert").length;
  const fate = useMemo(() => fateOf(events, first), [reverts, first]);
  const offers = {
    hasVerifyCommand,
    wasReadOnly: lastOfType(events, "task")?.mode === "readOnly",
    otherProfiles: state.profiles.filter((each) => each !== state.profile),
  };
  return (
    <>
      {items.map((item) => (
        <Row
          key={item.key}
          item={item}
          output={item === active ? live.output : undefined}
          offers={item.kind === "event" && item.index === first + last && !running ? offers : undefined}
          fate={item.kind === "event" && item.event.type === "end" ? fate : undefined}
          onEdit={onEdit}
        />
      ))}
      {live.reasoning && <Folded text={live.reasoning} label={t("Thinking…")} />}
      {live.text && <Markdown text={live.text} />}
      {state.queued.map((text, index) => (
        <div key={index} class="user queued">
          <p>{text}</p>
          <Notice icon="clock">{t("Joins the next turn")}</Notice>
        </div>
      ))}
    </>
  );
}

interface Extras {
  offers?: Offers;
  fate?: Fate;
  onEdit: OnEdit;
}

/** A row is built again only when its own content changes, so streaming costs the same in any chat. */
function Row({ item, output, ...extras }: { item: Item; output?: string } & Extras): ComponentChildren {
  const content = item.kind === "call" ? item.result : item.event;
  return useMemo(
    () => (item.kind === "call" ? <CallRow item={item} output={output} /> : eventRow(item, extras)),
    [
      content,
      output,
      extras.offers,
      extras.fate,
      item.kind === "event" && (item.areImagesLeftOut || item.isSentSince || item.discardedGuess),
    ],
  );
}

function eventRow(
  { event, index, areImagesLeftOut, isSentSince, discardedGuess }: EventItem,
  { offers, fate, onEdit }: Extras,
): ComponentChildren {
  switch (event.type) {
    case "task":
    case "steer":
      return <UserRow message={event} index={index} areImagesLeftOut={areImagesLeftOut} onEdit={onEdit} />;
    case "reply":
      if (discardedGuess)
        return (
          <Notice icon="discard">
            {t("No fix: {0}", discardedGuess)
              .split("`")
              .map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}{" "}
            <Button look="link" onClick={() => run("inspect", index)}>
              {t("Inspect")}
            </Button>
          </Notice>
        );
      return (
        <div class={event.text || event.reasoning ? "reply" : "reply silent"}>
          {event.reasoning && <Folded text={event.reasoning} label={t("Reasoning")} />}
          {event.text && <Markdown text={event.text} answerAt={event.inText || event.cutOff ? undefined : index} />}
          {event.cutOff && event.cutOff !== "stopped" && (
            <Notice icon="warning">{t("This reply was cut off, so nothing in it ran.")}</Notice>
          )}
          <div class="tools">
            {event.text && <CopyButton text={event.text} />}
            <IconButton icon="inspect" label={t("Inspect this turn")} onClick={() => run("inspect", index)} />
          </div>
        </div>
      );
    case "request":
      return (
        event.dryRun && (
          <p>
            <Button look="link" onClick={() => run("inspect", index, "request")}>
              {t("Show the request")}
            </Button>
          </p>
        )
      );
    case "result":
      if (event.inquiry) return <Answered {...event.inquiry} />;
      return <Markdown text={event.finalAnswer ?? ""} answerAt={index} />;
    case "briefing":
    case "rules":
      return (
        <div class="briefing chips">
          <span>{t("Attached:")}</span>
          {event.attachments.map(({ label }) => (
            <Chip key={label} label={label} />
          ))}
        </div>
      );
    case "hook":
      return (
        isWorthShowing(event) && (
          <Folded
            label={describeHook(event)}
            text={`${event.command}\n\n${event.output}`}
            isOpen={event.outcome === "failed"}
          />
        )
      );
    case "notice":
      return (
        <Notice icon={event.level}>
          {event.text}{" "}
          {event.unsent && !isSentSince && (
            <Button look="link" onClick={() => host.postMessage({ type: "sendUnsent", index })}>
              {t("Send it now")}
            </Button>
          )}
        </Notice>
      );
    case "compaction":
      return (
        <Notice icon="fold">
          {t("Compacted from about {0} to {1} tokens.", event.tokens.before, event.tokens.after)}{" "}
          <Button look="link" onClick={() => run("inspect", index + 1, "cuts")}>
            {t("Inspect")}
          </Button>
        </Notice>
      );
    case "end":
      return <EndCard end={event} index={index} offers={offers} fate={fate} />;
    case "revert":
      return (
        <Notice
          icon={event.left.length || event.staged?.length || event.changedIgnored?.length ? "warning" : "discard"}
        >
          {[
            t("Files restored and checked: {0}.", unique(event.changes.map(({ path }) => path)).length),
            ...revertRemarks(event),
          ].join("\n")}{" "}
          {offers && event.changes.length > 0 && (
            <Button look="link" onClick={() => run("undoRevert", index)}>
              {t("Undo")}
            </Button>
          )}
        </Notice>
      );
    default:
      return null;
  }
}

function UserRow({
  message,
  index,
  areImagesLeftOut,
  onEdit,
}: {
  message: EventOf<"task" | "steer">;
  areImagesLeftOut?: boolean;
  index: number;
  onEdit: OnEdit;
}): JSX.Element {
  const chips = unique(message.attachments.filter(({ standing, seen }) => !standing || seen).map(({ label }) => label));
  return (
    <div class="user">
      <h2 class="hidden-label">{t("You")}</h2>
      <p>{message.text}</p>
      {message.images.map((url, each) => (
        <img key={each} src={url} alt={t("Attached image")} />
      ))}
      {areImagesLeftOut && message.images.length > 0 && (
        <Notice icon="eye-closed">{t("Image left out of the request: the model does not see it.")}</Notice>
      )}
      <div class="chips">
        {message.type === "task" && message.mode !== "agent" && (
          <span class="chip">
            <Icon name={lookOfMode(message.mode).icon} />
            {lookOfMode(message.mode).name}
          </span>
        )}
        {chips.map((label) => (
          <Chip key={label} label={label} />
        ))}
      </div>
      {/* A chat branches, and files are restored, only between tasks. */}
      {message.type === "task" && (
        <div class="tools">
          <IconButton icon="edit" label={t("Edit and send again")} onClick={() => onEdit(index, message)} />
          <IconButton icon="discard" label={t("Restore files to here")} onClick={() => run("restoreTo", index)} />
        </div>
      )}
    </div>
  );
}

function Answered({ question, answer }: { question: string; answer: string }): JSX.Element {
  return (
    <>
      <p class="verbatim">{question}</p>
      <div class="user">
        <h2 class="hidden-label">{t("You")}</h2>
        <p>{answer}</p>
      </div>
    </>
  );
}

function Chip({ label }: { label: string }): JSX.Element {
  return (
    <span class="chip" title={label}>
      <span class="target">{label}</span>
    </span>
  );
}

function Folded({ text, label, isOpen }: { text: string; label: string; isOpen?: boolean }): JSX.Element {
  return (
    <details class="reasoning" open={isOpen}>
      <summary>
        <Icon name="chevron-right" />
        {label}
      </summary>
      <p>{text}</p>
    </details>
  );
}
