// Prints the CPU time of a frame in Chromium, for Epiphyte and its rivals.
import { call, serve } from '../tools/browser.js';
import type { Result } from './scenes.js';

interface TraceEvent {
  name: string;
  /** The thread's own CPU clock, in microseconds, which other programs on the machine do not advance. */
  tts: number;
  args: { data: { message: string } };
}

const median = (values: number[]) => [...values].sort((a, b) => a - b)[values.length >> 1];

/** The milliseconds of each frame that a rival was timed for, in order. */
function framesOf(events: TraceEvent[], rival: string): number[] {
  const stamps = events.filter(({ name }) => name === 'TimeStamp').sort((a, b) => a.tts - b.tts);
  return stamps.flatMap(({ tts, args }, i) => (args.data.message === rival ? [(tts - stamps[i - 1].tts) / 1000] : []));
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
    const results = rivals.map((rival) => ({ ...rival, frames: framesOf(traceEvents, rival.name) }));
    console.log(title);
    console.table(
      results.map(({ name, frames, instances }) => ({
        name,
        'ms a frame': Number(median(frames).toFixed(3)),
        // Each frame is over ours of the same turn, since a shared machine's speed changes from second to second.
        'times ours': Number(median(frames.map((time, i) => time / results[0].frames[i])).toFixed(1)),
        'instances drawn': instances,
      })),
    );
  }
  if (visit.problems.length > 0) throw new Error(visit.problems.join('\n'));
} finally {
  await visit.close();
}
