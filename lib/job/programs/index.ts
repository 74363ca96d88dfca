import type { Job } from "../job.ts";
import { predictProgram } from "./apply.ts";
import { evaluateProgram } from "./evaluate.ts";
import { fitProgram } from "./fit.ts";
import type { Context } from "./program.ts";

export async function runProgram(job: Job, context: Context): Promise<object> {
  switch (job.kind) {
    case "fit":
      return fitProgram(job, context);
    case "reprice":
      return (await import("./reprice/index.ts")).repriceProgram(job, context);
    case "predict":
      return predictProgram(job, context);
    case "evaluate":
      return evaluateProgram(job, context);
  }
}
