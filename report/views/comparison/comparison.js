// The rows of two recordings, side by side.

const signed = (number, digits) => (number > 0 ? "+" : "") + number.toFixed(digits);

function changeCell({ change, within_error }) {
	if (within_error)
		return element("td.number.note", `~ ${signed(change, 2)}`);
	return element(change > 0 ? "td.number.bad" : change < 0 ? "td.number.good" : "td.number", signed(change, 2));
}

// For each run, since the sides may have different numbers of those.
function costChange({ base_period, period }) {
	const { base_runs = 1, runs = 1 } = DATA.comparison.diff;

	return period * base_runs / runs - base_period;
}

function costChangeCell(change) {
	return element("td.number",
		change.base_period > 0 && `${signed(percentOf(costChange(change), change.base_period), 1)}%`);
}

function totalChange({ totals: [first, ...others], base_runs, runs }) {
	return element("div.totals",
		element("p", element("strong", `Total: ${first.summary}`),
			`, from ${counted(runs, "run")} against ${base_runs}.`),
		others.length > 0 && element("p.note", others.map(total => total.summary).join(" · ")));
}

const CHANGE_FIELDS = ["base_percent", "percent", "change", "base_period", "period", "within_error"];

function comparisonSection({ comparison: { diff }, flame, metric }) {
	if (!diff?.events?.length)
		return null;
	const holder = element("div");
	const names = [...diff.events, ...diff.rows?.[0]?.time ? ["time", "miss"] : []];
	const first = Math.max(0, names.indexOf(flame.metrics?.[metric]));

	function draw(choice) {
		const of = row => choice < diff.events.length
			? Object.fromEntries(CHANGE_FIELDS.map(field => [field, row[field][choice]]))
			: row[names[choice]];
		const shares = (title, field) =>
			({ title, cell: row => shareCell(of(row)[field]), rank: row => of(row)[field] });
		const nested = new NestedTable({
			rows: (diff.rows ?? []).filter(row => of(row).period || of(row).base_period),
			columns: [
				shares("Base", "base_percent"),
				shares("Now", "percent"),
				{ title: "Points", cell: row => changeCell(of(row)), rank: row => Math.abs(of(row).change) },
				{ title: "Cost", cell: row => costChangeCell(of(row)),
					rank: row => Math.abs(costChange(of(row))) },
			],
			sortColumn: 2,
			title: "Name",
			nameOf: row => row.state === "both" ? row.name : `${row.name} (${row.state})`,
		});

		holder.replaceChildren(nested.controls(), nested.view);
	}

	draw(first);
	return [
		element("p.note", `Against ${diff.base}. Points is the change in share, and Cost the change in `,
			"absolute cost. ", COUNTED ? "The counts are exact."
				: "~ marks a change that is within sampling error."),
		element("div.controls", eventChooser(names, first, draw)), holder,
	];
}

if (DATA.comparison.diff?.totals)
	document.querySelector("main").append(totalChange(DATA.comparison.diff));
addSection("comparison", "Comparison", comparisonSection);
