export const LIMITS = { series: 10, points: 200_000, labels: 100, bars: 400, textChars: 200 };

export const CHART_FORM =
  'chart({ title?, type?: "line" | "bar", unit?, series: [{ name?, unit?, points: [[x, y], ...] }] })';

export const CHART_GUIDE = `\`${CHART_FORM}\` adds a PNG to the result.
- A point is \`[x, y]\`, \`{ x, y }\`, \`{ time, value }\` or \`{ label, value }\`. A \`null\` value is a gap.
- x is an ISO time, epoch milliseconds, a number or a label. Without \`type\`, labels give bars and the rest lines. \
Times are shown in UTC, and one without a zone is read as UTC.
- Two different units get two axes. Pass all points, in any order: long lines are thinned so that peaks survive.
- At most ${LIMITS.series} series, ${LIMITS.points} points, ${LIMITS.labels} labels, ${LIMITS.bars} bars, \
and ${LIMITS.textChars} characters in a text. The font has no Chinese, Japanese or Korean.`;
