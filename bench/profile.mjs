// `--profile`: where the extension host spent a measure's time.
const SHOWN = 25;

async function start() {
  const { Session } = process.getBuiltinModule("node:inspector/promises");
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.start");
  globalThis.benchProfiler = session;
}

async function stop() {
  const { profile } = await globalThis.benchProfiler.post("Profiler.stop");
  return profile.nodes.map(({ callFrame, hitCount }) => [
    `${callFrame.functionName || "(anonymous)"} ${callFrame.url.split("/").at(-1)}`,
    hitCount,
  ]);
}

/** The measure keeps one extension host, since a new one would end the profile. */
export async function profiled(rig, measure) {
  await rig.editor.inHost(start);
  const figures = await measure({ ...rig, restart() {} });
  const samples = new Map();
  for (const [name, hits] of await rig.editor.inHost(stop)) samples.set(name, (samples.get(name) ?? 0) + hits);
  for (const [name, hits] of [...samples].sort((a, b) => b[1] - a[1]).slice(0, SHOWN))
    console.error(`${String(hits).padStart(7)} ${name}`);
  return figures;
}
