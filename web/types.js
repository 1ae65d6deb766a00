// Writes the TypeScript types of each JSON Schema into src/schema/generated/. Only the type check
// needs them: the bundler drops imports of types.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { compile } from 'json-schema-to-typescript';

const schemas = new URL('../schema/', import.meta.url);
const generated = new URL('src/schema/generated/', import.meta.url);
mkdirSync(generated, { recursive: true });

// A description beside a reference would make a second copy of its type, and a title would name it.
const withoutWords = (key, value) =>
  (key === 'description' || key === 'title') && typeof value === 'string' ? undefined : value;

for (const file of readdirSync(schemas)) {
  const name = file.replace('.schema.json', '');
  const schema = JSON.parse(readFileSync(new URL(file, schemas), 'utf8'), withoutWords);
  const style = { printWidth: 100, singleQuote: true };
  const types = await compile(schema, name, { additionalProperties: false, style });
  writeFileSync(new URL(`${name}.ts`, generated), types);
}
