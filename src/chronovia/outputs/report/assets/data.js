// Reads the data that packing.py wrote.

export let data;

export async function load(text) {
  data = await unpack(text);
}

async function unpack(text) {
  const letters = atob(text);
  const packed = new Uint8Array(letters.length);
  for (let i = 0; i < packed.length; i++) packed[i] = letters.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const split = bytes.indexOf(10);
  const revive = (value) => {
    if (value?.constructor !== Object) return value;
    if (value.small) return new Int8Array(bytes.buffer, split + 1 + value.packedAt, value.length);
    if ("packedAt" in value) return integers(bytes.subarray(split + 1 + value.packedAt), value.length);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, revive(item)]));
  };
  return revive(JSON.parse(new TextDecoder().decode(bytes.subarray(0, split))));
}

function integers(planes, n) {
  const values = new Int32Array(n);
  for (let i = 0, value = 0; i < n; i++) {
    const folded = planes[i] | (planes[n + i] << 8) | (planes[2 * n + i] << 16) | (planes[3 * n + i] << 24);
    values[i] = value = (value + ((folded >>> 1) ^ -(folded & 1))) | 0;
  }
  return values;
}
