// The table of the sort keys, flat or nested, for the whole recording or a range of it.

// Each of the table's rows, with its parent and its level, and its sums in the chosen range.
function histRows({ rows, inclusive }) {
	const ranged = selection.range && seriesOf(DATA.timeline.table).sums(selection.range);
	const all = [];

	for (const [place, row] of rows.entries()) {
		const parent = all[row.parent];
		const own = ranged
			? {
					sums: ranged[place]?.slice(0, DATA.sum_count),
					inclusive: ranged[place]?.slice(DATA.sum_count),
				}
			: row;

		all.push({
			...row,
			parent,
			level: parent ? parent.level + 1 : 0,
			sums: own.sums,
			inclusive: own.inclusive,
			all: inclusive ? own.inclusive : own.sums,
		});
	}
	return all.filter(row => row.all);
}

const lineageOf = row => (row ? [...lineageOf(row.parent), row] : []);

function keyLabel({ name, mark, level }) {
	const link = { sym: functionLink, type: memberLink, member: memberLink }[
		DATA.table.keys[level].name
	];

	return [link?.(name) ?? name, mark && element("span.tag", mark)];
}

// The rows of `lineage` on one line: the last key first, as it says most.
function tableRow(lineage, totals) {
	const { keys } = DATA.table;
	// A program is mostly called as its binary is.
	const own = lineage.at(-1);
	const above = lineage
		.slice(0, -1)
		.filter((row, place) => row.name !== lineage[place - 1]?.name);
	const symbol = lineage.find(row => keys[row.level].name === "sym");

	return {
		...own,
		totals,
		name: lineage.map(row => row.name).join(" "),
		time: Number(lineage.find(row => keys[row.level].in_own_order)?.name ?? 0),
		label: () => [
			keyLabel(own),
			above.length > 0 && element("span.aside.above", joined(above.map(keyLabel), " · ")),
		],
		hint: matcher => symbol && inlinedHint(symbol.name, matcher),
		children: [],
	};
}

function arrangeRows(table, isFlat, isOfTotal) {
	const totals = selectedTotals();
	const rows = histRows(table);

	if (isFlat)
		return rows
			.filter(row => row.level === table.keys.length - 1)
			.map(row => tableRow(lineageOf(row), totals));
	const shown = new Map(
		rows.map(row => [
			row,
			{ ...tableRow([row], totals), wholes: !isOfTotal && row.parent?.all },
		]),
	);

	for (const [row, line] of shown) shown.get(row.parent)?.children.push(line);
	return rows.filter(row => !row.parent).map(row => shown.get(row));
}

function tableColumns({ inclusive }) {
	if (!inclusive) return figureColumns();
	return [
		...figureColumns({ sumsOf: row => row.inclusive, qualifier: "with callees" }),
		...figureColumns({ qualifier: "self" }),
	];
}

function tableSection(table) {
	// A nested table's figures are the text's. One that the reader nests keeps its shares of the total.
	let isFlat = table.flat;
	let isOfTotal = table.flat || table.of_total;
	const columns = tableColumns(table);
	const barColumn = column =>
		column.share ? column : columns[columnOfMetric(columns, table.metric)];
	const rows = new RowTable({
		title: table.keys.map(key => key.title).join(" / "),
		rows: [],
		columns,
		sortColumn: columnOfMetric(columns, table.metric),
		barOf: (row, column) => barColumn(column).share(row),
	});
	const nesting = element(
		"span.controls",
		switcher("Shares", ["Of the total", "Of the row above"], isOfTotal ? 0 : 1, choice =>
			update(isFlat, !choice),
		),
		rows.foldButtons(),
	);
	const notes = element("div");

	function update(flat, ofTotal) {
		[isFlat, isOfTotal] = [flat, ofTotal];
		nesting.hidden = isFlat || table.keys.length < 2;
		fill(
			notes,
			rangeNote(DATA.timeline.table, "Rows"),
			!nesting.hidden &&
				!isOfTotal &&
				note(
					"A nested row's percentage of an event is a share of the row above it. Bars are shares of the total.",
				),
		);
		rows.setRows(arrangeRows(table, isFlat, isOfTotal));
	}

	selection.listeners.push(changes => "range" in changes && update(isFlat, isOfTotal));
	update(isFlat, isOfTotal);
	return [
		table.rows.length > 0 &&
			element(
				"div.controls",
				rows.searchBox(),
				table.keys.length > 1 &&
					switcher("Layout", ["Flat", "Nested"], isFlat ? 0 : 1, choice =>
						update(!choice, isOfTotal),
					),
				nesting,
			),
		notes,
		rows.view,
		cutoffNote(table, "Rows"),
	];
}

addSection("table", "Table", DATA.table, tableSection);
