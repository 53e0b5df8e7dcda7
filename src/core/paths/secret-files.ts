/** The one list of files that hold secrets. The path rules, the briefing, search and the sandbox all go by it. */

/** Globs, at any depth. A folder stands for all that is in it. */
export const SECRET_FILES = [
  "**/.env",
  "**/.env[._-]!(*example|*sample|*template|dist)",
  "**/!(*example|*sample|*template).{env,env.bak,env.backup,env.old,env.local,tfvars,tfvars.json}",
  "**/*.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,tfstate,tfstate.backup}",
  "**/id_{rsa,dsa,ecdsa,ed25519}*([_-]+([a-z0-9]))",
  "**/.{envrc,flaskenv,secrets,dev.vars,npmrc,netrc,pypirc,pgpass,my.cnf,s3cfg,boto,htpasswd,git-credentials,vault-token,terraformrc}",
  "**/.{ssh,aws,azure,gnupg,kube,password-store}",
  "**/{.docker/config.json,.cargo/credentials*,.gem/credentials,credentials.json,secrets.{json,toml,yaml,yml}}",
  "**/{service?(-|_)account*.json,client_secret*.json,kubeconfig,local.settings.json,.claude/settings.local.json}",
];

/** Git, the editor and agents run what these name, and they may hold a token too. */
export const PROTECTED_PATHS = [...SECRET_FILES, "**/.git", "**/.vscode", "**/*.code-workspace", "**/.mcp.json"];
