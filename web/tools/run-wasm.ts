// Runs a test program of the core that was built for WASI. It gets no arguments, and can only print and exit.
import { readFileSync, writeSync } from 'node:fs';

const BAD_DESCRIPTOR = 8;

const system = {
  fd_write(descriptor: number, pieces: number, count: number, written: number): number {
    const view = new DataView(memory.buffer);
    let total = 0;
    for (let at = pieces; at < pieces + 8 * count; at += 8) {
      const bytes = new Uint8Array(memory.buffer, view.getUint32(at, true), view.getUint32(at + 4, true));
      total += writeSync(descriptor, bytes);
    }
    view.setUint32(written, total, true);
    return 0;
  },
  args_sizes_get(count: number, size: number): number {
    for (const at of [count, size]) new DataView(memory.buffer).setUint32(at, 0, true);
    return 0;
  },
  args_get: () => 0,
  fd_close: () => BAD_DESCRIPTOR,
  fd_seek: () => BAD_DESCRIPTOR,
  fd_fdstat_get: () => BAD_DESCRIPTOR,
  proc_exit: (status: number) => process.exit(status),
};

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { wasi_snapshot_preview1: system });
const { memory, _start } = instance.exports as { memory: WebAssembly.Memory; _start: () => void };
_start();
