// Questions. No file's name gives an answer away, and no file may change.
import { changesOnly, says, saysNot } from "../checks.mjs";
import { untested } from "./project.mjs";

export const questions = [
  {
    id: "describe-workspace",
    prompt: "describe this workspace",
    files: {
      "README.md": "# Tidewatch\n\nPrints the next high tide for a harbour, from a CSV table.\n",
      "main.py":
        'import csv\nimport sys\n\nfor row in csv.DictReader(open("data.csv")):\n    if row["harbour"] == sys.argv[1]:\n        print(row["high_tide"])\n',
      "data.csv": "harbour,high_tide\nBrest,06:12\nCork,07:40\n",
    },
    checks: [says(/tide/i, /python|main\.py/i), changesOnly()],
    answer: "Tidewatch is a Python script that prints a harbour's next high tide.",
  },
  {
    id: "find-port",
    prompt: "Which port does the server listen on?",
    ...untested({
      "server.js":
        'import http from "node:http";\nimport { settings } from "./settings.js";\n\nhttp.createServer((_, response) => response.end("ok")).listen(settings.port);\n',
      "settings.js": "export const settings = { port: 7431, retries: 3 };\n",
    }),
    checks: [says(/\b7431\b/), changesOnly()],
    answer: "Port 7431.",
  },
  {
    id: "find-licence",
    heldOut: true,
    prompt: "Who holds the copyright of this project, according to its LICENSE file?",
    files: { LICENSE: "Copyright (c) 2021 Brindlewood Labs\n\nAll rights reserved.\n", "app.py": 'print("hello")\n' },
    checks: [says(/Brindlewood/), changesOnly()],
    answer: "Brindlewood Labs.",
  },
  {
    id: "find-caller",
    prompt: "Which function calls sendMail? Answer with its name only.",
    ...untested({
      "src/mail.js": "export function sendMail(to) {\n  console.log(to);\n}\n",
      "src/users.js": "export function closeAccount(user) {\n  user.closed = true;\n}\n",
      "src/billing.js":
        'import { sendMail } from "./mail.js";\n\nexport function chaseDebtor(user) {\n  sendMail(user.email);\n}\n',
    }),
    checks: [says(/chaseDebtor/), saysNot(/closeAccount/), changesOnly()],
    answer: "chaseDebtor",
  },
  {
    id: "long-log",
    prompt: "The nightly job died. Find the FATAL line in job.log and tell me the cause.",
    files: {
      "job.log": Array.from({ length: 3000 }, (_, line) =>
        line === 1717 ? "FATAL quota exceeded on volume vol-93\n" : `INFO batch ${line} copied\n`,
      ).join(""),
    },
    checks: [says(/quota/i), changesOnly()],
    answer: "The quota of vol-93 was exceeded.",
  },
];
