import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { encodeFrame, FrameReader } from "./frames.ts";

Deno.test("frames come out whole, however the stream is cut", () => {
  const frame = fc.record({
    message: fc.json().map(JSON.parse),
    payload: fc.oneof(fc.uint8Array(), fc.constant(new Uint8Array(70_000).fill(7))),
  });
  fc.assert(
    fc.property(fc.array(frame, { maxLength: 4 }), fc.integer({ min: 1, max: 9000 }), (frames, size) => {
      const stream = Buffer.concat(frames.flatMap(({ message, payload }) => encodeFrame(message, payload)));
      const reader = new FrameReader();
      const read = [];
      for (let at = 0; at < stream.length; at += size) {
        read.push(
          ...reader.push(stream.subarray(at, at + size)).map((frame) => ({ ...frame, payload: frame.payload.slice() })),
        );
      }
      const plain = ({ message, payload }) => [JSON.stringify(message), payload.toHex()];
      assert.deepEqual(read.map(plain), frames.map(plain));
    }),
    { seed: 1, numRuns: 100 },
  );
});

Deno.test("noise is refused as too large or as not JSON, and in no other way", () => {
  const byte = fc.oneof(fc.constant(0), fc.nat(12), fc.nat(255));
  fc.assert(
    fc.property(fc.array(byte, { minLength: 8, maxLength: 60 }), (bytes) => {
      try {
        for (const { payload } of new FrameReader(32).push(new Uint8Array(bytes))) assert.ok(payload.length < 32);
      } catch (error) {
        assert.ok(error instanceof RangeError || error instanceof SyntaxError, error);
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
  assert.throws(() => [...new FrameReader(32).push(encodeFrame("a", new Uint8Array(30))[0])], RangeError);
});
