import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/transcript.css";
import "./styles/input.css";
import "./styles/cards.css";
import { type JSX, render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { setTranslations, t } from "../core/l10n";
import type { ChatEvent } from "../core/log/events";
import type { ViewState } from "../core/views/protocol";
import { selectionOf } from "../core/views/transcript";
import { Approval } from "./approval-card";
import { Commit, Inquiry, Plan, Review } from "./cards";
import { Button, IconButton } from "./controls";
import { useFollowing } from "./following";
import { host, useHostMessage } from "./host";
import { type Editing, Input } from "./input";
import { reportTyping } from "./keyboard";
import { Activity, Meters, Servers, Welcome } from "./panels";
import { Transcript } from "./transcript";

interface View {
  chatId: string;
  /** The position in the chat of `events[0]`. */
  first: number;
  events: ChatEvent[];
  state: ViewState;
}

function App(): JSX.Element | null {
  const [view, setView] = useState<View>();
  useHostMessage((message) => {
    if (message.type !== "update") return;
    const { chatId, from, events, replace, state, continuesReply } = message;
    setView((old) => {
      if (replace || !old) return { chatId, first: from, events, state };
      const [had, { live }] = [old.state.live, state];
      const whole = continuesReply
        ? { ...live, text: had.text + live.text, reasoning: had.reasoning + live.reasoning }
        : live;
      return {
        ...old,
        state: { ...state, live: whole },
        events: events.length ? [...old.events, ...events] : old.events,
      };
    });
  });
  useEffect(() => host.postMessage({ type: "ready" }), []);
  return view ? <Chat {...view} /> : null;
}

function Chat({ chatId, first, events, state }: View): JSX.Element {
  const [editing, setEditing] = useState<Editing>();
  const { scroller, content, isFollowing, follow, stay, onScroll } = useFollowing(first);
  const earlier = useMemo(
    () => events.flatMap((event) => (event.type === "task" || event.type === "steer" ? event.text : [])),
    [events],
  );
  const sent = [...earlier, ...state.queued];
  useEffect(() => {
    setEditing(undefined);
    follow();
  }, [chatId]);
  useEffect(() => {
    if (state.running) follow();
  }, [state.running]);
  const onUnfold = ({ target }: MouseEvent): void => {
    if (!state.running && (target as Element).closest('[aria-expanded="false"], details:not([open]) > summary')) stay();
  };
  return (
    <main>
      <div class="scroller" ref={scroller} onScroll={onScroll} onClickCapture={onUnfold}>
        <div
          class="column transcript"
          ref={content}
          role="log"
          aria-label={t("Chat")}
          aria-busy={Boolean(state.live.text)}
        >
          {first > 0 && (
            <Button look="link" onClick={() => host.postMessage({ type: "showEarlier" })}>
              {t("Show earlier messages")}
            </Button>
          )}
          {!events.length && !state.running && <Welcome model={state.model} mode={state.mode} />}
          <Transcript
            key={chatId}
            events={events}
            first={first}
            state={state}
            onEdit={(index, message) => {
              const { text, images, mode } = message;
              const chip = selectionOf(message)[0]?.label;
              setEditing({ index, text, images, mode, chip, keepsSelection: true });
            }}
          />
        </div>
      </div>
      <div class="column dock">
        {!isFollowing && (
          <div class="to-latest">
            <IconButton icon="arrow-down" label={t("Go to the latest message")} onClick={follow} />
          </div>
        )}
        <Pinned state={state} />
        <Activity state={state} />
        <Input
          state={state}
          earlier={sent}
          editing={editing}
          onEdit={setEditing}
          onDone={() => setEditing(undefined)}
          onSend={follow}
        />
        <Meters state={state} />
        {state.servers.length > 0 && <Servers servers={state.servers} />}
      </div>
    </main>
  );
}

function Pinned({ state: { plan, review, approvals, inquiry, commit } }: { state: ViewState }): JSX.Element {
  const [approval] = approvals;
  return (
    <div class="pinned">
      {plan.length > 0 && <Plan plan={plan} isCrowded={Boolean(review || approval || inquiry || commit)} />}
      {review && <Review key={`review ${review.id}`} review={review} />}
      {inquiry && <Inquiry key={`inquiry ${inquiry.id}`} inquiry={inquiry} />}
      {commit && <Commit key={`commit ${commit.id}`} card={commit} />}
      {approval && <Approval key={`approval ${approval.id}`} card={approval} />}
    </div>
  );
}

reportTyping();
setTranslations(
  JSON.parse(document.getElementById("translations")?.textContent ?? "{}"),
  document.documentElement.lang,
);
render(<App />, document.body.appendChild(document.createElement("div")));
