/** How model families write a call as text. At each opening marker, the first row that reads a call wins. */
import { braces, type Format, json, keyedJson, namedJson, parameters, patch, python } from "./call-bodies";
import { anyOf } from "./cursor";

/** Builds a marker from parts. NAME stands for a tool's or an argument's name, and is captured. */
function marker(...parts: RegExp[]): RegExp {
  const source = parts.map((part) => part.source).join("");
  return new RegExp(source.replaceAll("NAME", String.raw`([\w.-]{1,128})`));
}

/** DeepSeek's and Step's bars are full-width. Servers also pass them on doubled, or as ASCII. */
const DSML = /[｜|]{1,2}DSML[｜|]{1,2} ?/;
const CALL_BEGIN = /<[｜|]tool[▁_]call[▁_]begin[｜|]>\s*/;
const CALL_END = /<[｜|]tool[▁_]call[▁_]end[｜|]>/;
const SEPARATOR = /<[｜|]tool[▁_]sep[｜|]>/;
const CALLS = /<[｜|]tool[▁_]calls?[▁_](?:section_)?(?:begin|end)[｜|]>/;
const MINIMAX = /\]<\]minimax\[>\[/;
/** Hunyuan's tags may carry a suffix, as in `<tool_call:opensource>`, and LongCat's a prefix. */
const tag = (name: string): RegExp => new RegExp(`<${name.replace(/^\/?/, "$&(?:longcat_)?")}(?::\\w+)?>`);

export const FORMATS: Record<string, Format> = {
  "Hermes, Qwen, SmolLM, Granite 4": {
    open: tag("tool_call"),
    body: json,
    close: tag("/tool_call"),
    wrapper: /<\/?tool_calls?>/,
  },
  "Hunyuan A13B, Jamba": { open: /<tool_calls>/, body: json, close: /<\/tool_calls>/, wrapper: /<\/?answer>/ },
  Nemotron: { open: /<TOOLCALL>/, body: json, close: /<\/TOOLCALL>/ },
  "Granite 3, Phi-4": { open: /<\|tool_call\|>/, body: json, close: /<\|\/tool_call\|>/ },
  "Granite 20B": { open: /<function_call>/, body: json, close: /<\/function_call>/ },
  "Phi-4-mini, FireFunction": { open: /\bfunctools(?=\[\s*\{)/, body: json },
  "Command R7B, Command A": { open: /<\|START_ACTION\|>/, body: json, close: /<\|END_ACTION\|>/ },
  "Command R": { open: /\bAction:\s*```json\s(?=\s*\[\s*\{\s*"tool_name")/, body: json, close: /```/, isPlain: true },
  InternLM: { open: /<\|action_start\|> ?<\|plugin\|>/, body: json, close: /<\|action_end\|>/ },
  GigaChat: { open: /function call<\|role_sep\|>|<\|function_call\|>/, body: json, wrapper: /<\|message_sep\|>/ },
  "Llama 3": { open: /<\|python_tag\|>/, body: json, close: /<\|eo[mt]_id\|>/ },
  Mistral: { open: /\[TOOL_CALLS\]/, body: json },
  "LFM2 with JSON": { open: /<\|tool_call_start\|>(?=\s*(?:\[\s*)?\{)/, body: json, close: /<\|tool_call_end\|>/ },
  Apertus: { open: /<\|tools_prefix\|>/, body: keyedJson, close: /<\|tools_suffix\|>/ },

  "Mistral with [ARGS], Devstral": {
    open: marker(/\[TOOL_CALLS\]NAME(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?/),
    body: namedJson,
  },
  "DeepSeek V3, R1": {
    open: marker(CALL_BEGIN, /function/, SEPARATOR, /NAME\s*```(?:json)?/),
    body: namedJson,
    close: /```/,
    wrapper: CALLS,
  },
  "DeepSeek V3.1": { open: marker(CALL_BEGIN, /NAME\s*/, SEPARATOR), body: namedJson, close: CALL_END, wrapper: CALLS },
  "Kimi K2": {
    open: marker(CALL_BEGIN, /NAME(?::\d+)?\s*<\|tool_call_argument_begin\|>/),
    body: namedJson,
    close: CALL_END,
    wrapper: CALLS,
  },
  "gpt-oss (harmony)": {
    open: marker(/(?:<\|start\|>assistant|<\|channel\|>\w+) ?to=NAME(?![\w.-])[^{]{0,80}?<\|message\|>/),
    body: namedJson,
    close: /<\|call\|>/,
    wrapper: /<\|start\|>assistant|<\|end\|>/,
  },

  "Qwen3-Coder, Step 3.5, Seed-OSS, Llama's <function=…>": {
    open: marker(/<function=NAME>/),
    body: parameters({ open: marker(/<parameter=NAME>/), close: /<\/parameter>/, isPadded: true }),
    close: /<\/function>/,
    wrapper: /<\/?(?:seed:)?tool_call>/,
  },
  "DeepSeek V3.2, V4 (DSML)": {
    open: marker(/</, DSML, /invoke name="NAME"\s*>/),
    body: parameters({
      open: marker(/</, DSML, /parameter name="NAME"(?: string="(?:true|(false))")?\s*>/),
      close: marker(/<\//, DSML, /parameter>/),
    }),
    close: marker(/<\//, DSML, /invoke>/),
    wrapper: marker(/<\/?/, DSML, /(?:function_|tool_)?calls>/),
  },
  "MiniMax M3": {
    open: marker(MINIMAX, /<invoke name="NAME">/),
    body: parameters({ open: marker(MINIMAX, /<NAME>/), close: "]<]minimax[>[</$1>" }),
    close: marker(MINIMAX, /<\/invoke>/),
    wrapper: marker(MINIMAX, /<\/?tool_call>/),
  },
  "MiniMax M2, Step 3": {
    open: marker(/<(?:\w+:)?invoke name=["']?NAME["']?>/),
    body: parameters({ open: marker(/<(?:\w+:)?parameter name=["']?NAME["']?>/), close: /<\/(?:\w+:)?parameter>/ }),
    close: /<\/(?:\w+:)?invoke>/,
    wrapper: anyOf(/<\/?(?:\w+:)?(?:tool_calls?|function_calls)>/, marker(/(?:function)?/, SEPARATOR), CALLS),
  },
  "GLM, Hunyuan 3, LongCat": {
    open: marker(tag("tool_call"), /\s*NAME(?:\s*<tool_sep(?::\w+)?>)?/),
    body: parameters({
      open: marker(tag("arg_key"), /NAME/, tag("/arg_key"), /\s*/, tag("arg_value")),
      close: tag("/arg_value"),
    }),
    close: tag("/tool_call"),
    wrapper: /<\/?tool_calls(?::\w+)?>/,
  },
  "MiniCPM 5": {
    open: marker(/<function name=["']NAME["']>/),
    body: parameters({ open: marker(/<param name=["']NAME["']>/), close: /<\/param>/, hasCdata: true }),
    close: /<\/function>/,
    wrapper: /<\/?tool_call>/,
  },
  "Kimi K3": {
    open: marker(/<\|open\|>call tool="NAME"(?: index="\d+")?<\|sep\|>/),
    body: parameters({
      open: marker(/<\|open\|>argument key="NAME"(?: type="(?:string|(\w+))")?<\|sep\|>/),
      close: /<\|close\|>argument<\|sep\|>/,
    }),
    close: /<\|close\|>call<\|sep\|>/,
    wrapper: /<\|(?:open|close)\|>(?:tools|response|message)<\|sep\|>/,
  },

  "Gemma 4": {
    open: marker(/<\|tool_call>\s*call:(?:\w+:)?NAME/),
    body: braces,
    close: /<tool_call\|>/,
    wrapper: /<\|tool_response>/,
  },
  FunctionGemma: {
    open: marker(/<start_function_call>\s*call:NAME/),
    body: braces,
    close: /<end_function_call>/,
    wrapper: /<start_function_response>/,
  },

  "Gemma 3": { open: /```tool_code[ \t]*\r?\n/, body: python, close: /```/, isPlain: true },
  "LFM2, MiniCPM 3 and 4": {
    open: /<\|tool_call_start\|>(?:\s*```python)?/,
    body: python,
    close: /(?:```\s*)?<\|tool_call_end\|>/,
  },
  "Llama 4": { open: /<\|python_(?:start|tag)\|>/, body: python, close: /<\|(?:python_end|eo[mt]_id)\|>/ },
  "Olmo 3": { open: /<function_calls>/, body: python, close: /<\/function_calls>/ },

  "A patch": {
    open: /(?=\*\*\* Begin Patch[ \t]*\r?\n)/,
    body: patch,
    wrapper: /apply_patch <<\s?["']?EOF["']?|\bEOF\b|\*\*\* End Patch/,
    isPlain: true,
  },
};

/** These have no markers, so they count only as the whole reply. */
export const BARE_FORMATS: Format[] = [
  { open: /(?=[[{])/, body: json, isPlain: true },
  { open: /(?=\[)/, body: python, isPlain: true },
];
