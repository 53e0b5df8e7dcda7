/** Which cmdlet a command's name stands for. */

/** Windows' own aliases for what the rules care about. `curl`, `wget` and `sc` are aliases in version 5 only. */
export const ALIASES: Record<string, string> = {
  "add-content": "ac",
  "clear-content": "clc",
  "clear-item": "cli",
  "compare-object": "compare diff",
  "copy-item": "copy cp cpi",
  "foreach-object": "% foreach",
  "format-list": "fl",
  "format-table": "ft",
  "get-childitem": "dir gci ls",
  "get-command": "gcm",
  "get-content": "cat gc type",
  "get-item": "gi",
  "get-location": "gl pwd",
  "get-process": "gps ps",
  "import-module": "ipmo",
  "invoke-command": "icm",
  "invoke-expression": "iex",
  "invoke-item": "ii",
  "invoke-restmethod": "irm",
  "invoke-webrequest": "curl iwr wget",
  "measure-object": "measure",
  "move-item": "mi move mv",
  "new-alias": "nal",
  "new-item": "md mkdir ni",
  "pop-location": "popd",
  "push-location": "pushd",
  "remove-item": "del erase rd ri rm rmdir",
  "remove-itemproperty": "rp",
  "rename-item": "ren rni",
  "resolve-path": "rvpa",
  "select-object": "select",
  "select-string": "sls",
  "set-alias": "sal",
  "set-content": "sc",
  "set-item": "si",
  "set-itemproperty": "sp",
  "set-location": "cd chdir sl",
  "set-variable": "set sv",
  "sort-object": "sort",
  "start-job": "sajb",
  "start-process": "saps start",
  "start-service": "sasv",
  "stop-process": "kill spps",
  "stop-service": "spsv",
  "tee-object": "tee",
  "where-object": "? where",
  "write-output": "echo write",
};

const BY_ALIAS = new Map(
  Object.entries(ALIASES).flatMap(([cmdlet, aliases]) => aliases.split(" ").map((alias) => [alias, cmdlet] as const)),
);

/** By its verb, since programs such as `docker-compose` have a hyphen too. */
const CMDLET =
  /^(add|clear|compare|convert(from|to)?|copy|expand|export|foreach|format|get|group|import|invoke|join|measure|move|new|out|pop|push|remove|rename|resolve|restart|select|set|sort|split|start|stop|tee|test|where|write)-[a-z]+$/;

/** In lower case. Undefined for a program, a script or a function. */
export function cmdletNamed(name: string): string | undefined {
  const plain = name.toLowerCase().replace(/^microsoft\.powershell\.\w+\//, "");
  return BY_ALIAS.get(plain) ?? (CMDLET.test(plain) ? plain : undefined);
}
