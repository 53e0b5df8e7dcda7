// What `npm start` and `npm test` install on a new machine, with stand-ins for the system's programs.
import { beforeEach, describe, expect, test, vi } from "vitest";
import { prepareMachine } from "../../../scripts/lib/prepare.mjs";
import { installSystemPackages } from "../../../scripts/lib/system-packages.mjs";
import { standIns } from "../stand-ins.mjs";

const machine = vi.hoisted(() => ({}));
vi.mock("../../../scripts/lib/dependencies.mjs", () => ({ installDependencies: () => machine.steps.push("npm ci") }));
vi.mock("../../../scripts/lib/editor/display.mjs", () => ({ canShowWindows: () => machine.hasDisplay }));
vi.mock("../../../scripts/lib/editor/find.mjs", () => ({ findEditor: () => ({ needsBrowser: !machine.hasDesktop }) }));

const ALL = ["chromium", "git", "procps", "fonts-noto-cjk"];
const INSTALL = "apt-get install -y --no-install-recommends";
const onLinux = describe.runIf(process.platform === "linux");

beforeEach(() => {
  Object.assign(machine, { steps: [], hasDisplay: false, hasDesktop: false });
  vi.stubEnv("MYAGENT_CHROMIUM", undefined).stubEnv("MYAGENT_EDITOR", undefined);
});

onLinux("system packages", () => {
  test("root installs only what is missing", () => {
    const { calls } = standIns({ "apt-get": "", git: "", "dpkg-query": "echo Status: deinstall ok config-files" });
    installSystemPackages(ALL, { isRoot: true });
    expect(calls().slice(1)).toEqual(["apt-get update -qq", `${INSTALL} -qq chromium procps fonts-noto-cjk`]);
  });

  test("with everything there, and Chrome for Chromium, apt-get is left alone", () => {
    const present = { "google-chrome": "", git: "", ps: "", "dpkg-query": "echo Status: install ok installed" };
    const { calls } = standIns({ "apt-get": "", ...present });
    installSystemPackages(ALL, { isRoot: true });
    expect(calls()).toEqual(["dpkg-query --status fonts-noto-cjk"]);
  });

  test("a user installs through a sudo that needs no password", () => {
    const { calls } = standIns({ "apt-get": "", sudo: "" });
    installSystemPackages(["chromium"], { isRoot: false });
    expect(calls().at(-1)).toBe(`sudo -n ${INSTALL} -qq chromium`);
  });

  test.each([
    ["wants a password", { sudo: "exit 1" }, `\n  sudo apt-get update && sudo ${INSTALL} chromium git`],
    ["is missing", {}, `as root, then try again:\n\n  apt-get update && ${INSTALL} chromium git`],
  ])("when sudo %s, the line to run is told", (_, programs, line) => {
    const { calls } = standIns({ "apt-get": "", ...programs });
    expect(() => installSystemPackages(["chromium", "git"], { isRoot: false })).toThrow(line);
    expect(calls().join()).not.toContain("install");
  });

  test("a failed install shows apt-get's words", () => {
    standIns({ "apt-get": "echo no space left >&2; exit 100" });
    expect(() => installSystemPackages(["git"], { isRoot: true })).toThrow("no space left");
  });

  test("without apt-get, the missing programs are named", () => {
    standIns({ git: "", ps: "" });
    expect(() => installSystemPackages(ALL)).toThrow("This needs chromium. Install that");
  });

  test("a wrong MYAGENT_CHROMIUM is an error, not a reason to install", () => {
    const { calls } = standIns({ "apt-get": "" });
    vi.stubEnv("MYAGENT_CHROMIUM", "no-such-browser");
    expect(() => installSystemPackages(["chromium"], { isRoot: true })).toThrow("no-such-browser");
    expect(calls()).toEqual([]);
  });
});

onLinux("preparing a machine that has no Chromium", () => {
  beforeEach(() => void standIns({}));

  test("without a display, that is told before anything is installed", async () => {
    await expect(prepareMachine()).rejects.toThrow("needs chromium");
    expect(machine.steps).toEqual([]);
  });

  test("with a display, it is needed only if desktop VS Code cannot be had", async () => {
    machine.hasDisplay = true;
    await expect(prepareMachine()).rejects.toThrow("needs chromium");
    machine.hasDesktop = true;
    await expect(prepareMachine()).resolves.toBeUndefined();
  });

  test("an editor for the user's own browser needs none", async () => {
    await expect(prepareMachine({ window: false })).resolves.toBeUndefined();
  });
});
