import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../core/l10n";
import { host } from "./host";

export function Icon({ name, spin }: { name: string; spin?: boolean }): JSX.Element {
  return <span class={`codicon codicon-${name}${spin ? " spin" : ""}`} aria-hidden="true" />;
}

export function IconButton({ icon, label, onClick }: { icon: string; label: string; onClick(): void }): JSX.Element {
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Button({
  look = "secondary",
  onClick,
  children,
}: {
  look?: "primary" | "secondary" | "link";
  onClick(): void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <button type="button" class={look} onClick={onClick}>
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
