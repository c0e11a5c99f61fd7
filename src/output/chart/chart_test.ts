import assert from "node:assert/strict";
import { decode } from "fast-png";
import * as fc from "fast-check";
import { readChart } from "./input.ts";
import { layOut } from "./layout.ts";
import { drawChart } from "./mod.ts";

const [BLUE, ORANGE, INK] = ["0072b2", "d55e00", "2b3138"];
const START = Date.UTC(2026, 0, 5);
const HOUR = 3_600_000;
const list = (length, make) => Array.from({ length }, (_, index) => make(index));
const of = (points, more = {}) => ({ series: [{ points }], ...more });
const svgOf = async (input) => layOut(await readChart(input));
const textsOf = (svg) => [...svg.matchAll(/<text[^>]*>([^<]+)</g)].map((match) => match[1]);

/** Draws the chart, and gives a way to list its pixels that are close to a colour. */
async function picture(input) {
  const { width, data, channels } = decode(await drawChart(input));
  return (color) => {
    const [red, green, blue] = Uint8Array.fromHex(color);
    const found = [];
    for (let at = 0; at < data.length; at += channels) {
      if (Math.abs(data[at] - red) + Math.abs(data[at + 1] - green) + Math.abs(data[at + 2] - blue) > 60) continue;
      found.push({ x: at / channels % width, y: Math.floor(at / channels / width) });
    }
    return found;
  };
}

function span(pixels, side) {
  const sorted = pixels.map((pixel) => pixel[side]).sort((a, b) => a - b);
  return { from: sorted[0], to: sorted.at(-1), length: sorted.at(-1) - sorted[0] + 1 };
}

Deno.test("one peak, one dip and a gap survive among 100,000 unsorted points", async () => {
  const value = (i) => i === 25_013 ? 100 : i === 75_007 ? -100 : i > 45_000 && i < 55_000 ? null : i % 3;
  const points = list(100_000, (i) => i * 7919 % 100_000).map((i) => [START + i * 1000, value(i)]);
  const line = (await picture(of(points)))(BLUE);
  const [across, down] = [span(line, "x"), span(line, "y")];
  const shareOf = ({ x }) => (x - across.from) / across.length;
  assert.ok(down.length > 390);
  assert.ok(Math.abs(shareOf(line[0]) - 0.25) < 0.005);
  assert.ok(Math.abs(shareOf(line.at(-1)) - 0.75) < 0.005);
  assert.deepEqual(line.filter((pixel) => Math.abs(shareOf(pixel) - 0.5) < 0.045), []);
});

Deno.test("bars are in proportion, and those of two units grow from one zero", async () => {
  const series = [{ unit: "kWh", points: [["A", 600], ["B", -200]] }, { unit: "°C", points: [["A", 7]] }];
  const pixelsOf = await picture({ series });
  const [blue, orange] = [BLUE, ORANGE].map((color) => pixelsOf(color).filter(({ y }) => y > 50));
  const [up, down] = [span(blue.filter(({ x }) => x < 480), "y"), span(blue.filter(({ x }) => x > 480), "y")];
  assert.ok(Math.abs(up.length / down.length - 3) < 0.1);
  assert.ok(Math.abs(up.to - down.from) <= 2 && Math.abs(up.to - span(orange, "y").to) <= 1);
  assert.ok(span(orange, "y").length > 200);
});

Deno.test("text is painted, and markup in it stays text", async () => {
  const title = `</text><rect width="999" height="999" fill="#${ORANGE}"/>&amp;\0\uffff\ud800`;
  const pixelsOf = await picture({ title, unit: title, series: [{ name: title, points: [[title, 1]] }] });
  assert.deepEqual(pixelsOf(ORANGE), []);
  assert.ok(span(pixelsOf(INK).filter(({ y }) => y < 42), "x").length > 500);
});

Deno.test("charts asked for together each get their own picture", async () => {
  const pictures = await Promise.all([of([[START, 5]]), of([["A", 5]])].map(picture));
  const [dot, bar] = pictures.map((pixelsOf) => span(pixelsOf(BLUE), "y").length);
  assert.ok(dot >= 4 && dot <= 8 && bar > 300);
});

Deno.test("every way to write the same points gives the same chart, in UTC", async () => {
  const expected = await svgOf(of([[START, 1], [START + 6 * HOUR, 2]]));
  assert.deepEqual(textsOf(expected).slice(0, 5), ["1", "2", "00:00", "5 Jan 2026", "01:00"]);
  assert.ok(textsOf(expected).includes("Time (UTC)"));
  for (
    const input of [
      of([{ time: "2026-01-05T08:00:00.000+02:00", value: 2, id: "7" }, { time: "2026-01-05", value: "1" }]),
      of([{ x: "2026-01-05T00:00:00Z", y: 1 }, { x: "2026-01-05 06:00", y: 2 }], { type: "Line" }),
      { series: [{ data: [[START, 1], ["2026-01-05T06:00:00", 2]] }] },
    ]
  ) assert.equal(await svgOf(input), expected);
});

Deno.test("a time zone sets the clock of the ticks, and of times that name no zone", async () => {
  const berlin = (from, to) => svgOf(of([[from, 1], [to, 2]], { timeZone: "europe/berlin" }));
  const day = await berlin(START, START + 6 * HOUR);
  assert.deepEqual(textsOf(day).slice(2, 5), ["01:00", "5 Jan 2026", "02:00"]);
  assert.ok(textsOf(day).includes("Time (Europe/Berlin)"));
  assert.equal(await berlin("2026-01-05 01:00", "2026-01-05T07:00:00"), day);
  const clocksBack = textsOf(await berlin("2026-10-24T22:00:00Z", "2026-10-25T04:00:00Z"));
  assert.deepEqual(
    clocksBack.filter((text) => /^\d\d:00$/.test(text)).join(" "),
    "00:00 01:00 02:00 02:00 03:00 04:00 05:00",
  );
  const week = textsOf(await berlin("2026-03-26", "2026-04-02"));
  assert.deepEqual(week.slice(2, 9), ["26 Mar", "2026", "27 Mar", "28 Mar", "29 Mar", "30 Mar", "31 Mar"]);
});

Deno.test("a threshold is drawn at its value on its unit's axis, which grows to hold it", async () => {
  const series = [{ unit: "bar", points: [[1, 3]] }, { unit: "°C", points: [[0, 0], [2, 50]] }];
  const pixelsOf = await picture({ series, thresholds: [{ value: 100, unit: "°C", label: "Limit" }] });
  const [line, limit] = [span(pixelsOf(ORANGE).filter(({ y }) => y > 50), "y"), span(pixelsOf("b3261e"), "y")];
  assert.ok(limit.length <= 2 && Math.abs((line.to - limit.from) / line.length - 2) < 0.06);
  assert.ok(textsOf(await svgOf(of([[1, 2]], { unit: "°C", thresholds: [80] }))).includes("80 °C"));
});

Deno.test("markers stand at their times, share a letter by label, and are named when left out", async () => {
  const alarm = (hours, text) => ({ id: "1", time: new Date(START + hours * HOUR).toISOString(), text });
  const markers = [
    alarm(1, "Hot"),
    { ...alarm(2, "Off"), until: START + 3 * HOUR },
    alarm(5, "Hot"),
    alarm(99, "Late"),
  ];
  const chart = await readChart(of([[START, 1], [START + 4 * HOUR, 2]], { markers }));
  const svg = layOut(chart);
  const xs = [...svg.matchAll(/<line x1="([\d.]+)"[^>]*dasharray/g)].map(([, x]) => Number(x));
  const hourPx = (904 - 56) / 5;
  assert.deepEqual(xs.map((x) => Math.round((x - 56) / hourPx * 100) / 100), [1, 2, 5]);
  assert.match(svg, new RegExp(`<rect x="${xs[1]}"[^>]* width="${hourPx}"`));
  assert.equal(textsOf(svg).filter((text) => /^[A-Z][a-z]*$/.test(text)).join(" "), "A Hot B Off A B A");
  assert.match(chart.notices.join(), /^1 of the chart's 4 markers/);
});

Deno.test("the machine's time zone changes nothing", async () => {
  const input = of([["2026-01-05T00:00:00", 1], ["2026-01-07 06:00", 2]]);
  const script = `import { drawChart } from ${JSON.stringify(import.meta.resolve("./mod.ts"))};
    console.log((await drawChart(${JSON.stringify(input)})).toBase64());`;
  const child = new Deno.Command(Deno.execPath(), { args: ["eval", script], env: { TZ: "Asia/Kathmandu" } });
  const [{ stdout }, png] = await Promise.all([child.output(), drawChart(input)]);
  assert.ok(new TextDecoder().decode(stdout).trim() === png.toBase64());
});

Deno.test("each of 100 bars keeps its label, and long labels keep their ends", async () => {
  const texts = textsOf(await svgOf(of(list(100, (i) => ({ label: `${"Station ".repeat(20)}no. ${i}`, value: i })))));
  assert.deepEqual(texts.flatMap((text) => /^Station.*….* no\. (\d+)$/.exec(text)?.[1] ?? []), list(100, String));
});

Deno.test("the legend says which axis a series is on, and which has no data", async () => {
  const series = [{ name: "Heat", unit: "°C", points: [[1, 2]] }, { name: "Load", unit: "W", points: [] }];
  const legend = textsOf(await svgOf({ series })).slice(0, 2);
  assert.deepEqual(legend, ["Heat (°C, left axis)", "Load (W, right axis, no data)"]);
});

Deno.test("any values are drawn inside the picture", async () => {
  const number = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.double({ min: -1e100, max: 1e100, noNaN: true }));
  const xs = [number, fc.integer({ min: START, max: START + 1e11 }), fc.string().map((text) => `#${text}`)];
  const chartOf = (x) => {
    const points = fc.uniqueArray(fc.tuple(x, number), { minLength: 1, selector: ([x]) => String(x) });
    const series = fc.array(fc.record({ unit: fc.constantFrom("A", "V"), points }), { minLength: 1, maxLength: 3 });
    return fc.record({ type: fc.constantFrom("line", "bar"), series });
  };
  const property = fc.asyncProperty(fc.oneof(...xs.map(chartOf)), async (input) => {
    const svg = await svgOf(input);
    const height = Number(/height="(\d+)"/.exec(svg)[1]);
    for (const [, name, value] of svg.matchAll(/ c?([xy])[12]?="([^"]*)"/g)) {
      assert.ok(value >= 0 && value <= (name === "x" ? 960 : height), `${name} is ${value}`);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 500 });
});

Deno.test("bad input is refused with its cause and the right form", async () => {
  const cases = [
    [null, /its argument is wrong/],
    [of([[1, 2]], { type: "pie" }), /type is wrong.*"line"/],
    [of([[1, 2]], { stacked: true }), /"stacked"/],
    [of([[1, 2]], { title: "x".repeat(201) }), /title is wrong.*200/],
    [{ series: [{ values: [1] }] }, /series\[0\] is wrong/],
    [{ series: list(11, () => ({ points: [[1, 2]] })) }, /limit is 10 series/],
    [{ series: ["A", "V", "W"].map((unit) => ({ unit, points: [[1, 2]] })) }, /more than two units/],
    [of([[1, null]]), /no values/],
    [of([[1, "NaN"]]), /no values: the value of series\[0\]\.points\[0\], at 1, is NaN/],
    [of([[START, 1], ["Invalid Date", 2]]), /x of series\[0\]\.points\[1\] is Invalid Date/],
    [of([[START, 1]], { timeZone: "Berlin" }), /"Berlin" is not a time zone/],
    [of([["A", 1]], { markers: [{ x: "A" }] }), /markers need times/],
    [of([[START, 1]], { markers: [{ label: "A" }] }), /markers\[0\] is wrong/],
    [of([[START, 1]], { markers: [{ time: START, until: START - 1 }] }), /markers\[0\].*ends before/],
    [of([[START, 1]], { markers: list(27, (i) => ({ time: START, label: `${i}` })) }), /26 different labels/],
    [of([[1, 2]], { unit: "W", thresholds: [{ value: 1, unit: "kW" }] }), /needs the unit of an axis: "W"/],
    [of([1, 2]), /series\[0\]\.points\[0\] must be/],
    [of([[1, 2], [2, "warm"]]), /points\[1\] must be/],
    [of([{ time: START, temperature: 3 }]), /points\[0\] must be/],
    [of([["2026-02-01", 1], ["2026-02-30", 1]]), /"2026-02-30" stands among times/],
    [of([["2026-02-01", 1], ["yesterday", 1]]), /"yesterday" stands among times/],
    [of([["Pump", 1], ["Pump", 2]]), /points\[1\] would hide/],
    [of([["x".repeat(201), 1]]), /limit of 200 characters/],
    [of(list(101, (i) => [`Site ${i}`, 1])), /limit of 100 labels/],
    [of(list(401, (i) => [i, 1]), { type: "bar" }), /401 bars/],
    [of(Array(200_001).fill([1, 1])), /200001 points/],
  ];
  for (const [input, cause] of cases) {
    await assert.rejects(drawChart(input), (error) => {
      assert.equal(error.code, "INVALID");
      assert.match(error.message, cause);
      return error.message.includes("points: [[x, y], ...]");
    });
  }
});
