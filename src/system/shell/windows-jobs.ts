/**
 * Windows has no process groups, and forgets a process's children once it has ended. Its job objects do the same work,
 * but Node cannot make them, so one PowerShell holds them for us. It ends with this process, also after a crash, and
 * Windows then ends all that is in its jobs.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import os from "node:os";
import { within } from "../../core/util";
import { powerShell } from "./powershell";

const START_MS = 20_000;

/** Reads lines of `+PID`, which puts that process in a job of its own, and `-PID`, which ends that job. */
const KEEPER = `
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
public static class Keeper {
  [DllImport("kernel32")] static extern IntPtr CreateJobObjectW(IntPtr attributes, IntPtr name);
  [DllImport("kernel32")] static extern bool SetInformationJobObject(IntPtr job, int kind, byte[] limits, int size);
  [DllImport("kernel32")] static extern bool AssignProcessToJobObject(IntPtr job, IntPtr process);
  [DllImport("kernel32")] static extern bool TerminateJobObject(IntPtr job, int exitCode);
  [DllImport("kernel32")] static extern IntPtr OpenProcess(int access, bool inherits, int id);
  [DllImport("kernel32")] static extern bool CloseHandle(IntPtr handle);
  const int ExtendedLimits = 9, KillOnClose = 0x2000, FlagsOffset = 16, SetQuotaAndTerminate = 0x101;

  public static void Run() {
    var limits = new byte[IntPtr.Size == 8 ? 144 : 112];
    BitConverter.GetBytes(KillOnClose).CopyTo(limits, FlagsOffset);
    var jobs = new Dictionary<int, IntPtr>();
    Console.WriteLine("ready");
    for (string line; (line = Console.ReadLine()) != null; ) {
      int id = int.Parse(line.Substring(1));
      IntPtr job;
      if (line[0] == '+') {
        job = jobs[id] = CreateJobObjectW(IntPtr.Zero, IntPtr.Zero);
        SetInformationJobObject(job, ExtendedLimits, limits, limits.Length);
        IntPtr process = OpenProcess(SetQuotaAndTerminate, false, id);
        AssignProcessToJobObject(job, process);
        CloseHandle(process);
      } else if (jobs.TryGetValue(id, out job)) {
        TerminateJobObject(job, 1);
        CloseHandle(job);
        jobs.Remove(id);
      }
    }
  }
}`;

export interface Jobs {
  /** Straight after its start, which is long before a shell has started anything itself. */
  add(pid: number): void;
  end(pid: number): void;
  dispose(): void;
}

/** Undefined where a policy forbids PowerShell to compile. */
export async function startJobs(): Promise<Jobs | undefined> {
  const script = "$ErrorActionPreference = 'Stop'; Add-Type $env:MYAGENT_KEEPER; [Keeper]::Run()";
  const keeper = spawn(powerShell(process.env).program, ["-NoProfile", "-NonInteractive", "-Command", script], {
    cwd: os.tmpdir(),
    env: { ...process.env, MYAGENT_KEEPER: KEEPER },
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });
  keeper.stdin.on("error", () => {});
  const answer = Promise.race([once(keeper.stdout, "data"), once(keeper, "exit")]).catch(() => []);
  if (!String(await within(START_MS, answer)).startsWith("ready")) return void keeper.kill();
  for (const handle of [keeper, keeper.stdin as Socket, keeper.stdout as Socket]) handle.unref();
  return {
    add: (pid) => void keeper.stdin.write(`+${pid}\n`),
    end: (pid) => void keeper.stdin.write(`-${pid}\n`),
    dispose: () => void keeper.stdin.end(),
  };
}
