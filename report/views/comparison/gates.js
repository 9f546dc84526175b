// Whether each gate passed.

function gatesSection({ gates: { gates } }) {
	return gates?.length > 0 && gates.map(gate => element("article",
		element("h3", gate.failed ? element("span.bad", "Failed: ") : element("span.good", "Passed: "), gate.gate),
		element("p", gate.message),
		gate.rows?.length > 0 && element("table", element("tbody",
			gate.rows.map(row => element("tr", shareCell(row.percent), element("td", row.name)))))));
}

addSection("gates", "Gates", gatesSection);
