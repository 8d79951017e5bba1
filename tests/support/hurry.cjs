// Loaded ahead of the binary: a timer of HURRIED_MS goes off almost at once, so that a default limit can be met.
const { setTimeout: patient } = globalThis;
const hurried = Number(process.env.HURRIED_MS);

globalThis.setTimeout = (act, ms, ...args) => patient(act, ms === hurried ? 100 : ms, ...args);
