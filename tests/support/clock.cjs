// Loaded ahead of the binary: its wall clock reads what the file at CLOCK_FILE says, while its timers run as ever.
const { readFileSync } = require('node:fs');

let time = Date.now();
Date.now = () => {
  time = Date.parse(readFileSync(process.env.CLOCK_FILE, 'utf8')) || time;
  return time;
};
