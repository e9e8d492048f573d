// Numbers as people read them. A value that is not known is a dash.

const formatter = (options) => {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (value === null || value === undefined ? "–" : format(value));
};

export const whole = formatter({ maximumFractionDigits: 0 });
export const decimal = formatter({ maximumFractionDigits: 2 });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = formatter({ style: "percent", maximumSignificantDigits: 3 });

export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

const UNITS = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
  [1e-9, "ns"],
];

/** Such as "412 µs", "3.86 s" or "2 h 5 min". */
export function duration(seconds) {
  if (seconds === null || seconds === undefined) return "–";
  if (seconds === 0) return "0 s";
  const at = UNITS.findIndex(([size]) => seconds >= size * (size > 1 ? 1 : 0.9995));
  const [size, unit] = UNITS.at(at);
  if (size <= 1) return `${compact(seconds / size)} ${unit}`;
  const [smaller, smallerUnit] = UNITS[at + 1];
  const rest = Math.floor((seconds % size) / smaller);
  return `${Math.floor(seconds / size)} ${unit}${rest ? ` ${rest} ${smallerUnit}` : ""}`;
}

export const moment = (epochSeconds) =>
  new Date(epochSeconds * 1000).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
