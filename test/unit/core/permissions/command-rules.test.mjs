// Every command here is only parsed and ruled on. Nothing in this file may run one.
import { describe, expect, test } from "vitest";
import { list, properties, rules, table } from "../../rules-rig.mjs";

const ALLOWED = {
  level: "ask",
  allowedCommands: ["git status", "git log", "echo", "head", "npm test", "find", "sort"],
};

table("allowed prefixes", ALLOWED, {
  allow: list`git status ¦ git  status -s ¦ "git" 'status' ¦ echo 'a; b' 2>&1 | head -1 ¦ npm test -- -t x ¦ echo $HOME
    git status && git log ¦ git status⏎git log ¦ (git status; echo) ¦ npm test >/dev/null 2>&1 ¦ echo '$(touch x)'
    git status # && touch x ¦ echo a\;b ¦ find . -name '*.js' ¦ sort -r a.txt ¦ head src/*.js`,
  ask: list`git statusx ¦ git ¦ git push ¦ ./git status ¦ git status; touch x ¦ git status & touch x ¦ git status |& tee x
    git status > x ¦ echo a >> x ¦ echo a &> x ¦ echo a >&x ¦ head < a.txt ¦ echo $(touch x) ¦ echo "\`touch x\`"
    head <(touch x) ¦ A=1 npm test ¦ PATH=.; git status ¦ echo $\{a:=b} ¦ echo $((a=1)) ¦ echo 'open ¦ git status &&
    sudo git status ¦ sh -c 'git status' ¦ echo() { touch x; }; echo ¦ if echo; then echo; fi ¦ head <<E⏎$(touch x)⏎E
    $GIT status ¦ echo a#b; touch x ¦ find . -exec touch x \; ¦ find src -name a -delete ¦ git log --output=x ¦ sort -o x a.txt`,
});

table(
  "auto",
  {},
  {
    deny: list`rm -rf / ¦ rm -fr ~ ¦ rm -r -f * ¦ rm --recursive /* ¦ rm -Rf -- ~/ ¦ rm / -rf ¦ /bin/rm -rf // ¦ \rm -rf "$HOME"
    r''m -rf $\{HOME}/* ¦ rm -rf . ¦ rm -rf ../.. ¦ rm -rf ./* ¦ rm -rf /tmp/.. ¦ rm -rf /?* ¦ rm -rf /{usr,etc} ¦ rm -rf /projects/demo
    $'\x72m' -rf / ¦ sudo -u root rm -rf / ¦ env -i A=1 rm -rf ~ ¦ env -S'rm -rf /' ¦ timeout 5 nice -n 1 rm -rf / ¦ time rm -rf /
    sh -c 'rm -rf /' ¦ sudo bash -lc "sh -c 'rm -rf ~'" ¦ eval rm -rf / ¦ echo -e 'rm -rf /' | sh ¦ printf '%s' 'rm -rf /' | bash
    sh <<E⏎rm -rf /⏎E ¦ echo / | xargs rm -rf ¦ echo $(rm -rf /) ¦ d=/; rm -rf $d ¦ export d=/; rm -rf $d ¦ $(which rm) -rf / ¦ pkexec rm -rf /
    find / -delete ¦ find -delete ¦ find ~ -name '*' -delete ¦ find . -exec rm -rf {} + ¦ mkfs.ext4 disk.img ¦ sudo mkfs -t ext4 x
    dd if=x of=/dev/sda ¦ cat x > /dev/nvme0n1 ¦ echo | sudo tee /dev/sdb ¦ :(){ :|:& };: ¦ f() { f $1 & f $1; }; f 1`,
    allow: list`rm -rf build ¦ rm -rf ./dist/* node_modules ¦ rm -rf ~/.cache/x ¦ rm -rf /tmp/x ¦ rm -rf *.log ¦ rm -rf src/*/dist ¦ rm -f *.o
    grep mkfs a.txt ¦ man mkfs ¦ command -v mkfs ¦ echo 'rm -rf /' ¦ git commit -m 'Refuse rm -rf /' ¦ git rm -r --cached .
    echo 'rm -rf /' && bash test.sh ¦ find . -name '*.pyc' -delete ¦ find . -name dist -exec rm -rf {} + ¦ dd if=/dev/zero of=x
    ~/venv/bin/pip install -r r.txt -e . ¦ $PYTHON -m pip install -r r.txt . ¦ [ -r . ] ¦ cp -r src . ¦ echo > /dev/stderr
    w() { ls "$1" | while read d; do w "$1/$d"; done; }; w src ¦ echo .env >> .gitignore ¦ grep -n item.key src/a.js
    jq .data.key a.json ¦ cat .env.example ¦ find . -path ./.git -prune ¦ tar cf x.tar --exclude=.git src ¦ git add . ¦ cat .gitignore`,
    ask: list`cat .env ¦ cat plain ¦ cat .e* ¦ cat .* ¦ cat */.e* ¦ cat .gi*/config ¦ cat meta/config ¦ echo > .vscode/settings.json ¦ cp a.txt dangling
    sort -m .env ¦ grep -e x .env ¦ grep x .env ¦ node --env-file=.env a.js ¦ git show HEAD:.env ¦ cd config && cat prod.json
    cat ~/.ssh/config ¦ cat ../other/.env ¦ sh -c 'cat .env' ¦ echo .env | xargs cat ¦ cat $(echo .env)`,
  },
);

table(
  "denied",
  { deniedCommands: ["touch", "git push"], allowedCommands: ["git push", "touch"] },
  {
    deny: list`touch x ¦ echo && touch x ¦ /usr/bin/touch x ¦ A=1 env touch x ¦ echo $(touch x) ¦ bash -c 'git push' ¦ git -C src push
    git --git-dir x push ¦ ls | xargs touch ¦ find . -exec touch {} + ¦ t=touch; $t x ¦ for a in b; do git push; done`,
    ask: list`$(echo touch) x ¦ git $(echo push) ¦ echo 'open`,
    allow: list`echo touch ¦ touchy ¦ git pull ¦ git log --grep push ¦ ~/bin/tool ¦ [ -f x ] ¦ echo "it's" && bash test.sh`,
  },
);

table(
  "read-only",
  { mode: "readOnly", allowedCommands: ["touch"] },
  {
    allow: list`ls -la ¦ cat a.txt | wc -l ¦ head -n 5 src/*.js ¦ tail -n +2 a.txt ¦ sed -n '1,5p;9p' a.txt ¦ sed -n '/^def /p' a.txt ¦ pwd
    grep -rn x src ¦ grep -A 2 /api/ a.txt ¦ grep -e item.key a.txt ¦ grep -rn --include='*.py' x . ¦ rg x api ¦ rg --files ¦ rg -g '*.py' x api ¦ cat deep/b.js
    find . -name '*.key' -not -path '*/.git/*' ¦ cut -d / -f 1 a.txt | sort -nk2 | uniq -c ¦ tree -I .git ¦ cd src && cat ../a.txt
    git status -sb ¦ git --no-pager log --oneline -5 ¦ git diff HEAD~1 -- src ¦ git show HEAD:a.txt ¦ git log --grep /api ¦ git branch -a
    node -v ¦ test -f a.txt && echo yes ¦ ls nothing 2>/dev/null`,
    deny: list`touch x ¦ echo a > a.txt ¦ ls; rm a.txt ¦ ls $(touch x) ¦ npm test ¦ node a.js ¦ ./ls ¦ sed -i s/a/b/ a.txt ¦ sed -n 'w x' a.txt
    sort -o x a.txt ¦ uniq a.txt x ¦ find . -name a -delete ¦ find . -fprint x ¦ rg --pre sh x src ¦ tree -o x ¦ date 0101 ¦ tail -f a.txt
    git branch new ¦ git tag v1 ¦ git diff --output=x ¦ git -c a=b status ¦ git checkout . ¦ git show :0:.env ¦ cat /etc/passwd ¦ ls .. ¦ ls ~
    cat $HOME/x ¦ cat out/secret ¦ cat out/../a.txt ¦ cat o*/secret ¦ cat src/.*/.*/x ¦ grep -- -x /etc/passwd ¦ grep -R x src ¦ diff linked src
    cd ¦ cd - ¦ cd .. && ls ¦ (cd src); cat ../a.txt ¦ cd src & cat ../a.txt ¦ cd src | cat ../a.txt ¦ cd none; cat ../a.txt ¦ cd deep && cd ..
    cat .env ¦ cat plain ¦ grep -r x . ¦ grep -r -e src ¦ grep -r -A 2 src ¦ grep -r --include='.e*' x api ¦ rg -g '*' x api ¦ rg x config ¦ grep -r sr*`,
  },
);

describe("Always Allow", () => {
  const offers = list`npm test -- -t x → npm test ¦ npm run build --watch → npm run build ¦ git commit -m x → git commit ¦ ls -la → ls
    pytest -q → pytest ¦ python -m pytest -q → python -m pytest ¦ node a.js 1 → node a.js ¦ npx tsc -b → npx tsc ¦ make → make
    cd src && cargo test x → cd, cargo test ¦ rm -rf build → rm -rf build ¦ bash -c 'ls -l' → bash -c 'ls -l' ¦ cargo run → cargo run
    bash → ¦ python3 -u → ¦ curl x | sh → ¦ sudo bash → ¦ env → ¦ timeout 5 → ¦ sudo -u root → ¦ git → ¦ npm run → ¦ uv run →
    uv run python → ¦ pnpm dlx → ¦ rm -rf → ¦ $CC a.c → ¦ echo 'open → ¦ git log --output=x →`;
  test.each(offers)("%s", async (row) => {
    const [command, offer] = row.split("→").map((part) => part.trim());
    const { grant } = await rules({ level: "ask" }).command(command);
    expect(grant?.values.join(", ") ?? "").toBe(offer);
    if (grant)
      expect((await rules({ level: "ask", allowedCommands: grant.values }).command(command)).verdict).toBe("allow");
  });
});

test("an allowed command joined to an unallowed one is never allowed", async () => {
  let seed = 20240607;
  const pick = (items) => {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length];
  };
  const allowed = list`git status ¦ echo 'a; b' ¦ echo "#" ¦ head -1 a.txt ¦ echo \' ¦ npm test 2>&1 ¦ echo a#b`;
  const unallowed = list`touch x ¦ git push ¦ ./echo ¦ 'tou'ch x ¦ npm testx`;
  const joins = list`A;B ¦ A && B ¦ A||B ¦ A|B ¦ A |& B ¦ A & B ¦ A⏎B ¦ A # c⏎B ¦ A # c\⏎B ¦ A \⏎; B ¦ B; A ¦ B | A ¦ (A); ( B ) ¦ { A; B; }
    A; ! B ¦ A; echo $( B ) ¦ A; echo "$( B )" ¦ A; echo \`B\` ¦ A; head <(B) ¦ A; echo >(B) ¦ A; echo $\{a:-$( B )} ¦ A; echo $(( $( B ) ))
    a=$( B ); A ¦ if A; then B; fi ¦ while A; do B; done ¦ case a in a) B;; esac; A ¦ f() { B; }; A ¦ A; time B ¦ A; coproc B
    A; head <<E⏎$( B )⏎E⏎echo ¦ A; head <<< $( B ) ¦ A; [[ $( B ) ]] ¦ A; echo $"$( B )" ¦ A; echo {a,$( B )} ¦ A; echo $[ $( B ) ]`;
  const managers = [rules(ALLOWED), rules({ ...ALLOWED, dialect: "powershell" }), rules({ mode: "readOnly" })];
  for (let round = 0; round < 1500; round++) {
    let command = pick(unallowed);
    for (let depth = pick([1, 2, 3]); depth > 0; depth--) {
      const parts = { A: pick(allowed), B: command };
      command = pick(joins).replace(/[AB]/g, (name) => parts[name]);
    }
    for (const manager of managers) expect((await manager.command(command)).verdict, command).not.toBe("allow");
  }
}, 60_000);

test("protected paths ask in a dialog on auto, by name or through a link", async () => {
  const { file } = rules();
  for (const kind of ["read", "edit"]) {
    for (const path of list`.env ¦ API/.ENV ¦ .env.local ¦ src/../.env ¦ plain ¦ meta/hooks/new ¦ dangling ¦ x.pem ¦ .vscode/tasks.json ¦ .env. ¦ .git./config ¦ a.key::$DATA`)
      expect(await file(kind, path), path).toMatchObject({ verdict: "ask", needsDialog: true });
    for (const path of list`a.txt ¦ .env.example ¦ .gitignore ¦ .github/ci.yml ¦ src/env.js ¦ deep/b.js`)
      expect((await file(kind, path)).verdict, path).toBe("allow");
  }
});

test.each(
  list`baseUrl ¦ permissions ¦ allowedCommands ¦ deniedCommands ¦ protectedPaths ¦ monthlyRequestLimit ¦ mcpServers`,
)("a workspace cannot set %s", (name) =>
  expect(properties[`myagent.${name}`].scope).toMatch(/^(application|machine)$/),
);
