/** Finds PowerShell, and starts it so that a command's output and exit code arrive as they would from a POSIX shell. */
import fs from "node:fs";
import path from "node:path";
import { quietly } from "../files/disk";
import type { UserShell } from "./launch";
import { inSystemFolder } from "./programs";

/**
 * Windows' default policy refuses every script, and `npm` is one. The option holds for this process and its children,
 * and a Group Policy still overrules it. With -EncodedCommand, version 5 would write its errors as XML.
 */
const OPTIONS = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-OutputFormat", "Text", "-Command"];

/**
 * Programs that follow the console's code page write UTF-8 after this. On a pipe Python ignores the console, so it is
 * told separately. Constrained Language Mode refuses what is in each `try` here, and commands then run without it.
 */
const SETTINGS = `$ProgressPreference = 'SilentlyContinue'
if (-not $env:PYTHONIOENCODING) { $env:PYTHONIOENCODING = 'utf-8' }
try { [Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}`;

/** Under `2>&1`, version 5 turns each line of a program's stderr into an error with this id. */
const STDERR_LINE = "'NativeCommandError*'";

/**
 * PowerShell holds a table's first rows back to size its columns, drops them on `exit`, and cuts them to the console's
 * width. After `Select-Object` it prints later objects in the same columns, as blank rows. So the formatter is ours: it
 * starts anew when the columns change, and is flushed however the command ends. That takes an event, since a `finally`
 * would make the first error end the command. Only under the name Out-Default do programs still write straight to our pipe.
 * It starts in a module's scope because errors come out blank once the scope that it started in has ended.
 */
const FORMATTER = `function myagentFlush {}
try {
  $myagentScope = New-Module {}
  function myagentStart { . $myagentScope {
    $global:myagentTable = { Out-String -Stream -Width 1000 }.GetSteppablePipeline()
    $myagentTable.Begin($true)
  } }
  myagentStart
  $myagentColumns = ''
  function Out-Default { process {
    if ($_ -is [Management.Automation.ErrorRecord] -and $_.FullyQualifiedErrorId -like ${STDERR_LINE}) { $_ = $_.Exception.Message }
    $columns = if ($_ -is [Management.Automation.PSCustomObject]) { $_.psobject.Properties.ForEach('Name') -join ',' } else { '' }
    if ($columns -ne $myagentColumns) { myagentFlush; myagentStart; $global:myagentColumns = $columns }
    foreach ($line in $myagentTable.Process($_)) { [Console]::WriteLine($line.TrimEnd()) }
  } }
  function myagentFlush {
    if ($myagentTable) { foreach ($line in $myagentTable.End()) { [Console]::WriteLine($line.TrimEnd()) } }
    $global:myagentTable = $null
  }
  $null = Register-EngineEvent PowerShell.Exiting -Action { myagentFlush }
} catch {}`;

/** Follows the command. The blank line ends a comment or a continued line. */
const NOTE_FAILURE = "\n\n;$myagentFailed = -not $?";

/** A program's own code where there is one. 127 says in any language that the program was not found. */
const EXIT = `if (-not (Test-Path variable:myagentFailed) -or -not $myagentFailed) { exit 0 }
Set-StrictMode -Off
if ($Error[0].FullyQualifiedErrorId -like 'CommandNotFoundException*' -and -not $LASTEXITCODE) { exit 127 }
if ($LASTEXITCODE) { exit $LASTEXITCODE }
if ($Error[0].FullyQualifiedErrorId -like ${STDERR_LINE}) { exit 0 }
exit 1`;

/** PowerShell takes the typographic quotes for quotes too. */
const literal = (text: string): string => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;

export function powerShell(env: NodeJS.ProcessEnv): UserShell {
  const modern = findPwsh(env);
  return {
    name: modern ? "PowerShell 7" : "Windows PowerShell 5 (no &&)",
    program: modern ?? inSystemFolder("WindowsPowerShell/v1.0/powershell.exe", env),
    dialect: "powershell",
    argsFor(command) {
      // As a string, the command is parsed by itself, so a syntax error in it is reported after the settings hold.
      const run = `Invoke-Expression ${literal(command + NOTE_FAILURE)} | Out-Default`;
      const isParsed = "if (-not $? -and -not (Test-Path variable:myagentFailed)) { $myagentFailed = $true }";
      return [...OPTIONS, [SETTINGS, FORMATTER, run, isParsed, "myagentFlush", EXIT].join("\n")];
    },
    // PowerShell fills `$input` from stdin only if it sees that name in the code that it is started with.
    argsForHook: (command) => [...OPTIONS, [SETTINGS, command + NOTE_FAILURE, EXIT].join("\n")],
  };
}

/** Also where the installers put it, since an editor that was open during the install has the old PATH. */
function findPwsh(env: NodeJS.ProcessEnv): string | undefined {
  const folders = [
    ...(env.PATH ?? "").split(";").map((folder) => folder.replaceAll('"', "")),
    path.join(env.ProgramFiles ?? "", "PowerShell/7"),
    path.join(env.LOCALAPPDATA ?? "", "Microsoft/WindowsApps"),
  ];
  // The Store's pwsh.exe is a kind of link that can be started but not followed.
  return folders
    .map((folder) => path.join(folder, "pwsh.exe"))
    .find((file) => path.isAbsolute(file) && quietly(() => fs.lstatSync(file)));
}
