// A shop's back end of over a hundred files. Most are alike, as in real projects, so a word from a task matches many.

const RECORDS = {
  customer: ["name", "email"],
  supplier: ["name", "email"],
  employee: ["name", "email"],
  product: ["title", "sku"],
  category: ["title", "slug"],
  brand: ["title", "slug"],
  warehouse: ["name", "city"],
  carrier: ["name", "phone"],
  order: ["customerId", "status"],
  invoice: ["orderId", "number"],
  refund: ["orderId", "reason"],
  shipment: ["orderId", "carrierId"],
  payment: ["orderId", "method"],
  coupon: ["code", "kind"],
  review: ["productId", "text"],
  ticket: ["subject", "text"],
  address: ["street", "city"],
  banner: ["title", "image"],
  wishlist: ["customerId", "title"],
  newsletter: ["subject", "text"],
};

function filesOf(name, fields) {
  const Name = name[0].toUpperCase() + name.slice(1);
  // The task about suppliers rests on this gap.
  const required = name === "supplier" ? ["name"] : fields;
  return {
    [`src/${name}/model.js`]: `export function create${Name}(input) {
  return {
${fields.map((field) => `    ${field}: input.${field},`).join("\n")}
    createdAt: input.createdAt ?? new Date(),
  };
}
`,
    [`src/${name}/rules.js`]: `export function check${Name}(${name}) {
  const problems = [];
${required.map((field) => `  if (!${name}.${field}) problems.push("${field} is required");`).join("\n")}
  return problems;
}
`,
    [`src/${name}/store.js`]: `import { Table } from "../lib/table.js";

export const ${name}Table = new Table();
`,
    [`src/${name}/view.js`]: `import { formatDay } from "../lib/dates.js";

export function show${Name}(${name}) {
  return [${fields.map((field) => `${name}.${field}`).join(", ")}, formatDay(${name}.createdAt)].join(" | ");
}
`,
    [`src/${name}/routes.js`]: `import { pageOf } from "../lib/paging.js";
import { create${Name} } from "./model.js";
import { check${Name} } from "./rules.js";
import { ${name}Table } from "./store.js";
import { show${Name} } from "./view.js";

export function save${Name}(input) {
  const ${name} = create${Name}(input);
  const problems = check${Name}(${name});
  return problems.length ? { status: 400, problems } : { status: 201, id: ${name}Table.add(${name}) };
}

export function list${Name}Page(number) {
  return pageOf(${name}Table.all(), number).map(show${Name});
}
`,
  };
}

const SHARED = {
  "package.json": '{ "name": "shop", "private": true, "type": "module", "scripts": { "test": "node test.js" } }\n',
  "README.md":
    "# Shop\n\nThe back end of an online shop. Each kind of record has a folder in `src/`. Run `npm test`.\n",
  "test.js": `import assert from "node:assert/strict";
import { amountDue } from "./src/checkout/checkout.js";
import { listBrandPage, saveBrand } from "./src/brand/routes.js";

assert.equal(saveBrand({ title: "Heron", slug: "heron" }).status, 201);
assert.equal(listBrandPage(1).length, 1);
assert.equal(amountDue([{ price: 4000, quantity: 3 }], { percent: 10 }), 11880);
`,
  "src/lib/table.js": `export class Table {
  #rows = [];

  add(row) {
    return this.#rows.push(row);
  }

  all() {
    return [...this.#rows];
  }
}
`,
  "src/lib/dates.js": `export const MINUTE = 60 * 1000;

export function formatDay(date) {
  const twoDigits = (number) => String(number).padStart(2, "0");
  return [date.getFullYear(), twoDigits(date.getMonth() + 1), twoDigits(date.getDate())].join("-");
}
`,
  "src/lib/paging.js": `const PAGE_SIZE = 20;

/** Pages are numbered from 1. */
export function pageOf(rows, number) {
  const start = (number - 1) * PAGE_SIZE;
  return rows.slice(start, start + PAGE_SIZE);
}
`,
  "src/lib/numbers.js": `export function sumOf(values) {
  return values.reduce((total, value) => total + value, 0);
}

export function share(amount, percent) {
  return Math.round((amount * percent) / 100);
}
`,
  "src/checkout/checkout.js": `import { deliveryFee } from "./delivery.js";
import { afterDiscount } from "./discount.js";
import { subtotal } from "./lines.js";
import { withTax } from "./tax.js";

export function amountDue(lines, coupon) {
  const goods = afterDiscount(subtotal(lines), coupon);
  return withTax(goods) + deliveryFee(goods);
}
`,
  "src/checkout/lines.js": `import { sumOf } from "../lib/numbers.js";

export function subtotal(lines) {
  return sumOf(lines.map((line) => line.price * line.quantity));
}
`,
  "src/checkout/discount.js": `import { share } from "../lib/numbers.js";

export function afterDiscount(amount, coupon) {
  return coupon ? amount - share(amount, coupon.percent) : amount;
}
`,
  "src/checkout/tax.js": `import { share } from "../lib/numbers.js";

const RATE = 10;

export function withTax(amount) {
  return amount + share(amount, RATE);
}
`,
  "src/checkout/delivery.js": `// 送料は全国一律。一定の金額からは無料になる。
const FEE = 600;
const FREE_FROM = 8000;

export function deliveryFee(amount) {
  return amount >= FREE_FROM ? 0 : FEE;
}
`,
  "src/report/sales.js": `import { subtotal } from "../checkout/lines.js";
import { sumOf } from "../lib/numbers.js";

export function revenue(baskets) {
  return sumOf(baskets.map(subtotal));
}
`,
  "src/account/session.js": `import { MINUTE } from "../lib/dates.js";

const LIFETIME = 720 * MINUTE;

export function isSignedIn(session, now) {
  return now - session.startedAt < LIFETIME;
}
`,
  "src/account/recovery.js": `import { MINUTE } from "../lib/dates.js";

const LIFETIME = 45 * MINUTE;

export function mayResetPassword(link, now) {
  return !link.isUsed && now - link.sentAt < LIFETIME;
}
`,
  "src/media/accept.js": `const MEGABYTE = 1024 * 1024;
const LARGEST = { avatar: 2 * MEGABYTE, attachment: 10 * MEGABYTE };

export function mayUpload(kind, bytes) {
  return bytes <= LARGEST[kind];
}
`,
};

export const shop = Object.assign(
  {},
  ...Object.entries(RECORDS).map(([name, fields]) => filesOf(name, fields)),
  SHARED,
);
