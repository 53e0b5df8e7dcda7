import { describe, expect, test } from "vitest";
import { recoverFromText } from "../../../src/model/text-calls";
import { UNFINISHED_CALLS } from "../../rig/unfinished-calls.mjs";

const OFFERED = ["read_file", "write_file", "run_command"];
const recover = (text, more = {}, offered = OFFERED) =>
  recoverFromText({ text, reasoning: "", calls: [], hitLimit: false, ...more }, offered);
const parsed = ({ calls }) => calls.map((call) => [call.name, JSON.parse(call.arguments)]);

const J = JSON.stringify;
const N = "write_file";
const args = (v) => J({ content: v });
const object = (v) => J({ name: N, arguments: { content: v } });
const dsml = (bar, calls) => [
  `<${bar}${calls}>\n`,
  (v) =>
    `<${bar}invoke name="${N}">\n<${bar}parameter name="content" string="true">${v}</${bar}parameter>\n</${bar}invoke>\n`,
  `</${bar}${calls}>`,
];
const deepSeek = (call) => [
  "<｜tool▁calls▁begin｜>",
  (v) => `<｜tool▁call▁begin｜>${call(v)}<｜tool▁call▁end｜>`,
  "<｜tool▁calls▁end｜>",
];
const single = (call) => ["", call, ""];
const qwen = (v) => `<function=${N}>\n<parameter=content>\n${v}\n</parameter>\n</function>`;
const M3 = "]<]minimax[>[";

/** What comes before the calls, one call that writes `v`, and what comes after. */
const SAMPLES = {
  Hermes: single((v) => `<tool_call>\n${object(v)}\n</tool_call>`),
  "Hunyuan A13B": single((v) => `<tool_calls>[${object(v)}]</tool_calls>`),
  Nemotron: single((v) => `<TOOLCALL>[${object(v)}]</TOOLCALL>`),
  "Granite 3": single((v) => `<|tool_call|>[${object(v)}]`),
  "Granite 20B": single((v) => `<function_call> ${object(v)}`),
  "Phi-4-mini": single((v) => `functools[${object(v)}]`),
  "Command R7B": single(
    (v) => `<|START_ACTION|>[{"tool_call_id":"0","tool_name":"${N}","parameters":${args(v)}}]<|END_ACTION|>`,
  ),
  "Command R": single((v) => `Action: \`\`\`json\n[{"tool_name":"${N}","parameters":${args(v)}}]\n\`\`\`\n`),
  InternLM: single((v) => `<|action_start|><|plugin|>\n${object(v)}<|action_end|>`),
  GigaChat: single((v) => `<|message_sep|>\n\nfunction call<|role_sep|>\n${object(v)}`),
  "Llama 3": single((v) => `<|python_tag|>${object(v)}<|eom_id|>`),
  Apertus: single((v) => `<|tools_prefix|>[{"${N}":${args(v)}}]<|tools_suffix|>`),
  Devstral: single((v) => `[TOOL_CALLS]${N}[ARGS]${args(v)}`),
  "DeepSeek V3": deepSeek((v) => `function<｜tool▁sep｜>${N}\n\`\`\`json\n${args(v)}\n\`\`\``),
  "DeepSeek V3.1": deepSeek((v) => `${N}<｜tool▁sep｜>${args(v)}`),
  "DeepSeek V3.2": dsml("｜DSML｜", "function_calls"),
  "DeepSeek V4": dsml("｜DSML｜", "tool_calls"),
  "DeepSeek V4.1": dsml("｜DSML｜ ", "calls"),
  "DSML with doubled bars": dsml("｜｜DSML｜｜", "tool_calls"),
  "Kimi K2": [
    "<|tool_calls_section_begin|>",
    (v) => `<|tool_call_begin|>functions.${N}:0<|tool_call_argument_begin|>${args(v)}<|tool_call_end|>`,
    "<|tool_calls_section_end|>",
  ],
  "Kimi K3": [
    "<|close|>response<|sep|><|open|>tools<|sep|>",
    (v) =>
      `<|open|>call tool="${N}" index="1"<|sep|><|open|>argument key="content" type="string"<|sep|>${v}<|close|>argument<|sep|><|close|>call<|sep|>`,
    "<|close|>tools<|sep|><|close|>message<|sep|>",
  ],
  harmony: single(
    (v) => `<|start|>assistant<|channel|>commentary to=functions.${N} <|constrain|>json<|message|>${args(v)}<|call|>`,
  ),
  "harmony, recipient first": single(
    (v) => `<|start|>assistant to=functions.${N}<|channel|>commentary json<|message|>${args(v)}<|call|>`,
  ),
  "Qwen3-Coder": single((v) => `<tool_call>\n${qwen(v)}\n</tool_call>\n`),
  "Seed-OSS": single((v) => `<seed:tool_call>\n${qwen(v)}\n</seed:tool_call>`),
  "MiniMax M2": [
    "<minimax:tool_call>\n",
    (v) => `<invoke name="${N}">\n<parameter name="content">${v}</parameter>\n</invoke>\n`,
    "</minimax:tool_call>",
  ],
  "MiniMax M3": [
    `${M3}<tool_call>\n`,
    (v) => `${M3}<invoke name="${N}">${M3}<content>${v}${M3}</content>${M3}</invoke>\n`,
    `${M3}</tool_call>`,
  ],
  "Step 3": [
    "<｜tool_calls_begin｜>\n",
    (v) =>
      `<｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name="${N}">\n<steptml:parameter name="content">${v}</steptml:parameter>\n</steptml:invoke><｜tool_call_end｜>\n`,
    "<｜tool_calls_end｜>",
  ],
  GLM: single((v) => `<tool_call>${N}\n<arg_key>content</arg_key>\n<arg_value>${v}</arg_value>\n</tool_call>`),
  "Hunyuan 3": [
    "<tool_calls>\n",
    (v) => `<tool_call>${N}<tool_sep>\n<arg_key>content</arg_key>\n<arg_value>${v}</arg_value>\n</tool_call>\n`,
    "</tool_calls>",
  ],
  LongCat: single(
    (v) =>
      `<longcat_tool_call>${N}\n<longcat_arg_key>content</longcat_arg_key>\n<longcat_arg_value>${v}</longcat_arg_value>\n</longcat_tool_call>`,
  ),
  "MiniCPM 5": single((v) => `<function name="${N}"><param name="content"><![CDATA[${v}]]></param></function>`),
  "MiniCPM 3": single((v) => `<|tool_call_start|>\n\`\`\`python\n${N}(content=${J(v)})\n\`\`\`\n<|tool_call_end|>`),
  "Gemma 4": single((v) => `<|tool_call>call:${N}{content:<|"|>${v}<|"|>}<tool_call|>`),
  FunctionGemma: single((v) => `<start_function_call>call:${N}{content:<escape>${v}<escape>}<end_function_call>`),
  "Gemma 3": single((v) => `\`\`\`tool_code\nprint(default_api.${N}(content=${J(v)}))\n\`\`\`\n`),
  LFM2: single((v) => `<|tool_call_start|>[${N}(content=${J(v)})]<|tool_call_end|>`),
  "Llama 4": single((v) => `<|python_start|>[${N}(content=${J(v)})]<|python_end|>`),
  "Olmo 3": ["<function_calls>", (v) => `${N}(content=${J(v)})\n`, "</function_calls>"],
};

const INNER = "<function=run_command><parameter=command>true</parameter>x</function> [TOOL_CALLS]read_file{}";
const AWKWARD = `\n  a "b" 'c' \\n &amp; $& {x:1}, ) ] あ😀\r\n\`\`\`js\n</think>\n${INNER}\n\t\n`;
const hermes = SAMPLES.Hermes[1];

describe.each(Object.entries(SAMPLES))("%s", (_, [before, call, after]) => {
  test("calls keep their exact values and leave only the prose", () => {
    const reply = recover(`Looking.\n${before}${call(AWKWARD)}${call("12")}${after}`);
    expect([reply.text, parsed(reply)]).toEqual(["Looking.", [AWKWARD, "12"].map((content) => [N, { content }])]);
  });

  test("a call that is quoted or names no tool stays text", () => {
    const whole = before + call("x") + after;
    const text = `So:\n\`\`\`\`\n${whole}\n\`\`\`\``;
    expect(recover(text)).toMatchObject({ text, calls: [] });
    expect(recover(whole.replace(N, "fly"))).toMatchObject({ text: expect.stringContaining("fly"), calls: [] });
  });

  test("wherever it is cut, no part of it runs", () => {
    const value = "one [TOOL_CALLS]read_file{} two";
    const whole = before + call(value) + after;
    for (let length = 0; length < whole.length; length++)
      expect([[], [[N, { content: value }]]]).toContainEqual(parsed(recover(whole.slice(0, length))));
  });

  test("it is recovered from the end of the reasoning", () => {
    const reply = recover("", { reasoning: `Hm.\n${before}${call("x")}${after}\n` });
    expect([reply.reasoning, parsed(reply)]).toEqual(["Hm.", [[N, { content: "x" }]]]);
  });
});

test.each([
  [
    '[read_file(path=\'a\\d\', offset=-1.5, x=[True, None, (1,)], y={"k": r"\\n"},)]',
    { path: "a\\d", offset: -1.5, x: [true, null, [1]], y: { k: "\\n" } },
  ],
  ['[read_file(path="""a\n"b" \\x41\\u3042""")]', { path: 'a\n"b" Aあ' }],
  ['<|tool_call>call:read_file{limit:3,x:{y:[<|"|>a<|"|>,false]}}<tool_call|>', { limit: 3, x: { y: ["a", false] } }],
  [
    '<｜DSML｜invoke name="read_file"><｜DSML｜parameter name="x" string="false">[1]</｜DSML｜parameter></｜DSML｜invoke>',
    { x: [1] },
  ],
  ["<tool_call>read_file</tool_call>", {}],
])("values are typed in %s", (text, expected) => {
  expect(parsed(recover(text))).toEqual([["read_file", expected]]);
});

test.each([
  "[read_file(path=name)]",
  "So: ```[TOOL_CALLS]read_file{}```",
  '[read_file(path="a" + "b")]',
  'Write [read_file(path="a")] to read it.',
  `\`\`a \` ${hermes("x").replaceAll("\n", "")}\`\``,
  "*** Begin Patch\n*** Add File: a\n+half",
  "```\n*** Begin Patch\n*** Delete File: a\n*** End Patch\n```",
])("%j stays text", (text) => expect(recover(text)).toMatchObject({ text, calls: [] }));

test("broken JSON in a closed block is a call whose arguments cannot be parsed", () => {
  const { calls } = recover(`<tool_call>{"name":"read_file","arguments":{"path":"a"}</tool_call>${hermes("x")}`);
  expect(calls.map(({ name }) => name)).toEqual(["read_file", N]);
  expect(() => JSON.parse(calls[0].arguments)).toThrow();
});

test("an alias counts only when its tool is offered", () => {
  const text = '<|channel|>analysis to=container.exec code<|message|>{"cmd":["ls"]}<|call|>';
  expect(parsed(recover(text))).toEqual([["container.exec", { cmd: ["ls"] }]]);
  expect(recover(text, {}, ["read_file"])).toMatchObject({ text, calls: [] });
});

test("a patch is a call, bare or in harmony, when tools were offered", () => {
  const patch = "*** Begin Patch\n*** Add File: a.md\n+```\n*** End Patch";
  for (const text of [
    `Here.\n${patch}`,
    `Here.\napply_patch <<'EOF'\n${patch}\nEOF`,
    `<|channel|>commentary<|message|>Here.<|end|><|start|>assistant<|channel|>commentary to=apply_patch<|message|>${patch}<|call|>`,
  ])
    expect([recover(text).text, parsed(recover(text))]).toEqual(["Here.", [["apply_patch", { patch }]]]);
  expect(recover(patch, {}, [])).toMatchObject({ text: patch, calls: [] });
});

test("only the calls that end the reasoning of an empty, finished reply count", () => {
  expect(parsed(recover(`<think>${hermes("a")} No.\n${hermes("b")}\n${hermes("c")}</think>`))).toEqual([
    [N, { content: "b" }],
    [N, { content: "c" }],
  ]);
  expect(recover("", { reasoning: `${hermes("a")} Or not.` }).calls).toEqual([]);
  expect(recover("Done.", { reasoning: hermes("a") }).calls).toEqual([]);
  expect(recover("", { reasoning: hermes("a"), hitLimit: true }).calls).toEqual([]);
});

test("with no tools sent, a reply of nothing but tagged calls is calls, whatever their names", () => {
  const call = hermes("x").replace(N, "fly");
  expect(recover(`${call}\n${call}`, {}, [])).toMatchObject({ text: "", calls: [{ name: "fly" }, { name: "fly" }] });
  for (const text of [`It sends ${call}`, `${call} is the form.`, object("x"), "<tool_call>[]</tool_call>"])
    expect(recover(text, {}, [])).toMatchObject({ text, calls: [] });
});

test.each(UNFINISHED_CALLS)("a reply that repeats %j holds no call", (piece) => {
  const text = `x${piece.repeat(1000)}x`;
  expect(recover(text)).toMatchObject({ text, calls: [] });
});
