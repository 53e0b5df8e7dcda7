import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../core/l10n";
import type { Mode } from "../core/log/events";
import { shortModelName } from "../core/views/model-name";
import type { Replaced, ViewState } from "../core/views/protocol";
import { type Suggestion, useSuggestions } from "./completions";
import { Icon, IconButton, PathLabel } from "./controls";
import { host, run, useHostMessage } from "./host";
import { ModeSwitch } from "./mode-switch";
import { ProfileSwitch } from "./profiles";

export interface Editing extends Replaced {
  text: string;
  images: string[];
  /** The label of the selection or file that the message had. */
  chip?: string;
}

interface Props {
  state: ViewState;
  /** What the user has sent, oldest first. */
  earlier: string[];
  editing?: Editing;
  onEdit(editing: Editing): void;
  onDone(): void;
  onSend(): void;
}

const MAX_IMAGE_BYTES = 5 * 1024 * 1024;
const MAX_IMAGES = 4;

export function Input({ state, earlier, editing, onEdit, onDone, onSend }: Props): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  const [{ text, caret }, setDraft] = useState({ text: host.getState()?.draft ?? "", caret: 0 });
  const [images, setImages] = useState<string[]>([]);
  const [complaint, setComplaint] = useState("");
  const [chosen, setChosen] = useState(0);
  const [recalled, setRecalled] = useState(0);
  /** What was in the box before an earlier message took its place. */
  const setAside = useRef<{ text: string; images: string[] }>(undefined);
  const suggestions = useSuggestions(text.slice(0, caret));

  /** A caret of 0 shows no suggestions. */
  const write = (next: string, at = 0): void => {
    if (box.current) box.current.value = next;
    setDraft({ text: next, caret: at });
    setChosen(0);
    host.setState({ draft: next });
  };
  useEffect(() => {
    const focus = (): unknown => document.activeElement === document.body && box.current?.focus();
    const later = (): unknown => setTimeout(focus);
    if (document.hasFocus()) focus();
    addEventListener("focus", later);
    return () => removeEventListener("focus", later);
  }, []);
  useLayoutEffect(() => {
    const next = editing ?? setAside.current;
    setAside.current = editing && (setAside.current ?? { text, images });
    if (!next) return;
    write(next.text);
    setImages(next.images);
    box.current?.focus();
  }, [editing?.index]);
  useKeptDraft(text, images);
  useHostMessage((message) => {
    if (message.type === "draft" && message.text !== undefined) write(message.text);
    if (message.type === "draft" && message.images) setImages(message.images);
    if (message.type === "focus") box.current?.focus();
    if (message.type !== "insert") return;
    write(`${box.current?.value.trimEnd() ?? ""} ${message.text} `.trimStart());
    box.current?.focus();
  });

  const closeSuggestions = (): void => setDraft((old) => ({ ...old, caret: 0 }));
  const send = (): void => {
    const typed = box.current?.value ?? "";
    if (!typed.trim()) return;
    const replaces = editing && { index: editing.index, mode: editing.mode, keepsSelection: editing.keepsSelection };
    host.postMessage({ type: "send", text: typed, images, replaces });
    write("");
    setImages([]);
    setComplaint("");
    setRecalled(0);
    onDone();
    onSend();
    box.current?.focus();
  };
  const accept = ({ completed }: Suggestion): void => {
    write(completed + text.slice(caret));
    box.current?.focus();
    box.current?.setSelectionRange(completed.length, completed.length);
  };
  const recall = (steps: number): void => {
    setRecalled(steps);
    write(steps ? (earlier.at(-steps) ?? "") : "");
  };

  const actionFor = ({ key, shiftKey }: KeyboardEvent): (() => void) | undefined => {
    const suggestion = suggestions[chosen];
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (suggestion && step) return () => setChosen((chosen + step + suggestions.length) % suggestions.length);
    if (suggestion && (key === "Enter" || key === "Tab") && !shiftKey) return () => accept(suggestion);
    if (key === "Escape") return suggestion ? () => write(text) : editing && onDone;
    if (key === "Enter" && !shiftKey) return send;
    const isRecalling = text === (recalled ? earlier.at(-recalled) : "");
    return step && isRecalling && recalled - step >= 0 && recalled - step <= earlier.length
      ? () => recall(recalled - step)
      : undefined;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // While an IME is composing, Enter and the arrows are its own. Safari says so only through key code 229.
    const action = event.isComposing || event.keyCode === 229 ? undefined : actionFor(event);
    if (action) event.preventDefault();
    action?.();
    if (/^(ArrowLeft|ArrowRight|Home|End)$/.test(event.key)) closeSuggestions();
  };
  const onPaste = ({ clipboardData }: ClipboardEvent): void => {
    const pasted = [...(clipboardData?.files ?? [])].filter(({ type }) => /^image\/(png|jpeg|gif|webp)$/.test(type));
    const fit = images.length + pasted.length <= MAX_IMAGES && pasted.every(({ size }) => size <= MAX_IMAGE_BYTES);
    setComplaint(fit ? "" : t("A message can hold 4 images of up to 5 MB each."));
    for (const file of fit ? pasted : []) {
      const reader = new FileReader();
      reader.onload = () => setImages((old) => [...old, String(reader.result)]);
      reader.readAsDataURL(file);
    }
  };

  const setMode = (mode: Mode): void => {
    if (editing) onEdit({ ...editing, mode });
    else host.postMessage({ type: "setMode", mode });
    box.current?.focus();
  };
  const stop = (): void => {
    run("stop");
    box.current?.focus();
  };
  const chip = editing ? editing.keepsSelection && editing.chip : state.chip;
  const removeChip = (): void =>
    editing ? onEdit({ ...editing, keepsSelection: false }) : host.postMessage({ type: "removeChip" });
  const effortLabel = t("Reasoning effort: {0}", state.effort || t("Default"));
  return (
    <div class="input">
      {suggestions.length > 0 && <Suggestions items={suggestions} chosen={chosen} onPick={accept} />}
      <div class="chips">
        {editing && <Chip icon="edit" label={t("Editing: this starts a new branch")} onRemove={onDone} />}
        {chip && <Chip icon="file" label={chip} onRemove={removeChip} />}
        {images.map((url, index) => (
          <Chip
            key={index}
            icon={<img src={url} alt="" />}
            label={t("Image {0}", index + 1)}
            onRemove={() => setImages(images.toSpliced(index, 1))}
          />
        ))}
      </div>
      {complaint && (
        <p class="notice" role="alert">
          {complaint}
        </p>
      )}
      <textarea
        ref={box}
        rows={1}
        defaultValue={host.getState()?.draft}
        aria-label={t("Message to MyAgent")}
        aria-controls={suggestions.length ? "suggestions" : undefined}
        aria-activedescendant={suggestions.length ? `suggestion-${chosen}` : undefined}
        placeholder={placeholderOf(state)}
        onInput={({ currentTarget }) => {
          setDraft({ text: currentTarget.value, caret: currentTarget.selectionStart });
          setChosen(0);
          setRecalled(0);
          host.setState({ draft: currentTarget.value });
        }}
        onBlur={closeSuggestions}
        onClick={closeSuggestions}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <ProfileSwitch {...state} />
      <div class="toolbar">
        <ModeSwitch mode={(editing ?? state).mode} disabled={state.running && !editing} onChange={setMode} />
        <div class="model-choice">
          <button
            type="button"
            class="picker model"
            title={`${t("Switch model")}: ${state.model}`}
            onClick={() => run("switchModel")}
          >
            <span class="target">{shortModelName(state.model) || t("No model")}</span>
            <Icon name="chevron-down" />
          </button>
          {state.model && (
            <button
              type="button"
              class="picker"
              title={effortLabel}
              aria-label={effortLabel}
              onClick={() => run("switchReasoning")}
            >
              <Icon name="lightbulb" />
              {state.effort}
            </button>
          )}
        </div>
        <div class="sending">
          {state.running && <IconButton icon="stop-circle" label={t("Stop")} onClick={stop} />}
          <IconButton icon="send" label={t("Send")} onClick={send} />
        </div>
      </div>
    </div>
  );
}

function placeholderOf({ inquiry, running }: ViewState): string {
  if (inquiry) return t("Type your answer");
  return running ? t("Steer the running task") : t("Describe a task. @ adds files");
}

/** Tells the host of each change, but not of how the input starts out, which the host's draft is about to replace. */
function useKeptDraft(text: string, images: string[]): void {
  const kept = useRef({ text, images });
  useLayoutEffect(() => {
    if (text !== kept.current.text) host.postMessage({ type: "draftText", text });
    if (images !== kept.current.images) host.postMessage({ type: "draftImages", images });
    kept.current = { text, images };
  }, [text, images]);
}

function Chip({ icon, label, onRemove }: { icon: string | JSX.Element; label: string; onRemove(): void }): JSX.Element {
  return (
    <span class="chip" title={label}>
      {typeof icon === "string" ? <Icon name={icon} /> : icon}
      <span class="target">{label}</span>
      <IconButton icon="close" label={t("Remove {0}", label)} onClick={onRemove} />
    </span>
  );
}

function Suggestions({
  items,
  chosen,
  onPick,
}: {
  items: Suggestion[];
  chosen: number;
  onPick(item: Suggestion): void;
}): JSX.Element {
  useEffect(() => {
    document.getElementById(`suggestion-${chosen}`)?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  return (
    <div class="suggestions" id="suggestions" role="listbox" aria-label={t("Suggestions")}>
      {items.map((item, index) => (
        <button
          type="button"
          key={item.value}
          id={`suggestion-${index}`}
          class="call-line"
          role="option"
          aria-selected={index === chosen}
          tabIndex={-1}
          title={item.value}
          // The box keeps the keyboard: losing it would close this list before the click.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onPick(item)}
        >
          <Icon name={item.icon} />
          <PathLabel path={item.value} />
        </button>
      ))}
    </div>
  );
}
