// The rows of two recordings, side by side.

function comparedRow(row, column, above) {
	const { by_types, columns } = DATA.comparison;
	const { wholes, a_sample } = columns[column];
	const name = row.names.at(-1);
	const path = above ? `${above}.${name}` : name;
	const costs = [row.base[column], row.new[column]];

	return {
		name: row.names.join(" "),
		label: () => [
			by_types ? memberLink(path, name) : nameLink(name),
			row.state !== "both" && element("span.tag", ` (${row.state})`),
			row.names.length > 1 &&
				element("span.aside.above", [...new Set(row.names.slice(0, -1))].join(" · ")),
		],
		shares: costs.map((cost, side) => percentOf(cost, wholes[side])),
		isWithinError: row.within_error[column],
		change: costChange(...costs, a_sample),
		children: comparedRows(row, column, path),
	};
}

function comparedRows({ rows = [] }, column, above) {
	return rows
		.filter(row => row.base[column] || row.new[column])
		.map(row => comparedRow(row, column, above));
}

function changeColumns({ name }) {
	const share = (title, side) => ({
		title,
		text: row => percentText(row.shares[side]),
		rank: row => row.shares[side],
	});
	const points = ({ shares }) => shares[1] - shares[0];
	const spell = DATA.metrics[metricNamed(name)].is_duration ? duration : quantity;
	const ofCost = { rank: row => Math.abs(row.change.amount), tone: row => row.change.tone };

	return [
		share("Base", 0),
		share("New", 1),
		{
			title: "Points",
			text: row => signed(points(row), 2) + (row.isWithinError ? "~" : ""),
			rank: row => Math.abs(points(row)),
			tone: row => (row.isWithinError ? "zero" : "some"),
		},
		{ title: "Cost", text: row => row.change.text, ...ofCost },
		{
			title: "Per run",
			text: row => (row.change.amount > 0 ? "+" : "") + spell(row.change.amount),
			...ofCost,
		},
	];
}

function comparisonSection(comparison) {
	const holder = element("div");

	function draw(column) {
		const table = new RowTable({
			title: "Name",
			rows: comparedRows(comparison, column),
			columns: changeColumns(comparison.columns[column]),
			sortColumn: 4,
			barOf: row => row.shares[1],
			limits: [12, 8],
		});

		fill(
			holder,
			element(
				"div.controls",
				table.searchBox(),
				chooser(
					"Compare",
					comparison.columns.map(({ name }) => name),
					column,
					choice => {
						draw(choice);
						holder.querySelector("select").focus();
					},
				),
				comparison.rows?.some(row => row.rows) && table.foldButtons(),
			),
			table.view,
		);
	}

	draw(comparison.column);
	return [
		note(
			"Base and New are shares of each side's total, and Points is the change in share. ",
			"Cost is the change in the row's own cost: red if that grew, and green if it fell. ",
			COUNTED
				? "The counts are exact."
				: "A change within sampling error has no colour, or a ~. Nor has one within the total's noise.",
		),
		holder,
		cutoffNote(comparison, "Rows"),
	];
}

addSection(
	"comparison",
	"Comparison",
	DATA.comparison,
	comparison => COMPARED && comparisonSection(comparison),
);
