import fc from 'fast-check';

// Property tests give the same cases on every run. SEED tries others.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) });
