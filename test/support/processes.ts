import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Runs Node in a folder, and resolves however it ends. */
export function node(cwd: string, args: string[]) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, args, { cwd }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export const CLI = inRepository("dist/cli.cjs");

/** Runs the built command. No argument may hold a space. */
export const dbpls = (cwd: string, line: string) => node(cwd, [CLI, ...line.split(" ").filter(Boolean)]);

/** The command that fits what `fitBook` does, less its step count. */
export const FIT =
  "fit book.csv --response amount --predictors age,power,vehicle_age,fuel,cover,region --ordinal cover=basic<plus<full --out model.json";
