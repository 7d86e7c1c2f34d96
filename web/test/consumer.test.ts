// The packed file as a user meets it: installed outside the checkout, under the README's example.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { build, createServer, preview } from 'vite';
import { PATIENCE, visit, type Visit } from '../tools/browser.js';

const web = new URL('..', import.meta.url).pathname;
const root = mkdtempSync(join(tmpdir(), 'epiphyte-'));
after(() => rmSync(root, { recursive: true }));

const read = (name: string) => readFileSync(join(web, name), 'utf8');
const exampleOf = (name: string) => /```js\n([^]*?)```/.exec(read(name))?.[1] ?? '';
const npm = (cwd: string, ...words: string[]) =>
  execFileSync('npm', [...words, '--silent'], { cwd, encoding: 'utf8' }).trim();
const { version, devDependencies } = JSON.parse(read('package.json')) as {
  version: string;
  devDependencies: { three: string };
};

writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
npm(
  root,
  'install',
  '--prefer-offline',
  `./${npm(web, 'pack', '--pack-destination', root)}`,
  `three@${devDependencies.three}`,
);

// Looks at screenshots, since a script that runs before the page's own in each frame reads a blank WebGL canvas.
async function waitForGrass({ page, problems }: Visit): Promise<void> {
  for (let green = 0, end = Date.now() + PATIENCE; green <= 2000;) {
    assert.deepEqual(problems, []);
    assert.ok(Date.now() < end, `only ${green} pixels are green`);
    green = await page.evaluate(
      async (png) => {
        const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
        const copy = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
        copy.drawImage(image, 0, 0);
        const { data } = copy.getImageData(0, 0, image.width, image.height);
        return data.filter((value, i) => i % 4 === 1 && value > data[i - 1] + 20).length;
      },
      [...(await page.screenshot())],
    );
  }
}

void test("the package has the core's version, and the READMEs one example of under 40 lines", () => {
  assert.ok(read('../include/epiphyte/epiphyte.h').includes(`#define EPI_VERSION "${version}"`));
  assert.equal(exampleOf('README.md'), exampleOf('../README.md'));
  assert.ok(exampleOf('README.md').split('\n').length < 40);
});

void test("the README's example draws grass, both built by Vite and under the manual's import map", async (t) => {
  writeFileSync(join(root, 'main.js'), exampleOf('README.md'));
  writeFileSync(join(root, 'index.html'), '<!doctype html><body><script type="module" src="/main.js"></script>');
  // The example awaits at the top level, which Vite 6 allows only for a newer target.
  await build({ root, logLevel: 'error', build: { target: 'es2022' } });
  const importMap = /```html\n([^]*?)```/.exec(read('../docs/three.md'))?.[1] ?? '';
  writeFileSync(
    join(root, 'plain.html'),
    `<!doctype html>${importMap}<body><script type="module" src="main.js"></script>`,
  );

  // This server sends the folder's files as they are.
  const options = { root, logLevel: 'silent', preview: { host: '127.0.0.1', port: 0 } } as const;
  const [built, plain] = await Promise.all([preview(options), preview({ ...options, build: { outDir: '.' } })]);
  t.after(() => Promise.all([built.close(), plain.close()]));
  const opened = await visit(built.resolvedUrls?.local[0] ?? '', { viewport: { width: 320, height: 240 } });
  t.after(() => opened.close());
  await waitForGrass(opened);
  await opened.page.goto(`${plain.resolvedUrls?.local[0]}plain.html`);
  await waitForGrass(opened);
  assert.deepEqual(opened.problems, []);
});

async function titleUnderDevelopmentServer(exclude: string[]): Promise<unknown> {
  const server = await createServer({
    root,
    optimizeDeps: { entries: 'index.html', exclude },
    logLevel: 'silent',
    server: { host: '127.0.0.1', port: 0, watch: null },
  });
  let opened: Visit | undefined;
  try {
    await server.listen();
    opened = await visit(server.resolvedUrls?.local[0] ?? '');
    return await (await opened.page.waitForFunction('document.title')).jsonValue();
  } finally {
    await opened?.close();
    await server.close();
  }
}

void test("Vite's development server runs it, once it is configured as the error says", async () => {
  // Vite answers for the missing module with index.html. Were that another page, its imports would reload this one.
  writeFileSync(
    join(root, 'index.html'),
    `<!doctype html><script type="module">
      import { createWorld } from 'epiphyte';
      document.title = await createWorld().then(() => 'Loaded', String);
    </script>`,
  );
  assert.match(String(await titleUnderDevelopmentServer([])), /Add optimizeDeps: { exclude: \['epiphyte'\] }/);
  assert.equal(await titleUnderDevelopmentServer(['epiphyte']), 'Loaded');
});
