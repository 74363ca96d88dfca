import * as z from "zod";
import { InputError } from "../lib/errors.ts";
import { Run } from "../lib/job/engine/run.ts";
import { filesOf } from "../lib/job/job.ts";
import { parseOptions } from "../lib/job/options.ts";
import { planFit, requireAffordable } from "../lib/job/plan/plan.ts";
import { refitOf, repriceJobFrom, requestFrom } from "../lib/job/reprice-job.ts";
import { Archive } from "../lib/repricing/archive.ts";
import { standingNow } from "../lib/repricing/publishing.ts";
import type { Repricing } from "../lib/repricing/record.ts";
import { openEngine } from "./engine.ts";
import { isJobFile, openJob } from "./job-file.ts";
import { requireOutside } from "./output.ts";
import { reportRepricing } from "./report.ts";
import { runOnce } from "./run-once.ts";
import { type RunOptions, splitSettings } from "./settings.ts";
import { exportVersion, outputsSchema, requireExportable, type VersionOutputs } from "./tariffs.ts";

export type RepriceOptions = RunOptions &
  VersionOutputs & {
    /** The run's date, as 2024-01-31. Today by default. */
    asOf?: string;
    /** Compares and judges, and keeps nothing. */
    dryRun?: boolean;
  };

const ownSchema = z.strictObject({
  ...outputsSchema.shape,
  asOf: z.string().optional(),
  dryRun: z.boolean().optional(),
});

/** Runs a YAML job's repricing. Called again with the same job, date and files, it resumes or reports that run. */
export async function reprice(jobFile: string, options: RepriceOptions = {}): Promise<Repricing> {
  if (!isJobFile(jobFile)) throw new InputError("A repricing needs a job file, named .yaml or .yml.");
  const { asOf, dryRun, ...outputs } = parseOptions(ownSchema, splitSettings(options).rest);
  if (dryRun && (outputs.out || outputs.book))
    throw new InputError("A dry run keeps no model and no book. Drop --dry-run, or --out and --book.");
  const { engine: engineName, store, stack, maxDollars, onProgress, onStart } = options;
  const { job: file, places } = await openJob(jobFile, { engine: engineName, store, stack, maxDollars });
  const { settings } = splitSettings({ ...file.options, onProgress, onStart });
  const request = { ...requestFrom(file, jobFile), asOf, dryRun };
  async function reported(repricing: Repricing): Promise<Repricing> {
    if (outputs.report) await reportRepricing(repricing, outputs.report);
    return repricing;
  }
  try {
    const engine = await openEngine(settings);
    const job = await repriceJobFrom(request, engine.inputs, settings.engine);
    for (const path of [outputs.out, outputs.book, outputs.report].filter((path) => path !== undefined))
      for (const folder of [request.data, request.settings.portfolio]) requireOutside(path, folder);
    await requireExportable(outputs, [jobFile, ...filesOf(job.data).map(({ location }) => location)]);
    const [run, fit] = [new Run(engine.store, job.run), refitOf(job)];
    if (!(await run.read("result")))
      requireAffordable(fit, await planFit(fit, engine.inputs, await engine.surroundings(run)));
    if (dryRun) return await reported(await runOnce<Repricing>(engine, job, settings));

    await engine.execute(run, job, onProgress ?? (() => {}));
    const archive = new Archive(engine.store);
    const version = await archive.version(job.run);
    await exportVersion(archive, version, outputs);
    return await reported(await standingNow(archive, version));
  } catch (error) {
    throw places.explainRun(error);
  }
}
