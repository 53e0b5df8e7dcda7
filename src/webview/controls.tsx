import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../core/l10n";
import { host } from "./host";

export function Icon({ name, spin }: { name: string; spin?: boolean }): JSX.Element {
  return <span class={`codicon codicon-${name}${spin ? " spin" : ""}`} aria-hidden="true" />;
}

/** The second click of a double click would send again, or press whatever has taken the button's place. */
export function once(onClick: () => void): (event: MouseEvent) => void {
  return ({ detail }) => detail <= 1 && onClick();
}

/** False for the first moment of a card, which may have appeared under a click that was meant for something else. */
export function useSettled(): boolean {
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), 400);
    return () => clearTimeout(timer);
  }, []);
  return isSettled;
}

/** A field of several lines. The chat's input stays the view's only textarea, which scripts rely on. */
export function TextField({
  label,
  initial,
  onInput,
}: {
  label: string;
  initial: string;
  onInput(text: string): void;
}): JSX.Element {
  const field = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (field.current) field.current.textContent = initial;
  }, []);
  return (
    // biome-ignore lint/a11y/useSemanticElements: see above
    <div
      ref={field}
      class="field"
      role="textbox"
      tabIndex={0}
      aria-multiline="true"
      aria-label={label}
      contentEditable="plaintext-only"
      spellcheck={false}
      // biome-ignore lint/performance/useDomNodeTextContent: the browser may store a typed line break as an element
      onInput={({ currentTarget }) => onInput(currentTarget.innerText)}
    />
  );
}

export function IconButton({ icon, label, onClick }: { icon: string; label: string; onClick(): void }): JSX.Element {
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} onClick={once(onClick)}>
      <Icon name={icon} />
    </button>
  );
}

export function Button({
  look = "secondary",
  disabled,
  title,
  onClick,
  children,
}: {
  look?: "primary" | "secondary" | "link";
  disabled?: boolean;
  title?: string;
  onClick(): void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <button type="button" class={look} disabled={disabled} title={title} onClick={once(onClick)}>
      {children}
    </button>
  );
}

export function CopyButton({ text }: { text: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    host.postMessage({ type: "copy", text });
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return <IconButton icon={copied ? "check" : "copy"} label={copied ? t("Copied") : t("Copy")} onClick={copy} />;
}

/** The name and then its folder, as VS Code lists files, so that a narrow view cuts off the folder. */
export function PathLabel({ path }: { path: string }): JSX.Element {
  const [, folder, name = path] = /^(.+)\/(.+)$/.exec(path) ?? [];
  return (
    <span class="target">
      {name} {folder && <span class="folder">{folder}</span>}
    </span>
  );
}

export function LineCounts({ added, removed }: { added?: number; removed?: number }): JSX.Element | null {
  return added === undefined ? null : (
    <span class="counts">
      <span class="added">+{added}</span> <span class="removed">−{removed}</span>
    </span>
  );
}

/** Focusable, so that the keyboard can scroll it. */
export function Scrollable({ children }: { children: ComponentChildren }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must be reachable by keyboard
  return <pre tabIndex={0}>{children}</pre>;
}

export function Notice({ icon, children }: { icon: string; children: ComponentChildren }): JSX.Element {
  return (
    <p class="notice">
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}
