// How a cost changed between the two sides of a comparison.

const COMPARED = "totals" in DATA.comparison;

// For a run, since the sides may have different numbers of those. `aSample` is by side, as a column has it.
function costChange(base, now, aSample) {
	const { base_runs, runs, noise_percent } = DATA.comparison;
	const amount = now / runs - base / base_runs;
	const ratio = (now * base_runs) / (base * runs);
	// The number of samples in a row is Poisson's.
	const error = Math.sqrt((base * aSample[0]) / base_runs ** 2 + (now * aSample[1]) / runs ** 2);
	// What moves the total from run to run moves each row that was sampled.
	const mayBeDrift = aSample[0] && Math.abs(Math.log(ratio)) <= Math.log1p(noise_percent / 100);

	return {
		amount,
		text: base ? `${signed(100 * (ratio - 1), 1)}%` : "",
		tone: mayBeDrift || Math.abs(amount) <= 1.96 * error ? "same" : amount > 0 ? "bad" : "good",
	};
}

function totalTone() {
	return ["good", "same", "bad"][1 + (DATA.comparison.direction ?? 0)];
}

function totalChange() {
	if (!COMPARED) return null;
	const { totals, leading, base, base_complete, base_runs, runs } = DATA.comparison;
	const first = totals[leading];
	const others = totals.filter(total => total !== first);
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
