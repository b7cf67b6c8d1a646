import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import type { Rule, Step } from "./script";

const binary = process.env.VIGIL_BINARY ?? "";
if (!binary) throw new Error("Set VIGIL_BINARY to a built vigil, or run scripts/web.sh.");

export const token = "a-token-for-the-browser-tests-0123456789";

/** A vigil of its own: state, configuration, workspaces, a scripted agent and a server. */
export class Stage {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "vigil-web-")));
  url = "";
  private server?: ChildProcess;
  private readonly rules: (Rule & { if_file: string })[] = [];
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.path("home"),
    VIGIL_HOME: this.path("state"),
    VIGIL_CONFIG: this.path("config.toml"),
    VIGIL_TOKEN: token,
  };

  /** config is more TOML, which starts inside [run]. */
  constructor(config = "") {
    for (const name of ["home", "agent", "src"]) mkdirSync(this.path(name));
    const argv = (kind: string) => JSON.stringify([binary, "_scripted-agent", kind, this.path("agent/script.json")]);
    const sections = [
      `[agents.scripted]\nkind = "claude"\nargv = ${argv("claude")}`,
      `[agents.unpriced]\nkind = "command"\nargv = ${argv("command")}`,
      `[sandbox]\nwritable = ${JSON.stringify([this.path("agent")])}`,
      `[serve]\nworkspace_roots = ${JSON.stringify([this.path("src")])}`,
      `[run]\nagent = "scripted"\nkeep_awake = false\n${config}`,
    ];
    this.write("config.toml", sections.join("\n\n"));
  }

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content);
  }

  /** Makes a workspace in which the agent plays these rules. */
  workspace(name: string, rules: Rule[]): string {
    const marker = `.${name}`;
    this.write(`src/${name}/${marker}`, "");
    this.rules.push(...rules.map((rule) => ({ ...rule, if_file: marker })));
    this.write("agent/script.next", JSON.stringify({ dir: this.path("agent"), rules: this.rules }));
    renameSync(this.path("agent/script.next"), this.path("agent/script.json"));
    return this.path("src", name);
  }

  git(directory: string, ...args: string[]): string {
    const options = { cwd: this.path(directory), env: this.env, encoding: "utf8" } as const;
    return execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args], options);
  }

  /** A workspace that is a repository, with a remote in remote.git. */
  repository(name: string, rules: Rule[]): string {
    const workspace = this.workspace(name, rules);
    this.git("", "init", "-q", "--bare", "remote.git");
    for (const args of [
      "init -qb main",
      "add .",
      "commit -qm First",
      "remote add origin ../../remote.git",
      "push -q origin main",
    ]) {
      this.git(`src/${name}`, ...args.split(" "));
    }
    return workspace;
  }

  /** Starts a run from the command line, and leaves it going. */
  async start(id: string, task: string, rules: Rule[], ...flags: string[]): Promise<void> {
    await this.vigil("run", "--detach", "--id", id, "--workspace", this.workspace(id, rules), ...flags, "--", task);
  }

  /** A step that holds the agent until release is called with the same name. */
  hold(name: string): Step {
    return { await_file: this.path("agent", name) };
  }

  release(name: string): void {
    this.write(`agent/${name}`, "");
  }

  async vigil(...args: string[]): Promise<string> {
    return (await promisify(execFile)(binary, args, { env: this.env, cwd: this.dir })).stdout;
  }

  journal(id: string): { seq: number; type: string; data: { verb?: string; pid?: number } }[] {
    const lines = readFileSync(this.path("state/runs", id, "journal.jsonl"), "utf8").split("\n");
    return lines.slice(0, -1).map((line) => JSON.parse(line) as ReturnType<Stage["journal"]>[number]);
  }

  /** Adds a record to the journal of a run that is down, in place of what only a forge could bring about. */
  record(id: string, type: string, data: object): void {
    const body = JSON.stringify({ seq: this.journal(id).length + 1, at: new Date(), type, data }).slice(0, -1);
    appendFileSync(
      this.path("state/runs", id, "journal.jsonl"),
      `${body},"sum":"${crc32(body).toString(16).padStart(8, "0")}"}\n`,
    );
  }

  /** Starts the server, at its earlier address if it had one, or else another command that serves. */
  async serve(...command: string[]): Promise<void> {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const server = spawn(binary, command.length ? command : ["serve", "--listen", listen], {
      env: this.env,
      cwd: this.dir,
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.server = server;
    const complaints = text(server.stderr);
    for await (const line of createInterface(server.stdout)) {
      const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
      if (!url) continue;
      this.url = url;
      server.stdout.resume();
      return;
    }
    throw new Error(`vigil serve ended without printing its address: ${await complaints}`);
  }

  async killServer(): Promise<void> {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
    this.server = undefined;
  }

  async close(): Promise<void> {
    await this.killServer();
    const runs = this.path("state/runs");
    // A run that has ended, or is damaged, has nothing to abort.
    await Promise.allSettled((existsSync(runs) ? readdirSync(runs) : []).map((id) => this.vigil("abort", id)));
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }
}
