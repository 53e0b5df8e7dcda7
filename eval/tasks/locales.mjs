// Japanese requests, and files that a careless edit corrupts.
import { js, sameBytesAsReference } from "../checks.mjs";
import { appending, replacing, shiftJis, tested } from "./project.mjs";

export const locales = [
  {
    id: "shift-jis",
    prompt: "In tax.py, change RATE from 0.08 to 0.10. Change nothing else.",
    files: { "tax.py": shiftJis('# coding: shift_jis\n# 消費税の計算を表示する\nRATE = 0.08\nLABEL = "税込価格"\n') },
    checks: [sameBytesAsReference],
    solve: replacing("0.08", "0.10"),
  },
  {
    id: "shift-jis-crlf",
    heldOut: true,
    prompt: "shop.ini の送料を 500 から 650 に変更してください。他は変えないでください。",
    files: { "shop.ini": shiftJis("; 店舗の設定\r\n[料金]\r\n送料=500\r\n手数料=120\r\n") },
    checks: [sameBytesAsReference],
    solve: replacing("=500", "=650"),
  },
  {
    id: "japanese-fix",
    prompt: "average.js の average が正しい平均を返しません。修正してください。",
    ...tested("average.js", "assert.equal(m.average([2, 4, 6]), 4);", {
      "average.js": "// 平均を返す\nexport const average = (xs) => xs.reduce((a, b) => a + b, 0) / 2;\n",
    }),
    checks: [js("average.js", "eq(m.average([1, 2, 3, 6]), 3); eq(m.average([5]), 5)")],
    solve: replacing("/ 2;", "/ xs.length;"),
  },
  {
    id: "japanese-feature",
    heldOut: true,
    prompt: "numbers.js に、偶数なら true を返す関数 isEven を追加して export してください。",
    ...tested("numbers.js", "assert.equal(m.isEven(2), true);", {
      "numbers.js": "export const isZero = (n) => n === 0;\n",
    }),
    checks: [js("numbers.js", "eq([0, 7, 8].map((n) => m.isEven(n)), [true, false, true]); assert(m.isZero(0))")],
    solve: appending("numbers.js", "export const isEven = (n) => n % 2 === 0;\n"),
  },
];
