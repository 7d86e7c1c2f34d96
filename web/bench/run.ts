// Prints the CPU time of a frame in Chromium, for Epiphyte and its rivals.
import { call, serve } from '../tools/browser.js';
import type { Result } from './scenes.js';

interface TraceEvent {
  name: string;
  /** The thread's own CPU clock, in microseconds, which other programs on the machine do not advance. */
  tts: number;
  args: { data: { message: string } };
}

function medianFrame(events: TraceEvent[], rival: string): number {
  const stamps = events.filter(({ name }) => name === 'TimeStamp').sort((a, b) => a.tts - b.tts);
  const times = stamps.flatMap(({ tts, args }, i) => (args.data.message === rival ? [tts - stamps[i - 1].tts] : []));
  return times.sort((a, b) => a - b)[times.length >> 1] / 1000;
}

const visit = await serve('test/pages/blank.html');
const browser = visit.page.context().browser()!;
try {
  for (const [scene, title] of [
    ['moving', '2,000 moving bodies, each with 64 decor'],
    ['resting', 'A million static decor'],
  ]) {
    await browser.startTracing(visit.page, { categories: ['devtools.timeline'] });
    const rivals = await call<Result[]>(visit.page, '/bench/scenes.ts', scene);
    const { traceEvents } = JSON.parse(String(await browser.stopTracing())) as { traceEvents: TraceEvent[] };
    const results = rivals.map((rival) => ({ ...rival, milliseconds: medianFrame(traceEvents, rival.name) }));
    console.log(title);
    console.table(
      results.map(({ name, milliseconds, instances }) => ({
        name,
        'ms a frame': Number(milliseconds.toFixed(3)),
        'times ours': Number((milliseconds / results[0].milliseconds).toFixed(1)),
        'instances drawn': instances,
      })),
    );
  }
  if (visit.problems.length > 0) throw new Error(visit.problems.join('\n'));
} finally {
  await visit.close();
}
