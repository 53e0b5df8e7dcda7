import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";

export function formatSize(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}

/** Downloads a file of a Hugging Face repository, unless it is there. An interrupted download is taken up again. */
export async function download(repository, name, target) {
  if (fs.existsSync(target)) return;
  const partial = `${target}.partial`;
  const had = fs.existsSync(partial) ? fs.statSync(partial).size : 0;
  const hub = process.env.HF_ENDPOINT || "https://huggingface.co";
  const headers = { "accept-encoding": "identity", ...(had ? { range: `bytes=${had}-` } : {}) };
  const response = await fetch(`${hub}/${repository}/resolve/main/${name}`, { headers }).catch((error) => {
    throw new Error(`${hub} cannot be reached (${error.cause?.code ?? error.message})`);
  });
  if (response.status === 416 && had) {
    fs.rmSync(partial);
    return download(repository, name, target);
  }
  if (!response.ok) throw new Error(`${repository} answered HTTP ${response.status} for ${name}`);

  const start = response.status === 206 ? had : 0;
  const length = Number(response.headers.get("content-length"));
  console.log(`Downloading ${repository}/${name} (${length ? formatSize(start + length) : "size unknown"})`);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  const file = fs.createWriteStream(partial, { flags: start ? "a" : "w" });
  await pipeline(response.body, (chunks) => withProgress(chunks, start, start + length), file);
  fs.renameSync(partial, target);
}

async function* withProgress(chunks, start, total) {
  const { isTTY } = process.stdout;
  const step = isTTY ? 1 : 10;
  const worthShowing = total - start > 20e6;
  let received = start;
  let shown = 0;
  for await (const chunk of chunks) {
    received += chunk.length;
    const percent = Math.floor((100 * received) / total / step) * step;
    if (worthShowing && percent > shown) {
      shown = percent;
      const end = isTTY && percent < 100 ? "  \r" : "  \n";
      process.stdout.write(`  ${percent}%, ${formatSize(received)}${end}`);
    }
    yield chunk;
  }
}
