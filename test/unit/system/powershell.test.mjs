// All that needs a real PowerShell 7. It is one file so that two workers never install it at once.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { findPowerShell } from "../../../scripts/lib/powershell.mjs";
import { parameterOf, READING_CMDLETS } from "../../../src/core/permissions/powershell/cmdlets";
import { ALIASES, cmdletNamed } from "../../../src/core/permissions/powershell/names";
import { parseScript } from "../../../src/core/permissions/shell-syntax";
import { userShell } from "../../../src/system/shell/user-shell";
import { list, rules } from "../rules-rig.mjs";
import { scratch } from "../scratch.mjs";
import { exited, runIn } from "../shell-rig.mjs";

vi.setConfig({ testTimeout: 120_000 });
vi.stubEnv("POWERSHELL_TELEMETRY_OPTOUT", "1");
const pwsh = findPowerShell();

/** What `code` puts out for each item, which it finds in `$item`. One process serves all, as each takes a second. */
function askPowerShell(items, code, cwd) {
  const script = `[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
    $answers = foreach ($item in [Console]::In.ReadToEnd() | ConvertFrom-Json) { ,@(& { ${code} }) }
    ConvertTo-Json @($answers) -Depth 5 -Compress`;
  const options = { input: JSON.stringify(items), cwd, encoding: "utf8", maxBuffer: 2 ** 26 };
  const answers = JSON.parse(execFileSync(pwsh, ["-NoProfile", "-NonInteractive", "-Command", script], options));
  expect(answers).toHaveLength(items.length);
  return answers;
}

/** The commands in `$item` that have a literal name, each with its arguments. It parses, and runs nothing. */
const COMMANDS_IN = `$errors = $null
  $tree = [Management.Automation.Language.Parser]::ParseInput($item, [ref]$null, [ref]$errors)
  if ($errors) { return }
  foreach ($command in $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)) {
    if (-not $command.GetCommandName()) { continue }
    ,@(foreach ($part in $command.CommandElements) { if ($part.Value -is [string]) { $part.Value } else { $part.Extent.Text } })
  }`;

const SAMPLES = { seed: 1, numRuns: 3000 };
const slashed = (text) => text.replaceAll("\\", "/");

describe("the rules agree with PowerShell", () => {
  test("every command that PowerShell finds is found, or the script counts as unparsed", () => {
    const frames = list`A; B ¦ A⏎B ¦ A | B ¦ A && B ¦ A || B ¦ A & B ¦ try{A}catch{B} ¦ if (A) {B} ¦ & {A} ¦ . {A} ¦ $a = A ¦ $a+=A ¦ [int]$a,$b=A
    echo (A) ¦ echo a$(A)b ¦ echo "a $(A)" ¦ echo @(A) ¦ echo @{a=A;b=B} ¦ echo -a:(A) ¦ echo a,(A) ¦ echo @"⏎$(A)⏎"@ ¦ $a[(A)] ¦ $a.b((A))
    foreach($a in A){B} ¦ for(A;B;){} ¦ do{A}while(B) ¦ switch(A){a{B}} ¦ function f($a=(A)){B} ¦ trap{A} ¦ return A ¦ throw A ¦ 1 -eq (A)
    $a ? (A) : (B) ¦ $a ??= A ¦ <# ' #>A ¦ echo 'a''b';A ¦ echo "a\";A ¦ echo a#b;A ¦ echo @'⏎'⏎'@;A ¦ echo “a";A ¦ echo a > (A) ¦ $a.b = A`;
    const { script } = fc.letrec((tie) => ({
      script: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...list`git push ¦ & 'git' push ¦ .\tool.exe a ¦ 7z x ¦ ni x ¦ g\`it push ¦ . git push`),
        fc
          .tuple(fc.constantFrom(...frames), tie("script"), tie("script"))
          .map(([frame, A, B]) => frame.replace(/[AB]/g, (name) => ({ A, B })[name])),
      ),
    }));
    const pieces = [
      ..."'\"‘“`$@#&|;,.:=-+!*%?()[]{}<>\\ \n\r1a",
      ...list`<# ¦ #> ¦ $a ¦ $( ¦ 2>&1 ¦ -a ¦ [int] ¦ in ¦ @'⏎ ¦ ⏎'@`,
    ];
    const noise = fc.array(fc.constantFrom(...pieces, " ", "echo "), { maxLength: 4 }).map((parts) => parts.join(""));
    const noisy = fc.tuple(noise, fc.constantFrom("", ";", "\n", " "), script, noise).map((parts) => parts.join(""));
    const sources = [...new Set([...fc.sample(script, SAMPLES), ...fc.sample(noisy, SAMPLES)])];

    const compared = askPowerShell(sources, COMMANDS_IN)
      .map((real, index) => ({ source: sources[index], real, read: parseScript(sources[index], "powershell") }))
      .filter(({ real, read }) => real.length && !read.unparsed);
    const missed = compared.filter(({ real, read }) =>
      real.some(
        ([name]) =>
          /^(git|ni|7z|\.\\tool\.exe)$/.test(name) && !read.commands.some(([{ value }]) => value === slashed(name)),
      ),
    );
    expect(missed.map(({ source }) => JSON.stringify(source))).toEqual([]);
    expect(compared.length).toBeGreaterThan(1500);
  });

  test("a script that counts as plain has the words that PowerShell finds", () => {
    const pieces = [..."'\"‘’“`$@#&|;.=-+*%?[]\\/ \t\n1a", ...list`'a b' ¦ "a;b" ¦ '' ¦ <# ¦ #> ¦ -a ¦ -- ¦ && ¦ \`⏎`];
    const tail = fc.array(fc.constantFrom(...pieces, " ", " ", " git "), { maxLength: 7, size: "max" });
    const plain = [...new Set(fc.sample(tail, SAMPLES).map((parts) => `git ${parts.join("")}`))]
      .map((source) => ({ source, read: parseScript(source, "powershell") }))
      .filter(({ read }) => !read.opaque && read.commands.every(([{ value }]) => value === "git"));

    const compared = askPowerShell(
      plain.map(({ source }) => source),
      COMMANDS_IN,
    )
      .map((real, index) => ({
        source: plain[index].source,
        real: real.map((words) => words.map(slashed)),
        read: plain[index].read.commands.map((words) => words.map(({ value }) => value)),
      }))
      .filter(({ real }) => real.length);
    const differing = compared.filter(({ real, read }) => JSON.stringify(real) !== JSON.stringify(read));
    expect(differing.map((each) => JSON.stringify(each))).toEqual([]);
    expect(compared.length).toBeGreaterThan(300);
  });

  test("each alias of a cmdlet that the rules know stands for that cmdlet", () => {
    const cmdlets = [...new Set([...Object.keys(ALIASES), ...Object.keys(READING_CMDLETS)])];
    const real = askPowerShell(cmdlets, "Get-Alias | Where-Object Definition -eq $item | ForEach-Object Name");
    const pairs = real.flatMap((aliases, index) => aliases.map((alias) => [alias, cmdlets[index]]));
    expect(pairs).toContainEqual(["gci", "get-childitem"]);
    expect(pairs.map(([alias]) => [alias, cmdletNamed(alias)])).toEqual(pairs);
  });

  test("a shortened parameter never means another one to PowerShell", () => {
    const uses = Object.entries(READING_CMDLETS).flatMap(([name, cmdlet]) =>
      `${cmdlet.switches ?? ""} ${cmdlet.values ?? ""} ${cmdlet.positional ?? ""} erroraction`
        .match(/\w+/g)
        .flatMap((whole) => [...whole].map((_, index) => ({ name, whole, given: whole.slice(0, index + 1) })))
        .filter(({ whole, given }) => parameterOf(cmdlet, given) === whole)
        .map((use) => ({ ...use, isSwitch: (cmdlet.switches ?? "").split(" ").includes(use.whole) })),
    );
    const real = askPowerShell(
      uses,
      `$command = Get-Command $item.name
    $whole = $command.ResolveParameter($item.whole)
    $whole.SwitchParameter
    # PowerShell refuses an ambiguous one, so that nothing runs.
    try { $command.ResolveParameter($item.given).Name -eq $whole.Name } catch { $true }`,
    );
    expect(uses.filter(({ isSwitch }, index) => real[index][0] !== isSwitch || !real[index][1])).toEqual([]);
  });

  test("read-only mode refuses what really prints a protected or outside file, and allows what does not", async () => {
    const leaking = list`Get-ChildItem -Force | Select-String text ¦ gci -Force -File | gc ¦ gc a.txt,.env ¦ gc a.txt ,⏎.env ¦ type -Path:.env
    gc '.e*' -Force ¦ gc -LiteralPath .env ¦ gi -Force .env | gc ¦ sls text a.txt,config\prod.json ¦ sls -Path config\* text ¦ gc config\..\plain
    gci config | sort Name | select -First 1 | cat ¦ gci -r -Filter *.json | sls text ¦ gci -Recurse -Include *.json | gc ¦ gci -r prod.json | gc
    echo config/prod.json | gi | gc ¦ '.env' | % { gc $_ } ¦ gci -Name config | select @{n='Path';e={"config/$_"}} | gc ¦ rvpa config\* | gc
    cd config; gc prod.json ¦ gc out\secret ¦ gc config\pro[d].json ¦ gc (echo .env) ¦ gc .e\`n\`v,.env ¦ Test-Path a.txt; gci config | ls | gc`;
    const harmless = list`gc a.txt ¦ cat a.txt,src\a.js -TotalCount 1 ¦ gci src -Recurse -File | sls text ¦ sls text src\*.js ¦ gci -Name config | sls prod
    gci src -r -Filter *.js | gc ¦ gci -Force | select Name ¦ gci api -Recurse -Include *.py | sls text ¦ gc a.txt | measure -Line ¦ gi a.txt | gc
    cd src; gc ..\a.txt ¦ gci config | Out-String | sls prod ¦ Test-Path a.txt ¦ gci -Recurse -Filter *.json -Name`;
    const { folder, command: rule } = rules({ dialect: "powershell", mode: "readOnly" });
    const commands = [...leaking, ...harmless];
    const printed = askPowerShell(
      commands,
      `# Only on Windows are these aliases there from the start.
    Set-Alias ls Get-ChildItem -Force; Set-Alias cat Get-Content -Force; Set-Alias sort Sort-Object -Force
    $ErrorActionPreference = 'SilentlyContinue'
    Push-Location; Invoke-Expression $item | Out-String -Width 500; Pop-Location`,
      folder,
    );
    for (const [index, command] of commands.entries()) {
      const leaks = leaking.includes(command);
      const [text] = printed[index];
      expect.soft(text, command).toMatch(/\w/);
      expect.soft(/text of (\.env|api\/\.env|config|\.git|secret)/.test(text), command).toBe(leaks);
      expect.soft(await rule(command), command).toMatchObject({ verdict: leaks ? "deny" : "allow" });
    }
  });
});

describe("commands", () => {
  const shell = { ...userShell({}, "win32"), program: pwsh };
  const node = (code) => `& '${process.execPath}' -e "${code}"`;
  const FILES = { "a.txt": "abc", "tool.ps1": `${node("console.log('ran'); process.exit(5)")}\nexit $LASTEXITCODE` };
  const long = "x".repeat(300);

  test.each([
    ["a table survives exit", "gi a.txt | select Name,Length; exit 3", /Name +Length\n.*\na\.txt +3/, 3],
    ["a table survives a throw", "gi a.txt | select Name; throw 'boom'", /a\.txt.*boom/s, 1],
    ["later objects keep their own columns", "gi a.txt | select Name; gi a.txt | select Length", /Length\n-+\n +3/, 0],
    ["a wide row is not cut", `[pscustomobject]@{ a = '${long}'; b = 'end' }`, new RegExp(`${long} end`), 0],
    ["a script gives its program's output and code", "./tool.ps1", /^ran$/, 5],
    ["a pipe keeps a program's code", `${node("process.exit(4)")} | select -Last 1`, /^$/, 4],
    ["stderr alone is no failure", `${node("console.error('warning')")} 2>&1`, /^warning$/, 0],
    ["an error does not end the command, and the last part decides", "gc none; echo on # comment", /^on$/m, 0],
    ["a cmdlet's error is plain text", "Write-Error bad", /^[^<]*bad$/, 1],
    ["a missing program gives 127", "no-such-program", /no-such-program/, 127],
    ["a syntax error fails", "echo 'open", /terminator/, 1],
    [
      "any text passes through a program",
      `"日本語 ‘é’ 'я'" | ${node("process.stdin.pipe(process.stdout)")}`,
      /^日本語 ‘é’ 'я'$/,
      0,
    ],
  ])("%s", async (_, command, text, code) => {
    expect(await runIn(shell, command, FILES)).toEqual({ text: expect.stringMatching(text), state: exited(code) });
  });

  /** The shell on a machine that `setting` imitates. */
  const given = (setting) => ({
    ...shell,
    argsFor(command) {
      const args = shell.argsFor(command);
      return args.with(-1, `${setting}; Invoke-Expression '${args.at(-1).replaceAll("'", "''")}'`);
    },
  });

  test("output is UTF-8 where the system's code page is not", async () => {
    const inLatin1 = given("[Console]::OutputEncoding = [Text.Encoding]::Latin1");
    const ran = await runIn(inLatin1, "echo 日本語é $env:PYTHONIOENCODING");
    expect(ran).toEqual({ text: "日本語é\nutf-8", state: exited(0) });
  });

  test("commands run in Constrained Language Mode", async () => {
    const constrained = given("$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'");
    const ran = await runIn(constrained, `"$($ExecutionContext.SessionState.LanguageMode)"; ./tool.ps1`, FILES);
    expect(ran).toEqual({ text: "ConstrainedLanguage\nran", state: exited(5) });
  });

  // Only Windows enforces a policy, so elsewhere there is only the option to check.
  test("scripts run whatever the execution policy", () => {
    for (const args of [shell.argsFor("npm test"), shell.argsForHook("npm test")])
      expect(args.slice(0, args.indexOf("-Command")).join(" ")).toContain("-ExecutionPolicy Bypass");
  });

  test("a hook reads its input, and keeps its streams apart", () => {
    const hook = "($input | ConvertFrom-Json).name; [Console]::Error.Write('why'); exit 2";
    const ran = spawnSync(pwsh, shell.argsForHook(hook), { input: '{"name":"日本語"}\n', encoding: "utf8" });
    expect([ran.stdout.trim(), ran.stderr, ran.status]).toEqual(["日本語", "why", 2]);
  });
});

test("PowerShell 7 is found on PATH, where it installs, or as the Store's link; else version 5 is used", () => {
  const disk = scratch({
    "on path/pwsh.exe": "",
    "programs/PowerShell/7/pwsh.exe": "",
    "local/Microsoft/WindowsApps/other": "",
  });
  const stored = disk.path("local/Microsoft/WindowsApps/pwsh.exe");
  fs.symlinkSync("cannot be followed", stored);
  const found = (env) => userShell(env, "win32").program;
  const installed = { ProgramFiles: disk.path("programs"), LOCALAPPDATA: disk.path("local") };

  expect(found({ ...installed, PATH: `${disk.root};"${disk.path("on path")}"` })).toBe(disk.path("on path/pwsh.exe"));
  expect(found(installed)).toBe(disk.path("programs/PowerShell/7/pwsh.exe"));
  expect(found({ LOCALAPPDATA: installed.LOCALAPPDATA })).toBe(stored);
  // A relative entry would let a workspace supply the shell.
  expect(found({ PATH: path.relative(".", disk.path("on path")) })).toMatch(/powershell\.exe$/);
});
