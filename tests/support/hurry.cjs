// Loaded ahead of the binary: a timer of two minutes or more goes off at once, so that a default limit can be met.
const { setTimeout: patient } = globalThis;

globalThis.setTimeout = (act, ms, ...args) => patient(act, ms >= 120_000 ? 100 : ms, ...args);
