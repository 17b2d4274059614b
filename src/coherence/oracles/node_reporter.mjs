// Reports node:test's results as Jest JSON. Its own JUnit reporter omits files and causes.
import { resolve } from "node:path";

export default async function* report(events) {
  const open = [];
  const printed = new Map();
  const testResults = [];
  for await (const { type, data } of events) {
    if (type === "test:stderr") printed.set(data.file, (printed.get(data.file) ?? "") + data.message);
    if (type === "test:start") open[data.nesting] = data.name;
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details.error;
    const isOff = Boolean(data.skip || data.todo);
    if (data.skip === "test name does not match pattern") continue;
    if (error?.failureType === "subtestsFailed" && !isOff) continue;
    if (data.details.type === "suite" && !error && !isOff) continue;
    if (data.nesting === 0 && resolve(data.name) === data.file) {
      const message = printed.get(data.file) ?? "";
      if (error) testResults.push({ name: data.file, status: "failed", message });
      continue;
    }
    const cause = error?.failureType === "testCodeFailure" ? error.cause : undefined;
    const test = {
      ancestorTitles: open.slice(0, data.nesting),
      title: data.name,
      status: isOff ? "skipped" : error ? "failed" : "passed",
      failureMessages: error ? [cause ? String(cause) : `${error.failureType}: ${error.message}`] : [],
      duration: data.details.duration_ms,
    };
    testResults.push({ name: data.file, assertionResults: [test] });
  }
  yield JSON.stringify({ testResults });
}
