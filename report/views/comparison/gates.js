// Whether each gate passed.

function failedGates() {
	return (DATA.gates.gates ?? [])
		.filter(gate => gate.failed)
		.map(({ gate }) => element("p.warning", sectionLink("gates", `Failed: ${gate}`)));
}

// Passing is no good news while the total grows: most gates watch only shares.
function gateArticle({ gate, failed, message, rows }) {
	const isBeside = !failed && totalTone() === "bad";
	const verdict = element(
		failed ? "span.bad" : isBeside ? "span" : "span.good",
		failed ? "Failed: " : "Passed: ",
	);
	const table =
		rows.length > 0 &&
		new RowTable({
			title: "Name",
			rows: rows.map(row => ({ ...row, label: () => row.name })),
			columns: [
				{
					title: "Percent",
					text: row => percentText(row.percent),
					rank: row => row.percent,
				},
			],
			barOf: row => row.percent,
		});

	return element(
		"article",
		element("h3", verdict, gate),
		element("p", message),
		isBeside &&
			!gate.startsWith("--fail-on-slowdown") &&
			note("This gate doesn't watch the total, which grew. --fail-on-slowdown watches that."),
		table.view,
	);
}

addSection("gates", "Gates", DATA.gates, ({ gates }) => gates?.map(gateArticle));
