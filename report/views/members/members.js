// The section of the hot types, and of the cost that has none.

const TYPES_AT_FIRST = 4;

function untypedTable({ untyped, meanings }) {
	const columns = figureColumns({ forTypes: true });

	return (
		untyped.length > 0 &&
		element(
			"div.untyped",
			new RowTable({
				title: "Without a type",
				rows: untyped.map(({ reason, sums, dsos = [] }) => ({
					name: reason,
					sums,
					label: () => [
						reason,
						element(
							"span.aside",
							meanings[reason],
							dsos.length > 0 && `: ${dsos.slice(0, 5).join(", ")}`,
						),
					],
				})),
				columns,
				barOf: (row, column) => column.share?.(row) ?? 0,
			}).view,
		)
	);
}

function hasMemberNamed(node, matcher) {
	return node.members.some(
		member => member.sums && (matcher(member.name) || hasMemberNamed(member, matcher)),
	);
}

function typesSection(types) {
	const view = element("div");
	const metrics = [...DATA.metrics.keys()].filter(metric =>
		TYPES.some(type => metricOf(type.sums, metric)),
	);
	const shown = {
		metric: metrics.includes(types.metric) ? types.metric : metrics[0],
		limit: TYPES_AT_FIRST,
		matcher: null,
	};

	function draw(changes) {
		const { metric, limit, matcher } = Object.assign(shown, changes);
		const costOf = type => metricOf(type.sums, metric);
		const hot = TYPES.filter(
			type => !matcher || matcher(type.name) || hasMemberNamed(type, matcher),
		).sort((a, b) => costOf(b) - costOf(a));

		fill(
			view,
			hot.slice(0, limit).map(type => typeArticle(type, metric, { isBrief: true })),
			!hot.length && note("No type matches."),
			hot.length > limit &&
				button("button", counted(hot.length - limit, "more type"), () => {
					draw({ limit: 4 * limit });
					view.children[limit].querySelector("a").focus({ preventScroll: true });
				}),
		);
	}

	if (!metrics.length) return [note(`No type has ${NOUN}s.`), untypedTable(types)];
	draw();
	return [
		element(
			"div.controls",
			searchBox("Search types and members", matcher => draw({ matcher })),
			chooser(
				"Order by",
				metrics.map(metric => DATA.metrics[metric].name),
				metrics.indexOf(shown.metric),
				choice => draw({ metric: metrics[choice] }),
			),
		),
		note(
			"A map has a row for each 64-byte cache line, if the struct starts on one. The redder a member, ",
			"the more of the struct's cost it has, and hatched bytes are unused. An event's percentage is a share of the type.",
		),
		view,
		cutoffNote(types, "Types"),
		untypedTable(types),
	];
}

addSection("structs", "Structs", DATA.types, typesSection);
