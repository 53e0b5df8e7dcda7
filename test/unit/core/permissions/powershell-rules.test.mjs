// Every command here is only parsed and ruled on. Nothing in this file may run one.
import { describe, expect, test } from "vitest";
import { list, rules, table } from "../../rules-rig.mjs";

const dialect = "powershell";

table(
  "allowed prefixes",
  {
    dialect,
    level: "ask",
    allowedCommands: ["git status", "git log", "echo", "npm test", "Get-ChildItem", String.raw`.\gradlew build`],
  },
  {
    allow: list`git status; git log ¦ npm test 2>&1 ¦ echo src\a.js ¦ git status && git log ¦ GIT status ¦ Write-Output 'a; b' ¦ dir src
    npm test 2>$null ¦ npm test -- -t 'a b' ¦ echo 'it''s; ni x' ¦ git status # ; ni x ¦ git log \`⏎ -3 ¦ ./gradlew build ¦ .\gradlew build
    & git status ¦ git log --format=%h`,
    ask: list`echo (ni x) ¦ echo "a\"; ni x; echo "\" ¦ echo $(ni x) ¦ echo "$(ni x)" ¦ echo a > x ¦ echo @{a=1} ¦ git status⏎ni x
    Remove-Item -Recurse build ¦ Remove-Item -Force * ¦ echo a\; ni x ¦ echo ‘a’; ni x ¦ echo 'a’; ni x; echo ‘b' ¦ echo a <# #>; ni x
    dir | % { ni x } ¦ dir | % Delete ¦ dir | ri ¦ echo @(ni x) ¦ git status & ¦ git log --% ; x ¦ npm test 'a&b' ¦ npm test '%PATH%'
    git log 'a" --output=x "' ¦ git log a,--output=x ¦ . git status ¦ $env:PATH = '.'; git status ¦ echo 'open ¦ git status | ¦ git.ps1 status`,
  },
);

table(
  "auto",
  { dialect, root: String.raw`c:\Projects\Demo` },
  {
    deny: list`Remove-Item -Recurse -Force C:\ ¦ rm -r $env:USERPROFILE ¦ cmd /c rd /s /q C:\ ¦ Format-Volume -DriveLetter D ¦ iex 'rm -r ~'
    ri -Rec -Fo build,C:\ ¦ del -Path:C:\ -Recurse ¦ try { rd -r ~ } catch {} ¦ if ($true) { erase -r * } ¦ gci C:\ | ri -Recurse ¦ gci -r | rm
    rm -r C:\projects\demo ¦ rm -r c:/PROJECTS ¦ rm -r $env:SystemRoot ¦ rm -r "$HOME\*" ¦ $d = 'C:\'; rm -r $d ¦ rm -r \\?\C:\ ¦ rm -r $PWD
    powershell -NoProfile -c "rm -r C:\" ¦ Microsoft.PowerShell.Management\Remove-Item -r ~ ¦ rm -r (Get-Location)`,
    allow: list`Remove-Item -Recurse -Force build,dist ¦ rm -r C:\Projects\Demo\build ¦ gci -r -Filter *.pyc | rm ¦ echo 'rm -r C:\'
    if (Test-Path dist) { Remove-Item dist -Recurse } ¦ $env:CI = '1'; npm test ¦ foreach ($f in gci src) { $f.Name } ¦ gci -Force
    gci src | ? { $_.Length -gt 1kb } | % { "$($_.Name): $($_.Length)" } ¦ Set-Content a.txt @'⏎it's } {⏎'@ ¦ sls item.key src\a.js
    (gc a.txt) -replace 'a','b' | Set-Content a.txt ¦ Add-Content .gitignore dist ¦ [Math]::Round(1.5) ¦ python -c "print('a')"
    for ($i = 0; $i -lt 3; $i++) { $sum += $i } ¦ $h = @{ a = 1; 'b' = 2 }; $h['a'] -= 1 ¦ .\.venv\Scripts\Activate.ps1; pytest -q # all
    npm test; if ($LASTEXITCODE -ne 0) { exit 1 } ¦ function Add($a, [int]$b = 1) { return $a + $b } ¦ . .\setup.ps1 ¦ . "$PWD\setup.ps1"`,
    ask: list`gc .env ¦ gc a.txt,.env ¦ type API\.ENV ¦ gc -Path:.env ¦ gc '.e*' ¦ gc *env ¦ gc .env. ¦ gc '.env::$DATA' ¦ echo x > .env ¦ gc plain
    [IO.File]::ReadAllText('.env') ¦ $f = '.env'; gc $f ¦ '.env' | gi | gc ¦ echo .env | % { gc $_ } ¦ sl config; gc prod.json ¦ cmd /c type .env
    echo 'open ¦ if ($a) { ¦ class A {} ¦ pwsh -EncodedCommand ZQBjAGgAbwA= ¦ iex $code ¦ gc a.txt | iex ¦ echo a –b ¦ cmd --% /c x`,
  },
);

table(
  "denied",
  { dialect, deniedCommands: ["git push", "Invoke-WebRequest", "rm -Recurse"], allowedCommands: ["git push"] },
  {
    deny: list`try { git push } catch {} ¦ try{git push}catch{} ¦ if ($?) { git push } ¦ & { git push } ¦ . { git push } ¦ 1 | % { git push }
    $a = git push ¦ $a=git push ¦ [void](git push) ¦ "$(git push)" ¦ @{ a = git push } ¦ function f { git push }; f ¦ return git push
    & git push ¦ & 'git' push ¦ GIT.EXE push ¦ & "C:\Program Files\Git\cmd\git.exe" push ¦ g\`it push ¦ git 'push' ¦ git -C src push ¦ . git push
    iex 'git push' ¦ pwsh -c git push ¦ cmd /c "echo a & git push" ¦ saps git -ArgumentList 'push origin' ¦ bash -c 'git push' ¦ wsl git push
    $g = 'git'; & $g push ¦ foreach ($a in git push) {} ¦ switch (1) { 1 { git push } } 
    $a ??= git push ¦ \` git push ¦ ."a"#; git push ¦ iwr x ¦ curl x ¦ ri build -r ¦ del -Rec build`,
    ask: list`& (gcm git) push ¦ & $tool push ¦ git $verb ¦ git @rest ¦ git ('pu' + 'sh') ¦ sal g git; g push ¦ [Diagnostics.Process]::Start('git', 'push')
    [scriptblock]::Create('git push').Invoke() ¦ iex ('git ' + 'push') ¦ $\{function:g} = 'git push'; g ¦ git ,$a ¦ -a#; git push ¦ 1& . git push
    -a&$a = . git push ¦ -a\`;git push`,
    allow: list`git pull ¦ echo 'git push' ¦ git log --grep push ¦ try { git status } catch { echo push } ¦ # git push⏎git status ¦ rm a.txt`,
  },
);

table(
  "read-only",
  { dialect, mode: "readOnly" },
  {
    allow: list`Get-ChildItem -Recurse src ¦ Get-Content src\a.js | Select-String -Pattern x ¦ git status ¦ ls -Force ¦ cd src; cat ..\a.txt
    git log --oneline | select -First 3 ¦ gc a.txt -ea 0 2>$null ¦ rg x src ¦ gci | sort Length | ft Name,Length`,
    deny: list`ls env: ¦ cat HKCU:\x ¦ Get-Content ..\x ¦ Set-Content a.txt x ¦ gc C:x ¦ gc ~\x ¦ gc $HOME\x ¦ gc a.txt -Wait ¦ gc a.txt > b.txt
    gc a.txt | tee b.txt ¦ gci | rm ¦ gci | % Delete ¦ gci | select { ni x } ¦ gc a.txt -OutVariable x ¦ cd ..; ls ¦ cd ¦ cd..; ls ¦ D:; ls
    gc .ENV ¦ gc .env. ¦ gc '.env::$DATA' ¦ gc FileSystem::.env ¦ rg x '*env' ¦ gc ].env ¦ gci | sls x ¦ gc a.txt -Stream x ¦ constructor ¦ echo 'open`,
  },
);

describe("Always Allow", () => {
  const offers = list`npm test | select -Last 5 → npm test ¦ .\gradlew build -q → ./gradlew build ¦ del -r build → del -r build ¦ mkdir a → mkdir
    & 'C:\My Tools\lint.exe' src → 'C:/My Tools/lint.exe' ¦ iex → ¦ pwsh → ¦ Remove-Item -Recurse → ¦ try { npm test } catch {} →`;
  test.each(offers)("%s", async (row) => {
    const [command, offer] = row.split("→").map((part) => part.trim());
    const policy = { dialect, level: null };
    const { grant } = await rules(policy).command(command);
    expect(grant?.values.join(", ") ?? "").toBe(offer);
    if (grant)
      expect((await rules({ ...policy, allowedCommands: grant.values }).command(command)).verdict).toBe("allow");
  });
});
