// `vite preview`, but with the base and the output folder that the config gives to a build.
// Arguments: Vite's entry file, then those that followed `vite build`.
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const [entry, ...args] = process.argv.slice(2);
const { preview, resolveConfig } = await import(pathToFileURL(entry));
const text = { type: "string" };
const { values, positionals } = parseArgs({
  args,
  strict: false,
  options: { base: text, outDir: text, mode: { ...text, short: "m" }, config: { ...text, short: "c" } },
});
const given = {
  root: positionals[0] === args[0] ? args[0] : undefined,
  base: values.base,
  mode: values.mode,
  configFile: values.config,
  build: { outDir: values.outDir },
};
const built = await resolveConfig(given, "build", "production", "production");
const base = new URL(built.base, "http://host/").pathname;
console.log(`Base: ${base}`);
await preview({
  ...given,
  base,
  build: { outDir: built.build.outDir },
  preview: {
    host: process.env.HOST,
    port: Number(process.env.PORT),
    strictPort: true,
    open: false,
    https: false,
  },
});
