// A type's members and the source lines that touch them; and the links that lead there.

const TYPES = DATA.types.types;

// `label` is a type's name, perhaps followed by a member's path. Plain text if the page lacks the type.
function memberLink(label, content = label) {
	const [type] = TYPES.filter(({ name }) => label === name || label.startsWith(`${name}.`)).sort(
		(a, b) => b.name.length - a.name.length,
	);

	return type
		? panelLink({ type: type.name, member: label.slice(type.name.length + 1) }, content)
		: element("span", content);
}

// "u.{a|b}" stands for u.a and u.b. What a member holds is its part too.
function isOnPath(path, wanted) {
	const [, stem, choices = ""] = wanted.match(/^([^{]*)(?:\{(.*)\})?/);

	return choices
		.split(/[|+]/)
		.map(choice => stem + choice)
		.some(each => `${each}.`.startsWith(`${path}.`) || path.startsWith(`${each}.`));
}

function useRow(type, { sym, in: routine, file, line, sums }) {
	return {
		name: `${sym} ${file ?? ""}`,
		sums,
		wholes: type.sums,
		label: () => [
			file && [lineLink(sym, file, line), " in "],
			functionLink(sym),
			routine && `, through ${routine}`,
		],
	};
}

function memberRow(type, member, { prefix, wanted, lead = "" }) {
	const path = pathOf(prefix, member);
	const inner = member.members.filter(each => each.sums);

	// With only one member of its own that has samples, it shares a row with that.
	if (inner.length === 1 && !member.uses)
		return memberRow(type, inner[0], { prefix: path, wanted, lead: pathOf(lead, member) });
	const name = pathOf(lead, { name: nameOfMember(member, each => sum(metricsOf(each.sums))) });
	const children = rowsInside(type, member, path, wanted);
	const facts = [
		member.type,
		`at ${member.offset}`,
		member.reach && `reach ${byteSize(member.reach)}`,
		member.more_uses && `${counted(member.more_uses, "colder line")} left out`,
	];

	return {
		name,
		sums: member.sums,
		wholes: type.sums,
		isTarget:
			Boolean(wanted) &&
			(path === prefix ? children.some(child => child.isTarget) : isOnPath(path, wanted)),
		label: () => [element("b", name), element("span.aside", facts.filter(Boolean).join(" · "))],
		hasOnlyLines: !inner.length,
		// An anonymous union has the name of its one row of alternatives.
		children:
			children.length === 1 && children[0].name === name ? children[0].children : children,
	};
}

// Members of a union that have the very same cost can't be told apart, so no one of them is put first.
function alternativesRow(rows) {
	const name = `{${rows.map(row => row.name).join("|")}}`;
	const hasOnlyLines = rows.every(row => row.hasOnlyLines);

	return rows.length === 1
		? rows[0]
		: {
				...rows[0],
				name,
				isTarget: rows.some(row => row.isTarget),
				startsFolded: !hasOnlyLines,
				label: () => [element("b", name), element("span.aside", "any of these")],
				hasOnlyLines,
				children: hasOnlyLines ? rows[0].children : rows,
			};
}

// Its members that have samples, and the lines that touch none of those.
function rowsInside(type, parent, prefix, wanted) {
	const rows = parent.members
		.filter(member => member.sums)
		.map(member => memberRow(type, member, { prefix, wanted }));
	const merged = haveOverlap(parent.members)
		? [...groupedBy(rows, row => [`${row.sums}`]).values()].map(alternativesRow)
		: rows;

	return [...merged, ...(parent.uses ?? []).map(use => useRow(type, use))];
}

// `metric` gives the colours, and the order at first.
function typeArticle(type, metric, { isBrief, wanted }) {
	const columns = figureColumns({ forTypes: true });
	const shareOf = ({ sums }) => percentOf(metricOf(sums, metric), metricOf(type.sums, metric));
	const shares = BRIEF_COLUMNS.filter(column => !DATA.metrics[column.metric].is_wait).map(
		column => `${column.title} ${column.text({ values: metricsOf(type.sums) })}`,
	);
	const table = new RowTable({
		title: type.members.length ? "Member / Source line" : "Source line",
		rows: rowsInside(type, type, "", wanted),
		columns,
		sortColumn: columnOfMetric(columns, metric),
		barOf: shareOf,
		limits: isBrief ? [3, 2] : [20, 6],
		openCount: wanted ? 0 : isBrief ? 1 : 3,
	});
	const leads = (type.reached_via ?? []).map(({ member, sums }) => ({
		name: member,
		values: metricsOf(sums),
		label: () => memberLink(member),
	}));

	return element(
		"article",
		element(
			"h3",
			isBrief ? memberLink(type.name) : type.name,
			element(
				"small",
				[
					...shares,
					type.reach && `reach ${byteSize(type.reach)}`,
					counted(type.size, "byte"),
					type.dso,
				]
					.filter(Boolean)
					.join(" · "),
			),
		),
		type.members.length > 0 && structMap(type, shareOf, isBrief ? 6 : undefined),
		table.view,
		briefTable("Reached via", leads),
	);
}

addPanel("type", ({ type: name, member }) => {
	const namesakes = TYPES.filter(type => type.name === name);

	return namesakes.length
		? namesakes.map(type => typeArticle(type, DATA.types.metric, { wanted: member }))
		: note("The page has no such type.");
});
