/** Turns calls in other agents' vocabulary, which models are trained on, into calls of our tools. Never advertised. */
import type { Call } from "../../log/events";
import { isRecord, parseJson } from "../../util";
import { type Args, has, type Step } from "./arguments";
import { aliasedTool, EDITORS, TOOLS, translate, translateEditor } from "./vocabulary";

/** Without the namespace, call number or leaked tokens that some models put around a name. */
function bareName(name: string): string {
  return name.trim().replace(/^(?:functions|repo_browser|default_api|tools?)[.:]|:\d+$|<\|.*$/gs, "");
}

/** Whether `name` is one of `names`, or stands for one. */
export function isKnownName(name: string, names: readonly string[]): boolean {
  const bare = bareName(name);
  return [name, bare, has(EDITORS, bare) ? "read_file" : aliasedTool(bare)].some(
    (each) => each && names.includes(each),
  );
}

/** The calls of our tools that `call` stands for. One that needs nothing, or cannot be resolved, comes back as it is. */
export function resolveCall(call: Call, names: readonly string[]): Call[] {
  const name = names.includes(call.name) ? call.name : bareName(call.name);
  const isReal = names.includes(name);
  if (isReal && !Object.hasOwn(TOOLS, name)) return [{ ...call, name }];
  const tool = aliasedTool(name);
  const written = argumentsOf(call.arguments, tool);
  if (!written) return [call];
  const steps = has(EDITORS, name) ? translateEditor(written) : translate(tool ?? "", written, isReal ? "" : name);
  if (!steps?.every(([each]) => names.includes(each))) {
    // Our own tool would ignore the argument and run. Under a name that no tool has, the call fails instead.
    const known = isReal ? Object.entries(TOOLS[name]?.args ?? {}).flat() : undefined;
    const lost = Object.keys(written).filter((key) => known && !has(known.join(" "), key));
    return [lost.length ? { ...call, name: `${name}_with_${lost.join("_")}` } : call];
  }
  const isSame = ([each, args]: Step): boolean =>
    each === call.name &&
    Object.entries(args).every(
      ([key, value]) => value === undefined || JSON.stringify(value) === JSON.stringify(written[key]),
    );
  if (steps.length === 1 && steps.every(isSame) && !isBarePatch(call.arguments)) return [call];
  const { id, extra } = call;
  return steps.map(([each, args], index) => ({
    id,
    name: each,
    arguments: JSON.stringify(args),
    ...(index === 0 && extra !== undefined && { extra }),
  }));
}

const isBarePatch = (json: string): boolean => /^\s*(?:"|\[|\*\*\*|apply_patch)/.test(json);

function argumentsOf(json: string, tool: string | undefined): Args | undefined {
  const value = parseJson(json.trim() || "{}");
  if (isRecord(value)) return value;
  // apply_patch was trained as a tool that takes plain text.
  return tool === "apply_patch" && isBarePatch(json) ? { patch: value ?? json } : undefined;
}
