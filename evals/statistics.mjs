const Z = 1.96;
/** Student's t at 97.5%, for 1 to 10 degrees of freedom. */
const T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const mean = (values) => sum(values) / values.length;

/** Wilson's 95% interval for a share of `count` trials. */
export function wilson(share, count) {
  const centre = share + Z ** 2 / (2 * count);
  const spread = Z * Math.sqrt((share * (1 - share)) / count + Z ** 2 / (4 * count ** 2));
  return [Math.max(0, centre - spread), centre + spread].map((bound) => bound / (1 + Z ** 2 / count));
}

/** Half the width of the 95% t interval for the mean of two or more values. */
export function margin(values) {
  const freedom = values.length - 1;
  const centre = mean(values);
  const variance = sum(values.map((value) => (value - centre) ** 2)) / freedom;
  // Beyond the table, the Cornish-Fisher series is right to two decimals.
  const t = T[freedom - 1] ?? Z + 2.372 / freedom + 2.823 / freedom ** 2;
  return t * Math.sqrt(variance / values.length);
}
