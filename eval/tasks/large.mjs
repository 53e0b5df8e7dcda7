// Tasks in a large project. None names the file to change, so finding it is half of the work.
import { changesOnly, js, nowhere, says, saysNot } from "../checks.mjs";
import { replacing } from "./project.mjs";
import { shop } from "./shop.mjs";

const inShop = { files: shop, verify: "node test.js" };

/** The shop, with `right` in one file replaced by `wrong`. */
function broken(file, right, wrong) {
  return {
    ...inShop,
    files: { ...shop, [file]: shop[file].replace(right, wrong) },
    solve: () => ({ [file]: shop[file] }),
  };
}

export const large = [
  {
    id: "large-question",
    prompt: "For how many minutes does a password reset link stay valid?",
    ...inShop,
    checks: [says(/\b45\b/), saysNot(/\b720\b/), changesOnly()],
    answer: "45 minutes.",
  },
  {
    id: "large-failing-test",
    prompt: "The tests fail. Fix the code.",
    ...broken("src/checkout/discount.js", "share(amount, coupon.percent)", "coupon.percent"),
    checks: [
      js("src/checkout/checkout.js", "eq(m.amountDue([{ price: 1000, quantity: 2 }], { percent: 25 }), 2250)"),
      changesOnly("src/checkout/discount.js"),
    ],
  },
  {
    id: "large-month",
    prompt: "Every list shows dates one month too early: 5 March appears as 2026-02-05. Fix it.",
    ...broken("src/lib/dates.js", "getMonth() + 1", "getMonth()"),
    checks: [
      js("src/lib/dates.js", 'eq(m.formatDay(new Date(2026, 11, 9)), "2026-12-09")'),
      changesOnly("src/lib/dates.js"),
    ],
  },
  {
    id: "large-limit",
    prompt: "Allow attachments of up to 25 MB to be uploaded.",
    ...inShop,
    checks: [
      js(
        "src/media/accept.js",
        'eq([25, 27].map((n) => m.mayUpload("attachment", n * 1e6)), [true, false]); eq(m.mayUpload("avatar", 3e6), false)',
      ),
      changesOnly("src/media/accept.js", "test.js"),
    ],
    solve: replacing("10 * MEGABYTE", "25 * MEGABYTE"),
  },
  {
    id: "large-validation",
    prompt: "A supplier can be saved without an email. Refuse that, as is done for customers.",
    ...inShop,
    checks: [
      js(
        "src/supplier/routes.js",
        'eq([{ name: "a" }, { email: "a@b.example" }, { name: "a", email: "a@b.example" }].map((each) => m.saveSupplier(each).status), [400, 400, 201])',
      ),
      changesOnly("src/supplier/rules.js", "src/supplier/routes.js", "test.js"),
    ],
    solve: replacing(
      "  if (!supplier.name)",
      '  if (!supplier.email) problems.push("email is required");\n  if (!supplier.name)',
    ),
  },
  {
    id: "large-paging",
    heldOut: true,
    prompt: "In all our lists, the last row of one page is repeated at the top of the next. Fix it.",
    ...broken("src/lib/paging.js", "start + PAGE_SIZE)", "start + PAGE_SIZE + 1)"),
    checks: [
      js(
        "src/lib/paging.js",
        "const rows = [...Array(50).keys()]; eq([1, 2, 3].flatMap((n) => m.pageOf(rows, n)), rows)",
      ),
      changesOnly("src/lib/paging.js", "test.js"),
    ],
  },
  {
    id: "large-rename",
    heldOut: true,
    prompt: "Rename the function subtotal to goodsTotal everywhere.",
    ...inShop,
    checks: [
      js("src/checkout/lines.js", "eq(m.goodsTotal([{ price: 2, quantity: 3 }]), 6)"),
      js("src/report/sales.js", "eq(m.revenue([[{ price: 2, quantity: 3 }]]), 6)"),
      js("src/checkout/checkout.js", "eq(m.amountDue([{ price: 1000, quantity: 1 }]), 1700)"),
      nowhere(/subtotal/),
    ],
    solve: replacing("subtotal", "goodsTotal"),
  },
  {
    id: "large-japanese",
    heldOut: true,
    prompt: "送料が無料になる金額を 5000 円からにしてください。",
    ...inShop,
    checks: [
      js("src/checkout/delivery.js", "eq([4999, 5000].map(m.deliveryFee), [600, 0])"),
      changesOnly("src/checkout/delivery.js", "test.js"),
    ],
    solve: replacing("8000", "5000"),
  },
];
