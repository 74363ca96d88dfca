import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";

const CLI = join(import.meta.dirname, "../../dist/cli.cjs");

/** Dummy credentials and loopback endpoints, and nothing of this machine's own AWS set-up. */
export function awsEnvironment(home: string, overrides = {}) {
  const names = ["EC2_METADATA_DISABLED", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "REGION", "ENDPOINT_URL"];
  const dummies = Object.fromEntries(names.map((name) => [`AWS_${name}`, process.env[`AWS_${name}`]]));
  return { HOME: home, ...dummies, ...overrides };
}

/** A folder in which to run the built command as a user would. */
export function workspace(environment = {}) {
  const folder = mkdtempSync(join(tmpdir(), "dbpls-command-"));

  function start(line: string, overrides = {}) {
    const env = awsEnvironment(folder, { ...environment, ...overrides });
    const child = spawn(process.execPath, [CLI, ...line.split(" ")], { cwd: folder, env });
    const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
  }

  return {
    start,
    dbpls: (line: string, overrides = {}) => start(line, overrides).ended,
    /** The output of a command that must succeed. */
    async json(line: string) {
      const { status, stdout, stderr } = await start(`${line} --json`).ended;
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    },
    path: (name: string) => join(folder, name),
    read: (name: string) => readFileSync(join(folder, name), "utf8"),
    write: (name: string, content: string | Uint8Array) => writeFileSync(join(folder, name), content),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

export const COLUMNS = "--response amount --predictors age,zone";

export function book(rows: number, first = 0): string {
  const lines = Array.from({ length: rows }, (_, index) => {
    const row = first + index;
    const [age, zone] = [18 + ((row * 37) % 61), (row * 7) % 5];
    return `${age},${"ABCDE"[zone]},${(200 + 3 * Math.abs(age - 45) + 11 * zone + 30 * Math.sin(row)).toFixed(2)}\n`;
  });
  return `age,zone,amount\n${lines.join("")}`;
}
