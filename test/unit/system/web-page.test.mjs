import { once } from "node:events";
import http from "node:http";
import zlib from "node:zlib";
import iconv from "iconv-lite";
import { expect, onTestFinished, test } from "vitest";
import { pagesNamedIn } from "../../../src/core/context/pages";
import { fetchPage } from "../../../src/system/web-page";

async function serve(handle) {
  const server = http.createServer(handle).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

const read = async (handle, seconds) => fetchPage(await serve(handle), new AbortController().signal, seconds);
const answer =
  (body, type = "text/html", headers = {}) =>
  (_, response) =>
    response.writeHead(200, { "content-type": type, ...headers }).end(body);
const redirect = (to) => (_, response) => response.writeHead(302, { location: to }).end();

test("a page's words, code and tables stay, and its scripts and menus go", async () => {
  const html = `<head><style>p{}</style></head><body><nav>Menu</nav><script>track()</script><h1>Limits</h1>
    <p>See <a href="/x">this</a> &amp; that.</p><pre>if a:\n    b</pre><table><tr><td>calls</td><td>4817</td></tr></table></body>`;
  expect(await read(answer(html))).toBe("Limits\n\nSee this & that.\n\nif a:\n    b\n\ncalls | 4817 | ");
});

test("a page in Shift_JIS reads as one in UTF-8", async () => {
  const text = "一か月の上限は三千回です。設定を確認してください。";
  expect(await read(answer(iconv.encode(`<p>${text}</p>`, "shift_jis")))).toBe(text);
});

test.each([
  ["larger than 5 MB", answer(zlib.gzipSync(Buffer.alloc(6e6, "a")), "text/plain", { "content-encoding": "gzip" })],
  ["not text, but image/png", answer("x", "image/png")],
  ["holds no text", answer("<script>app()</script>")],
  ["HTTP 404", (_, response) => response.writeHead(404).end("Gone")],
  ["more than 5 times", redirect("/again")],
  ["did not arrive within", (_, response) => response.writeHead(200).write("a"), 0.05],
])("a page is refused: %s", async (words, handle, seconds) => {
  await expect(read(handle, seconds)).rejects.toThrow(words);
});

test("a redirect is followed on the typed site, and to no other", async () => {
  const asked = [];
  const other = await serve((request, response) => response.end(String(asked.push(request.url))));
  await expect(read(redirect(`${other}/private`))).rejects.toThrow(`It leads to ${other}/private`);
  const moved = (request, response) => (request.url === "/" ? redirect("/new") : answer("Here"))(request, response);
  expect([await read(moved), asked]).toEqual(["Here", []]);
});

test.each([
  ["See @https://a.example/x.", "https://a.example/x"],
  ["(see @https://a.example/x?y=1)", "https://a.example/x?y=1"],
  ["@https://a.example/docsを読んで", "https://a.example/docs"],
  ["@https://a.example/wiki/東京、を読んで", "https://a.example/wiki/東京"],
  ["Прочитай @https://a.example/wiki/Поиск_(метод), потом", "https://a.example/wiki/Поиск_(метод)"],
  ['@"https://a.example/x."', "https://a.example/x."],
])("%s names %s", async (text, url) => {
  const pages = await pagesNamedIn({ text }, async (each) => `of ${each}`, { limit: 1000 });
  expect(pages).toEqual([{ label: url, text: `of ${url}` }]);
});
