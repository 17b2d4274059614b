// Prints which of the given classes and variables the project's Tailwind knows. Writes no file.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const { sheets, configs, names } = JSON.parse(process.argv[2]);
const project = createRequire(join(process.cwd(), "package.json"));
const INTEGRATIONS = ["postcss", "vite", "turbopack", "webpack", "cli"];

/** The first that resolves. Under pnpm, only a package's own dependents can find it. */
function find(name, finders) {
  for (const finder of finders) {
    try {
      return finder.resolve(name);
    } catch {}
  }
}

function version3(manifest) {
  const own = createRequire(manifest);
  const { createContext } = own("./lib/lib/setupContextUtils");
  const load = (path) => own("./loadConfig")(path);
  return (configs.length ? configs.map(load) : [{}]).flatMap((config) => {
    const context = createContext(own("./resolveConfig")({ content: [], ...config }));
    const classes = context.getClassOrder(names.filter((name) => !name.startsWith("--")));
    return classes.filter(([, order]) => order !== null).map(([name]) => name);
  });
}

async function version4(finders) {
  const integrations = INTEGRATIONS.map((name) => find(`@tailwindcss/${name}`, finders));
  const engine = find("@tailwindcss/node", [
    ...integrations.filter(Boolean).map((path) => createRequire(path)),
    ...finders,
  ]);
  if (!engine) throw new Error("@tailwindcss/node is not installed");
  const found = [];
  for (const sheet of sheets) {
    const css = readFileSync(sheet, "utf8").replace(/^\uFEFF/, "");
    const system = await project(engine).__unstable__loadDesignSystem(css, { base: dirname(sheet) });
    const isKnown = (name) =>
      name.startsWith("--") ? system.theme.values.has(name) : system.candidatesToCss([name])[0];
    found.push(...names.filter(isKnown));
  }
  return found;
}

try {
  const finders = [project, ...sheets.map((sheet) => createRequire(sheet))];
  const manifest = find("tailwindcss/package.json", finders);
  if (!manifest) throw new Error("tailwindcss is not installed");
  const isOld = parseInt(project(manifest).version) < 4;
  const known = isOld ? version3(manifest) : await version4(finders);
  console.log(`coherence-answer ${JSON.stringify(known)}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
