export const LIMITS = {
  series: 10,
  points: 200_000,
  labels: 100,
  bars: 400,
  textChars: 200,
  markers: 200,
  markerLabels: 26,
  thresholds: 10,
};

export const CHART_FORM =
  'chart({ title?, type?: "line" | "bar", unit?, series: [{ name?, unit?, points: [[x, y], ...] }], markers?, thresholds?, timeZone? })';

export const CHART_GUIDE = `\`${CHART_FORM}\` adds a PNG to the result.
- A point is \`[x, y]\`, \`{ x, y }\`, \`{ time, value }\` or \`{ label, value }\`. A \`null\` or \`NaN\` value is a gap.
- x is an ISO time, epoch milliseconds, a number or a label. Without \`type\`, labels give bars and the rest lines. \
Times are shown, and those without a zone read, in \`timeZone\` (such as "Europe/Berlin"; default UTC).
- \`markers: [{ time, until?, label }]\` marks moments or stretches; alarms and events fit as they are. \
\`thresholds: [{ value, label?, unit? }]\` draws limits.
- Two different units get two axes. Pass all points, in any order: long lines are thinned so that peaks survive.
- At most ${LIMITS.series} series, ${LIMITS.points} points, ${LIMITS.labels} labels, ${LIMITS.bars} bars, ${LIMITS.markers} markers \
and ${LIMITS.textChars} characters in a text. The font has no Chinese, Japanese or Korean.`;
