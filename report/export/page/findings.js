// Gates, the comparison, contention and advice.

function gatesSection({ findings: { gates } }) {
	return gates?.length > 0 && gates.map(gate => element("article",
		element("h3", gate.failed ? element("span.bad", "Failed: ") : element("span.good", "Passed: "), gate.gate),
		element("p", gate.message),
		gate.rows?.length > 0 && element("table", element("tbody",
			gate.rows.map(row => element("tr", shareCell(row.percent), element("td", row.name)))))));
}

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

function comparisonSection({ findings: { diff }, table, sort_event }) {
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
			"absolute cost. ~ marks a change that is within sampling error."),
		element("div.controls", eventChooser(diff.events, first, draw)), holder,
	];
}

function contendedLine(line) {
	const facts = [`line ${line.address}`, `pid ${line.pid}`, counted(line.threads, "thread"),
		percentText(line.percent), counted(line.samples, "sample"), line.hitm && `${line.hitm} HITM`];
	const headings = [["Share", "Offset", "Size"].map(title => element("th.number", title)),
		["Member", "Writers", "Readers", "Source"].map(title => element("th", title))];
	const rows = line.members.map(member => [
		shareCell(member.percent, member.samples), element("td.number", member.offset),
		element("td.number", member.size), element("td", member.member),
		element("td", member.writers.join(" ")), element("td", member.readers.join(" ")),
		element("td", member.sources.map(source => element("div", source))),
	]);

	return element("article",
		element("h3", line.sharing === "false" ? "False sharing" : "True sharing", line.object && ` in ${line.object}`,
			element("span.note", facts.filter(Boolean).join(" · "))),
		plainTable(headings, rows));
}

function contentionSection({ findings: { contention } }) {
	if (!contention?.lines)
		return null;
	const share = percentText(percentOf(contention.with_address, contention.samples));

	return [
		element("p.note", !contention.lines.length && "No contended cache line was found. ",
			`${share} of ${counted(contention.samples, "sample")} had a data address.`),
		contention.lines.map(contendedLine),
	];
}

function adviceSection({ findings: { advice } }) {
	return advice?.length > 0 && advice.map(({ type, dso, percent, reasons, checks, before, after, declaration }) =>
		element("article",
			element("h3", type, element("span.note", `${dso} · ${percentText(percent)}`)),
			element("ul", reasons.map(reason => element("li", reason))),
			element("p", `Cache lines that hold 90% of the cost: ${before.hot_lines} → ${after.hot_lines}. `,
				`Size: ${before.size} → ${after.size} bytes.`),
			checks?.map(check => element("p.check", check)),
			element("pre", declaration)));
}
