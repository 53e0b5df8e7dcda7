import assert from "node:assert/strict";
import fs from "node:fs";
import iconv from "iconv-lite";
import { test } from "../rig/host.mjs";

const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
const placesIn = (result) => result.match(/^.+?:\d+(?=: )/gm);

test("TypeScript answers about files that were never opened", async ({ files, useTool }) => {
  files.write({
    "shop/tsconfig.json": "{}",
    "shop/price.ts":
      "// price adds tax.\nexport function price(net: number) {\n  const tax = 2;\n  return net + tax;\n}\nexport class Cart {\n  total() {\n    return price(1);\n  }\n}\n",
    "shop/ui/page.ts": 'import { price } from "../price";\nexport const shown: string = price(2);\n',
    ...many(7, (n) => [`shop/a${n}.ts`, `export const priceList${n} = 1;\n`]),
  });
  const find = (find, args) => useTool("navigate", { find, ...args });
  assert.equal(await find("definition", { symbol: "price" }), "shop/price.ts:2: export function price(net: number) {");
  assert.equal(await find("definition", { symbol: "Cart.total()" }), "shop/price.ts:7: total() {");
  assert.equal(
    await find("outline", { path: "shop/price.ts" }),
    "2-5: function price\n6-10: class Cart\n  7-9: method total",
  );
  const uses = ["shop/price.ts:2", "shop/price.ts:8", "shop/ui/page.ts:1", "shop/ui/page.ts:2"];
  assert.deepEqual(placesIn(await find("references", { symbol: "price", path: "shop/price.ts" })), uses);
  assert.deepEqual(placesIn(await find("references", { symbol: "price", path: "shop/ui" })), uses.slice(2));
  assert.match(await find("symbols", { symbol: "Cart" }), /^shop\/price\.ts:6: class Cart$/m);
  assert.match(await find("problems", { path: "shop/ui/page.ts" }), /^shop\/ui\/page\.ts:2: error: .*not assignable/);
  assert.match(await find("problems", { path: "shop/price.ts" }), /^No language server reports a problem/);
});

test("references are found without a project file", async ({ files, useTool }) => {
  files.write({
    "loose/greet.js": "export function greet() {}\n",
    ...many(9, (n) => [`loose/use${n}.js`, 'import { greet } from "./greet.js";\ngreet();\n']),
  });
  const result = await useTool("navigate", { find: "references", symbol: "greet", path: "loose/greet.js" });
  assert.equal(placesIn(result)?.length, 19, result);
});

test("a rename follows the language, and keeps line ends", async ({ files, useTool }) => {
  const fee = "export function fee() {}\r\nexport class Cart {\r\n  fee() {}\r\n}\r\n";
  const bill = 'import { Cart, fee } from "./fee";\nfee();\nnew Cart().fee(); // fee\n';
  files.write({ "bills/tsconfig.json": "{}", "bills/fee.ts": fee, "bills/bill.ts": bill });
  const rename = (symbol, new_name) => useTool("rename_symbol", { path: "bills/fee.ts", symbol, new_name });
  await rename("fee", "charge");
  await rename("Cart.fee", "total");
  assert.equal(files.read("bills/fee.ts"), fee.replace("fee", "charge").replace("fee", "total"));
  assert.equal(
    files.read("bills/bill.ts"),
    'import { Cart, charge } from "./fee";\ncharge();\nnew Cart().total(); // fee\n',
  );
  assert.match(await rename("absent", "other"), /^ERROR: Nothing was changed. No language server knows absent/);
});

test("a rename in a Shift_JIS file keeps its other bytes", async ({ files, useTool }) => {
  // Read as UTF-8, the last byte of 表 would be a backslash, and the string would swallow the call after it.
  const textWith = (name) =>
    `// 合計を計算します。\nexport function ${name}() {} // 税込みの金額です\nconsole.log("表", ${name}());\n`;
  files.write({ "old/jsconfig.json": "{}", "old/sum.js": iconv.encode(textWith("goukei"), "shift_jis") });
  await useTool("rename_symbol", { path: "old/sum.js", symbol: "goukei", new_name: "total" });
  assert.deepEqual(fs.readFileSync(files.path("old/sum.js")), iconv.encode(textWith("total"), "shift_jis"));
});

test("a move updates the imports of the file and in it, and nothing that only looks like one", async ({
  files,
  useTool,
}) => {
  const main =
    'import { net } from "./lib/net.js";\r\nimport "@/lib/net";\r\nexport const label = "./lib/net" + net;\r\n';
  files.write({
    "moving/tsconfig.json": '{ "compilerOptions": { "module": "preserve", "paths": { "@/*": ["./*"] } } }',
    "moving/lib/net.ts": 'import { rate } from "./rate";\nexport const net = rate;\n',
    "moving/lib/rate.ts": "export const rate = 1;\n",
    "moving/main.ts": main,
  });
  const result = await useTool("move_file", { path: "moving/lib/net.ts", to: "moving/money/price.ts" });
  assert.doesNotMatch(result, /ERROR|New errors/);
  assert.equal(
    files.read("moving/main.ts"),
    main.replace("./lib/net.js", "./money/price.js").replace("@/lib/net", "@/money/price"),
  );
  assert.match(files.read("moving/money/price.ts"), /from "..\/lib\/rate"/);
});

test("a move leaves a string that names a property, and names a file whose import it could not change", async ({
  files,
  useTool,
}) => {
  const main = 'import { state } from "./cart";\nexport const n = state["cart"];\n';
  files.write({
    "keys/tsconfig.json": JSON.stringify({ compilerOptions: { baseUrl: ".", paths: { "@/*": ["*"] } } }),
    "keys/cart/index.ts": "// The state.\nexport const state = { cart: 1 };\n",
    "keys/main.ts": main,
    "keys/both.ts":
      'import { state } from "./cart";\nimport * as all from "@/cart";\nexport const both = [state, all];\n',
  });
  const result = await useTool("move_file", { path: "keys/cart", to: "keys/basket" });
  assert.equal(files.read("keys/main.ts"), main.replace("./cart", "./basket"));
  assert.match(result, /still in .*keys\/both\.ts/);
});

test("a rename takes the symbol that is meant, and says what it left", async ({ files, useTool }) => {
  const counts = "export const count = 1;\nexport function f() {\n  const count = 2;\n  return count;\n}\n";
  files.write({
    "meant/tsconfig.json": "{}",
    "meant/order.ts": "export class Order {\n  gross() {}\n}\n",
    "meant/counts.ts": counts,
    "meant/load.js": "function pull() {}\nmodule.exports = { pull };\n",
  });
  const rename = (path, symbol, new_name) => useTool("rename_symbol", { path: `meant/${path}`, symbol, new_name });
  assert.match(await rename("order.ts", "Cart.gross", "sum"), /^ERROR: Nothing was changed.*belongs to Order/);
  assert.match(await rename("counts.ts:4", "count", "f"), /already had the word f/);
  assert.equal(files.read("meant/counts.ts"), counts.replace("count = 2", "f = 2").replace("count;", "f;"));
  assert.match(await rename("load.js:1", "pull", "load"), /load\.js:2 keeps pull beside load/);
});

test("without a server it goes by the text", async ({ files, useTool }) => {
  files.write({ "lonely.rb": "def lonely\nend\n" });
  for (const find of ["outline", "definition", "references", "symbols", "problems"]) {
    const result = await useTool("navigate", { find, symbol: "lonely", path: "lonely.rb" });
    assert.match(result, /^No language server.*(search_files|text)/, find);
  }
  assert.match(await useTool("navigate", { find: "definition" }), /^ERROR: definition needs symbol/);
  assert.match(await useTool("navigate", { find: "outline", path: "absent.ts" }), /^ERROR:/);
});
