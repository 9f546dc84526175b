// The rows of two recordings, side by side.

const signed = (number, digits) => (number > 0 ? "+" : "") + number.toFixed(digits);

function changeCell(row, event) {
	const change = row.change[event];

	if (row.within_error[event])
		return element("td.number.note", `~ ${signed(change, 2)}`);
	return element(change > 0 ? "td.number.bad" : change < 0 ? "td.number.good" : "td.number", signed(change, 2));
}

function costChangeCell(row, event) {
	const base = row.base_period[event];

	return element("td.number", base > 0 && `${signed(percentOf(row.period[event] - base, base), 1)}%`);
}

function comparisonSection({ comparison: { diff }, table, sort_event }) {
	if (!diff?.events?.length)
		return null;
	const holder = element("div");
	const first = Math.max(0, diff.events.indexOf(table.events[sort_event]?.name));

	function draw(event) {
		const shares = (title, field) =>
			({ title, cell: row => shareCell(row[field][event]), rank: row => row[field][event] });
		const nested = new NestedTable({
			rows: (diff.rows ?? []).filter(row => row.period[event] || row.base_period[event]),
			columns: [
				shares("Base", "base_percent"),
				shares("Now", "percent"),
				{ title: "Points", cell: row => changeCell(row, event), rank: row => Math.abs(row.change[event]) },
				{ title: "Cost", cell: row => costChangeCell(row, event),
					rank: row => Math.abs(row.period[event] - row.base_period[event]) },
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
		element("div.controls", eventChooser(diff.events, first, draw)), holder,
	];
}

addSection("comparison", "Comparison", comparisonSection);
