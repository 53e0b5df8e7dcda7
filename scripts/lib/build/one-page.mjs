// VS Code's page for an extension, and the Marketplace's, follow only web addresses and anchors, and show only images
// from the web. With no repository to point at, the README therefore carries the pages that it links to.
import fs from "node:fs";
import path from "node:path";
import { marked } from "marked";

const README = "README.md";
const FOR_CONTRIBUTORS = "docs/dev/";
const WEB_ADDRESS = /^(https?|mailto):/;
/** A code span comes first, so that what looks like a link inside one is passed over. */
const CODE_OR_LINK = /(`+)[\s\S]*?\1|(!?)\[([^\][]*)\]\(([^)\s]+)\)/g;

/**
 * The README of the project in `root`, followed by every page for users that can be reached from it. Links between them
 * become anchors, links to other files become text, and local images are left out. Throws if a link leads nowhere.
 */
export function onePage(root) {
  // A Map's iterator also visits what is added on the way.
  const pages = new Map([[README, readPage(root, README)]]);
  const links = [];
  const bodies = new Map();

  function rewriteLink(page, [whole, , isImage, text, href]) {
    if (href === undefined || WEB_ADDRESS.test(href)) return whole;
    const [relative, fragment] = decodeURI(href).split("#");
    const file = relative ? path.posix.join(path.posix.dirname(page), relative) : page;
    if (!fs.existsSync(path.join(root, file))) throw new Error(`${page} links to ${href}, which does not exist.`);
    if (isImage) return "";
    if (!file.endsWith(".md") || file.startsWith(FOR_CONTRIBUTORS)) return text;
    if (!pages.has(file)) pages.set(file, readPage(root, file));
    const anchor = anchorOf(file, fragment);
    links.push({ page, href, anchor });
    return `[${text}](#${anchor})`;
  }

  for (const [page, blocks] of pages) {
    const rewrite = (raw) => raw.replace(CODE_OR_LINK, (...match) => rewriteLink(page, match));
    const parts = blocks.map(({ type, raw, text }) => {
      if (type === "code") return raw;
      return type === "heading" ? withAnchor(rewrite(raw), anchorOf(page, slugOf(text))) : rewrite(raw);
    });
    bodies.set(page, withAnchor(parts.join(""), anchorOf(page)).trim());
  }

  const result = [...bodies.keys()].sort(inReadingOrder(links)).map((page) => bodies.get(page));
  const broken = links.find(({ anchor }) => !result.some((body) => body.includes(anchorTag(anchor))));
  if (broken) throw new Error(`${broken.page} links to ${broken.href}, which has no such heading.`);
  return `${result.join("\n\n")}\n`;
}

/** A page's blocks, without the captions of the images that will be left out. */
function readPage(root, page) {
  const blocks = marked.lexer(fs.readFileSync(path.join(root, page), "utf8"));
  const onlyToken = (block) => (block?.type === "paragraph" && block.tokens.length === 1 ? block.tokens[0] : {});
  const isLocalImage = ({ type, href }) => type === "image" && !WEB_ADDRESS.test(href);
  return blocks.filter(
    (block, index) => !(onlyToken(block).type === "em" && isLocalImage(onlyToken(blocks[index - 2]))),
  );
}

/** The README, the manual in the order of the README's table, and then the translations. */
function inReadingOrder(links) {
  const fromReadme = links.filter(({ page }) => page === README).map(({ anchor }) => anchor);
  const rank = (page) => {
    if (page === README) return -1;
    const place = fromReadme.lastIndexOf(anchorOf(page));
    return place < 0 || page.startsWith("README") ? fromReadme.length : place;
  };
  return (a, b) => rank(a) - rank(b);
}

/** Puts an anchor into the heading that `text` starts with. */
function withAnchor(text, anchor) {
  return text.replace(/^#+ /, (marks) => marks + anchorTag(anchor));
}

function anchorTag(anchor) {
  return `<a id="${anchor}"></a>`;
}

/** Several pages have headings of the same name, so an anchor also names its page. */
function anchorOf(page, fragment) {
  const name = page.replace(/\.md$/, "").replace(/\W/g, "-").toLowerCase();
  return fragment ? `${name}--${fragment}` : name;
}

/** A heading's name in a link, as GitHub makes it. */
export function slugOf(heading) {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");
}
