// Opens a page of this folder in a headless Chromium, from a server on a free local port.
import { execFileSync } from 'node:child_process';
import { chromium, type BrowserContextOptions, type Page } from 'playwright-core';
import { createServer } from 'vite';

/** How long a page may take over anything, in milliseconds. */
export const PATIENCE = 180_000;

export interface Visit {
  page: Page;
  /** Errors, and warnings from three.js and WebGL. */
  problems: string[];
  close(): Promise<void>;
}

// What is left open after a failure would keep Node from ending.
const closing = (open: { close(): Promise<void> }) => async (error: unknown) => {
  await open.close();
  throw error;
};

export async function visit(url: string, options: BrowserContextOptions = {}): Promise<Visit> {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic'],
  });
  const page = await browser.newPage(options);
  const problems: string[] = [];
  page.setDefaultTimeout(PATIENCE);
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('console', (message) => {
    if (
      /^(error|warning)$/.test(message.type()) &&
      !/GPU stall|CONTEXT_LOST|favicon/.test(message.text() + message.location().url)
    ) {
      problems.push(message.text());
    }
  });
  await page.goto(url).catch(closing(browser));
  return { page, problems, close: () => browser.close() };
}

export async function serve(path: string, options?: BrowserContextOptions): Promise<Visit> {
  const server = await createServer({
    root: new URL('..', import.meta.url).pathname,
    logLevel: 'error',
    optimizeDeps: { noDiscovery: true },
    server: {
      host: '127.0.0.1',
      port: 0,
      hmr: false,
      watch: null,
    },
  });
  await server.listen();
  const opened = await visit(new URL(path, server.resolvedUrls?.local[0]).href, options).catch(closing(server));
  return { ...opened, close: () => opened.close().then(() => server.close()) };
}

/** Calls a function that a module of the page exports. */
export function call<T>(page: Page, module: string, name: string, ...values: unknown[]): Promise<T> {
  return page.evaluate(`import('${module}').then((it) => it.${name}(...${JSON.stringify(values)}))`);
}
