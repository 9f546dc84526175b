// Works out figures from sums, by the layout that output/sums.c describes, and spells them as the text does.

const COUNTED = DATA.events.length > 0 && DATA.events.every(({ source }) => source === "callgrind");
const NOUN = COUNTED ? "count" : "sample";
const NO_SUMS = Array(DATA.sum_count).fill(0);
const TOTALS = DATA.totals ?? NO_SUMS;

const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const percentOf = (part, whole) => (whole ? (100 * part) / whole : 0);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// As printf, which rounds an exact tie to the even digit.
function fixed(number, decimals) {
	const text = number.toFixed(decimals);
	const isTie = Math.abs(number * 2 ** (decimals + 1)) % 2 === 1;

	return isTie && text.at(-1) % 2 ? (number * (1 - Number.EPSILON)).toFixed(decimals) : text;
}

const percentText = percent => `${fixed(percent, 2)}%`;
const signed = (number, decimals) => (number < 0 ? "" : "+") + fixed(number, decimals);

function scaled(number, base, units) {
	const power = Math.min(
		Math.floor(Math.log(Math.abs(number) || 1) / Math.log(base) + 1e-9),
		units.length - 1,
	);

	return Number((number / base ** Math.max(power, 0)).toPrecision(3)) + units[Math.max(power, 0)];
}

const byteSize = bytes => scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
const duration = nanoseconds => scaled(nanoseconds, 1000, [" ns", " µs", " ms", " s"]);
const quantity = count => scaled(count, 1000, ["", " k", " M", " G", " T"]);

// Metrics are numbered: each event, and then the time and the misses.
const metricOf = (sums, metric) => sum(DATA.metrics[metric].sums.map(place => sums?.[place] ?? 0));
const metricsOf = sums => DATA.metrics.map((_, metric) => metricOf(sums, metric));
const metricNamed = name => DATA.metrics.findLastIndex(metric => metric.name === name);
const metricShare = (value, metric, totals = TOTALS) =>
	percentOf(value, metricOf(totals, DATA.metrics[metric].whole));
const HAS_TIME = "miss_percent" in DATA;
const [TIME, MISS] = HAS_TIME ? [DATA.metrics.length - 2, DATA.metrics.length - 1] : [];

// A row has `sums`, and the `wholes` that an event's percentage is of. Time is always a share of `totals`.
function figureValue(figure, sums = NO_SUMS, { wholes, totals = TOTALS }) {
	if ("of" in figure)
		return percentOf(sums[figure.sum], ((figure.event && wholes) || totals)[figure.of]);
	return "per" in figure ? sums[figure.sum] / (sums[figure.per] || 1) : sums[figure.sum];
}

// The columns of the text, as a RowTable takes them.
function figureColumns({ forTypes = false, sumsOf = row => row.sums, qualifier } = {}) {
	return DATA.columns
		.filter(figure => !forTypes || figure.for_types)
		.map(figure => ({
			title: figure.event ?? figure.title,
			detail: joined(
				[
					figure.event && figure.figure !== "percent" && figure.title.toLowerCase(),
					qualifier,
				],
				", ",
			).join(""),
			place: figure.sum,
			// Of the total, whatever the figure is a share of.
			share:
				"of" in figure
					? row => figureValue(figure, sumsOf(row), { totals: row.totals })
					: null,
			// A wait that spans several slices is a sample in each, so those don't add up.
			text: row =>
				figure.is_wait && figure.figure === "samples" && row.totals !== TOTALS && row.totals
					? ""
					: fixed(figureValue(figure, sumsOf(row), row), figure.decimals) +
						("of" in figure ? "%" : ""),
			rank: row =>
				"per" in figure
					? figureValue(figure, sumsOf(row), row)
					: (sumsOf(row)?.[figure.sum] ?? 0),
		}));
}

// The column that stands for a metric. For a sum of counts, that is the first of them.
const columnOfMetric = (columns, metric) =>
	Math.max(
		0,
		columns.findIndex(column => column.place === DATA.metrics[metric]?.sums[0]),
	);

function briefMetrics() {
	const all = [...DATA.metrics.keys()];

	if (HAS_TIME) return [TIME, MISS, ...all.filter(metric => DATA.metrics[metric].is_wait)];
	return COUNTED ? [...new Set([0, all.at(-1)])] : all;
}

// Where there is little room: only the metrics that matter, as shares of the run. A row has those as `values`.
const BRIEF_COLUMNS = briefMetrics().map(metric => ({
	metric,
	title: { [TIME]: "Time", [MISS]: "Miss" }[metric] ?? DATA.metrics[metric].name,
	text: row => percentText(metricShare(row.values[metric], metric)),
	rank: row => row.values[metric],
}));

// What the reader has chosen for the timeline, the table and the flame graph. `range` is of slices.
const selection = {
	metric: DATA.metric,
	range: null,
	listeners: [],
	change(changes) {
		Object.assign(this, changes);
		this.listeners.forEach(listener => listener(changes));
	},
};

function cutoffNote({ least_percent }, what) {
	return (
		least_percent > 0 &&
		note(`${what} under ${least_percent}% are left out, to keep the page small.`)
	);
}
