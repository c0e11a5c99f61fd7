import { initWasm, Resvg } from "@resvg/resvg-wasm";
import wasm from "@resvg/resvg-wasm/index_bg.wasm" with { type: "bytes" };
import font from "dejavu-fonts-ttf/ttf/DejaVuSans.ttf" with { type: "bytes" };
import { layOut } from "./layout.ts";
import type { Chart } from "./types.ts";

/** For one call in a Worker that then ends, so nothing is freed. The font is embedded, as a container has none. */
export async function toPng(chart: Chart): Promise<Uint8Array> {
  await initWasm(wasm);
  return new Resvg(layOut(chart), { background: "white", font: { fontBuffers: [font] } }).render().asPng();
}
