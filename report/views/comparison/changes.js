// How a cost changed between the two sides of a comparison.

const COMPARED = "totals" in DATA.comparison;
// With one run a side nothing tells noise from change, so a total that moved less than this has no colour.
const LEAST_PLAIN_CHANGE = 5;

// For a run, since the sides may have different numbers of those. `aSample` is by side, as a column has it.
function costChange(base, now, aSample) {
	const { base_runs, runs } = DATA.comparison;
	const amount = now / runs - base / base_runs;
	// The number of samples in a row is Poisson's.
	const error = Math.sqrt((base * aSample[0]) / base_runs ** 2 + (now * aSample[1]) / runs ** 2);

	return {
		amount,
		text: base ? `${signed(100 * ((now * base_runs) / (base * runs) - 1), 1)}%` : "",
		tone: Math.abs(amount) <= 1.96 * error ? "same" : amount > 0 ? "bad" : "good",
	};
}

function totalTone() {
	if (!COMPARED) return "same";
	const { base, new: now, change_percent, low_percent, high_percent } = DATA.comparison.totals[0];
	const change = change_percent ?? (now > base ? Infinity : 0);
	const margin = COUNTED ? 0 : LEAST_PLAIN_CHANGE;

	if ((low_percent ?? change - margin) > 0) return "bad";
	return (high_percent ?? change + margin) < 0 ? "good" : "same";
}

function totalChange() {
	if (!COMPARED) return null;
	const {
		totals: [first, ...others],
		base,
		base_complete,
		base_runs,
		runs,
	} = DATA.comparison;
	const hasNoise = !COUNTED && !("low_percent" in first);

	return element(
		`div.totals.${totalTone()}`,
		element("strong", `Total: ${first.summary}`),
		element(
			"p",
			`Against ${base}, from ${counted(runs, "run")} against ${base_runs}`,
			hasNoise && ", so the noise is unknown",
			". ",
			!base_complete &&
				element("b.bad", "The base is incomplete, so the change may be wrong."),
		),
		others.length > 0 && note(others.map(total => total.summary).join(" · ")),
	);
}
