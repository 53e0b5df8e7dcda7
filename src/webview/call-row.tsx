import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../core/l10n";
import { editsOf } from "../core/log/queries";
import { sum } from "../core/util";
import { targetOf } from "../core/views/calls";
import type { CallItem } from "../core/views/transcript";
import { Button, Icon, LineCounts, PathLabel, Scrollable } from "./controls";
import { host, run, useHostMessage } from "./host";
import { Code } from "./markdown";

function lookOf({ call, by }: CallItem): [icon: string, verb: string] {
  const looks = new Map<string, [string, string]>([
    ["read_file", ["file", t("Read")]],
    ["list_files", ["folder", t("List")]],
    ["search_files", ["search", t("Search")]],
    ["write_file", ["new-file", t("Write")]],
    ["edit_file", ["edit", t("Edit")]],
    ["apply_block", ["edit", t("Edit")]],
    ["apply_patch", ["edit", t("Edit")]],
    ["move_file", ["arrow-right", t("Move")]],
    ["delete_file", ["trash", t("Delete")]],
    ["rename_symbol", ["symbol-method", t("Rename")]],
    ["restore_file", ["discard", t("Take back")]],
    ["final_answer", ["comment", t("Answer")]],
    ["run_command", by === "verify" ? ["beaker", t("Verify")] : ["terminal", t("Run")]],
    ["read_output", ["output", t("Output")]],
    ["navigate", ["symbol-method", t("Find")]],
    ["ask_user", ["question", t("Ask")]],
    ["update_plan", ["checklist", t("Plan")]],
    ["code", ["code", t("Run code")]],
  ]);
  return looks.get(call.name) ?? ["plug", call.name];
}

function Outcome({ result }: Pick<CallItem, "result">): JSX.Element | null {
  if (!result) return null;
  const words = {
    error: t("failed"),
    denied: result.blocked ? t("refused") : t("not run"),
    interrupted: t("stopped"),
    ok: result.ran?.exitCode ? t("exit {0}", result.ran.exitCode) : "",
  }[result.outcome];
  if (result.ran?.isOverdue) return <span class="outcome interrupted">{t("in the background")}</span>;
  if (words) return <span class={`outcome ${result.outcome}`}>{words}</span>;
  const edits = editsOf(result).filter(({ line, added, removed }) => line || added || removed);
  return edits.length ? (
    <LineCounts added={sum(edits.map(({ added }) => added))} removed={sum(edits.map(({ removed }) => removed))} />
  ) : (
    <span class="succeeded" role="img" aria-label={t("succeeded")}>
      <Icon name="check" />
    </span>
  );
}

const WITHOUT_TARGET = /^(code|final_answer|ask_user|update_plan)$/;
const ABOUT_A_FILE = /^((read|write|edit|delete|restore)_file|apply_(block|patch))$/;

const duration = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

/** `output` is set while this is the call that is running. */
export function CallRow({ item, output }: { item: CallItem; output?: string }): JSX.Element {
  const { call, result, resultIndex, by } = item;
  const [isOpen, setOpen] = useState(false);
  const [icon, verb] = lookOf(item);
  const target = WITHOUT_TARGET.test(call.name) ? "" : (result?.ran?.command ?? targetOf(call));
  return (
    <div class={by === "code" ? "call nested" : "call"}>
      <button type="button" class="call-line" aria-expanded={isOpen} title={target} onClick={() => setOpen(!isOpen)}>
        <Icon name={output === undefined ? icon : "loading"} spin={output !== undefined} />
        <span class="verb">{verb}</span>{" "}
        {ABOUT_A_FILE.test(call.name) && !target.includes(", ") ? (
          <PathLabel path={target} />
        ) : (
          <span class="target">{target}</span>
        )}{" "}
        <Outcome result={result} />{" "}
        {result && (result.ms > 0 || result.outcome === "ok") && call.name !== "ask_user" && (
          <span class="time duration">{duration(result.ms)}</span>
        )}
      </button>
      {output && (
        <div class="call-detail live">
          <Scrollable>{isOpen ? output : output.trimEnd().split("\n").slice(-4).join("\n")}</Scrollable>
        </div>
      )}
      {isOpen && resultIndex !== undefined && (
        <Detail index={resultIndex} path={result?.edit?.path ?? result?.seen?.path} line={result?.edit?.line} />
      )}
    </div>
  );
}

function Detail({ index, path, line }: { index: number; path?: string; line?: number }): JSX.Element {
  const [detail, setDetail] = useState<{ text: string; diff?: string }>();
  useHostMessage((message) => message.type === "detail" && message.index === index && setDetail(message), [index]);
  useEffect(() => host.postMessage({ type: "detail", index }), [index]);
  return (
    <div class="call-detail">
      {detail?.diff && <Code code={detail.diff} language="diff" />}
      {detail && <Code code={detail.text.replace(/^\n+/, "")} language="" />}
      <div class="links">
        {path && (
          <Button look="link" onClick={() => host.postMessage({ type: "open", path, line })}>
            {t("Open file")}
          </Button>
        )}
        <Button look="link" onClick={() => run("inspect", index)}>
          {t("Inspect")}
        </Button>
      </div>
    </div>
  );
}
