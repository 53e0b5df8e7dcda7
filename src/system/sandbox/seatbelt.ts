/** The sandbox on macOS: a profile for sandbox-exec, in which the last rule that matches decides. */
import { unique } from "../../core/util";
import { isInside, type Layout } from "./layout";

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* pseudo-tty ipc-posix-sem ipc-posix-shm user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-write* file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|ttys[0-9]+|fd/[0-9]+)$"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.FSEvents"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

const NETWORK = `(allow system-socket)
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.dnssd.service"))`;

export function seatbeltArgs({ writable, readOnly, hidden, temporary, network }: Layout): string[] {
  // Paths go in as parameters, so that no file's name can add a rule.
  const parameters: string[] = [];
  const rule = (verdict: string, paths: string[], reach = "subpath"): string[] =>
    paths.map((file) => `(${verdict} (${reach} (param "P${parameters.push(file) - 1}")))`);
  // Rules go by a file's path, so renaming a folder above it would lift them.
  const holders = unique([...readOnly, ...hidden].flatMap(foldersAbove)).filter((folder) =>
    writable.some((each) => isInside(folder, each)),
  );
  const profile = [
    BASE,
    ...(network ? [NETWORK] : []),
    ...rule("allow file-write*", [...writable, temporary]),
    ...rule("allow network-bind network-outbound", [temporary]),
    ...rule("deny file-write*", readOnly),
    ...rule("deny file-read-data file-write*", hidden),
    ...rule("deny file-write-unlink", holders, "literal"),
  ];
  return ["-p", profile.join("\n"), ...parameters.flatMap((file, index) => ["-D", `P${index}=${file}`]), "--"];
}

function foldersAbove(file: string): string[] {
  const names = file.split("/");
  return names.slice(2).map((_, index) => names.slice(0, index + 2).join("/"));
}
