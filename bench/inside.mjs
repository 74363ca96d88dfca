// Times a part of a job from inside a fresh process: `node bench/inside.mjs WHAT DATA OPTIONS-AS-JSON`.
import { createQuoter, fit, loadModel } from "../dist/index.js";

const [what, data, json] = process.argv.slice(2);
const options = JSON.parse(json);
const timed = async (work) => {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
};

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function stepTimes() {
  const steps = [];
  const onProgress = ({ stage, done }) => {
    const now = performance.now() / 1000;
    if (stage === "Fitting") steps[done] = { start: steps[done]?.start ?? now, end: now };
  };
  await fit(data, { ...options, onProgress });
  return steps;
}

const MEASURES = {
  /** From the call to the model. */
  fit: () => timed(() => fit(data, options)),

  /** From when the file has been parsed, which is where a peer's clock starts. */
  async fitAfterReading() {
    let started;
    const onProgress = ({ stage }) => {
      if (stage === "Writing blocks") started ??= performance.now();
    };
    await fit(data, { ...options, onProgress });
    return (performance.now() - started) / 1000;
  },

  /** The whole call, once earlier fits have had the code compiled, as a peer's is. */
  async warmFit() {
    const seconds = [];
    for (let i = 0; i < 7; i++)
      seconds.push(await timed(() => fit(data, { ...options, store: `${options.store}/${i}` })));
    return median(seconds.slice(2));
  },

  /** The median of the steps. */
  async step() {
    const steps = await stepTimes();
    return median(steps.slice(2).map(({ start }, k) => start - steps[k + 1].start));
  },

  /** The same for their rounds alone, from the first task sent to the last answer. */
  pass: async () => median((await stepTimes()).slice(2).map(({ start, end }) => end - start)),

  /** One of many quotes, for a model and a row. */
  async quote() {
    const [quote, count] = [createQuoter(await loadModel(data)), 200_000];
    const quoteAll = () => {
      for (let i = 0; i < count; i++) quote({ ...options, DrivAge: 18 + (i % 70), Density: i % 20_000 });
    };
    return (await timed(quoteAll)) / count;
  },
};
console.log(JSON.stringify({ seconds: await MEASURES[what]() }));
