"use client";

const ROWS = {
  number: () => (1234.5).toLocaleString(),
  afternoon: () => new Date("2024-03-05T15:00:00Z").toLocaleDateString("en-US"),
  day: () => new Date("2024-03-05").toLocaleDateString("en-US"),
  nesting: () => <div>block</div>,
  now: () => Date.now(),
  year: () => new Date().getUTCFullYear(),
  sound: () => (1234.5).toLocaleString("en-US"),
};

export function Row({ name }) {
  return <p>{ROWS[name]()}</p>;
}
