// Writes src/generated: what clang makes of the core's headers for wasm32, and the shader code as a string.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';

interface Declaration {
  kind: string;
  name?: string;
  value?: string;
  storageClass?: string;
  inner?: Declaration[];
}

function clang(...flags: string[]): string {
  const source = ['-I../include', '-include', 'epiphyte/cover.h', '-include', 'epiphyte/draw.h', 'native/draw_list.c'];
  return execFileSync('clang-19', ['--target=wasm32-wasi', '--sysroot=/usr', ...flags, ...source], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
}

const lines = ["// Made by tools/generate.ts from the headers. A struct is its fields' offsets, and SIZE."];

for (const dump of clang('-fsyntax-only', '-Xclang', '-fdump-record-layouts-complete').split('*** Dumping')) {
  const name = /^ +0 \| struct (epi_\w+)$/m.exec(dump)?.[1];
  const size = /sizeof=(\d+)/.exec(dump)?.[1];
  if (!name || !size) continue;
  const fields = [...dump.matchAll(/^ +(\d+) \| {3}\S.* (\w+)$/gm)].map(([, offset, field]) => `${field}: ${offset}`);
  lines.push(`export const ${name} = { ${fields.join(', ')}, SIZE: ${size} } as const;`);
}

for (const [, name, value] of clang('-E', '-dM').matchAll(/^#define (EPI_\w+) (\d+)u?$/gm)) {
  lines.push(`export const ${name} = ${value};`);
}

const functions: string[] = [];
const unit = JSON.parse(clang('-fsyntax-only', '-Xclang', '-ast-dump=json')) as Declaration;
const valueOf = (node: Declaration): string | undefined => node.value ?? node.inner?.map(valueOf).find(Boolean);
for (const { kind, name, storageClass, inner = [] } of unit.inner ?? []) {
  if (kind === 'EnumDecl') {
    let value = -1;
    for (const constant of inner.filter((each) => each.name?.startsWith('EPI_'))) {
      value = Number(valueOf(constant) ?? value + 1);
      lines.push(`export const ${String(constant.name)} = ${value};`);
    }
  } else if (kind === 'FunctionDecl' && name?.startsWith('epi_') && storageClass !== 'static') {
    const parameters = inner
      .filter((each) => each.kind === 'ParmVarDecl')
      .map((each) => `${String(each.name)}: number`);
    functions.push(`  ${name}: (${parameters.join(', ')}) => number;`);
  }
}
lines.push('/** A struct that C passes by value is passed by address. */', 'export interface Functions {');
lines.push(...new Set(functions), '}', '');

const glsl = readFileSync('../include/epiphyte/epiphyte-es.glsl', 'utf8').replace(/ *\/\/.*/g, '');
mkdirSync('src/generated', { recursive: true });
writeFileSync('src/generated/core.ts', lines.join('\n'));
writeFileSync('src/generated/glsl.ts', `export const glsl: string = ${JSON.stringify(glsl)};\n`);
