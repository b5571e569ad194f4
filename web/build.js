// Bundles src into dist. The output depends only on src and the lock file.
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const shared = {
  outdir: "dist",
  bundle: true,
  minify: true,
  target: ["chrome114", "firefox125", "safari17"],
  logLevel: "info",
};

await cp("src/install", "dist", { recursive: true });

// Not every browser takes a module as a service worker.
await build({ ...shared, entryPoints: [{ in: "src/worker/main.ts", out: "sw" }], format: "iife" });

const { metafile } = await build({
  ...shared,
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "src/index.html", out: "index" },
    { in: "src/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  format: "esm",
  // Whatever is behind an import() becomes a chunk, named by its content.
  splitting: true,
  chunkNames: "[name]-[hash]",
  metafile: true,
});

// app.css holds the styles of every chunk too, and nothing loads a chunk's own copy.
const wanted = Object.keys(metafile.outputs).filter((path) => !/-\w{8}\.css$/.test(path));
for (const name of await readdir("dist")) {
  if (/-\w{8}\.(js|css)$/.test(name) && !wanted.includes(`dist/${name}`))
    await rm(`dist/${name}`, { force: true });
}

// The licences of the bundled packages ask that their text travels with them.
const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1] ?? [],
  ),
);
const notices = [];
for (const name of [...packages].sort()) {
  const folder = `node_modules/${name}`;
  const file = (await readdir(folder)).sort().find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  notices.push(`== ${name} ==\n\n${(await readFile(`${folder}/${file}`, "utf8")).trim()}\n`);
}
await writeFile("dist/licenses.txt", notices.join("\n"));
