// The panel of a function: its cost, callers, callees, members and code; and the links that lead there.

// Each is a function, or the part of one that is inlined code, or the part of either that touched a member.
const PARTS = DATA.functions.parts;
const functionsByName = groupedBy(PARTS, part =>
	"touched_by" in part ? [] : [part.name, part.stem],
);
const inlinedParts = groupedBy(PARTS, ({ inlined_in }) => [PARTS[inlined_in]?.name]);
const calledNames = new Set(DATA.flame.calls.callees.map(name => DATA.flame.texts[name]));

const isKnownFunction = name =>
	functionsByName.has(name) || (calledNames.has(name) && name !== "[cut]");
const baseName = path => path.slice(path.lastIndexOf("/") + 1);
const briefText = values =>
	BRIEF_COLUMNS.filter(({ metric }, place) => !place || values[metric])
		.map(column => `${column.title} ${column.text({ values })}`)
		.join(", ");

// These are plain text if the page has nothing on the function.
function functionLink(name) {
	return isKnownFunction(name) ? panelLink({ function: name }, name) : name;
}

function lineLink(name, file, line) {
	const text = `${baseName(file)}:${line}`;

	return withAttributes(
		isKnownFunction(name)
			? panelLink({ function: name, file, line }, text)
			: element("span", text),
		{ title: file },
	);
}

// For a name that may be of either kind.
const nameLink = name => (isKnownFunction(name) ? functionLink(name) : memberLink(name));

// An inlined function has no row in the table, so a search for it finds those that it is in.
function inlinedHint(name, matcher) {
	const parts = inlinedParts
		.get(name)
		?.filter(part => matcher(part.name))
		.slice(0, 3);

	return (
		parts?.length > 0 && [
			"inlines ",
			joined(
				parts.map(part => functionLink(part.name)),
				", ",
			),
		]
	);
}

function membersTouchedBy(namesakes) {
	const members = groupedBy(PARTS, ({ name, touched_by }) => [
		namesakes.includes(PARTS[touched_by]) && name,
	]);

	return [...members].map(([name, parts]) => ({
		name,
		values: DATA.metrics.map((_, metric) =>
			sum(parts.map(({ sums }) => metricOf(sums, metric))),
		),
		label: () => memberLink(name),
	}));
}

function ownCode(each, { file, line }) {
	return element(
		"article",
		element(
			"h3",
			each.name,
			element("small", `${briefText(metricsOf(each.sums))} in its own code · ${each.dso}`),
		),
		each.code
			? codeListing(each.code, file, Number(line))
			: note(
					"code" in each
						? "Its code can't be read: the binary is gone or changed, or it is the kernel's or a JIT's."
						: "Its code is left out, to keep the page small. prep --annotate has it.",
				),
	);
}

function functionPanel(terms) {
	const namesakes = functionsByName.get(terms.function) ?? [];
	const names = [
		terms.function,
		...namesakes.flatMap(({ name, stem }) => (COMPARED ? [name, stem] : [])),
	].filter(Boolean);
	const calls = callsOf(DATA.flame.has_stacks ? names : []);
	const own = namesakes.filter(each => "dso" in each);
	const hosts = namesakes
		.filter(each => "inlined_in" in each)
		.map(({ inlined_in, sums }) => ({
			name: PARTS[inlined_in].name,
			values: metricsOf(sums),
			label: () => functionLink(PARTS[inlined_in].name),
		}));
	const code = own.map(each => ownCode(each, terms));
	const scope = DATA.flame.is_filtered ? ", as far as the filters keep that" : "";
	const lists = element(
		"div.lists",
		briefTable("Called by", calls.callers),
		briefTable("Calls", calls.callees),
		briefTable("Inlined in", hosts),
		briefTable("Members that it touches", membersTouchedBy(namesakes)),
	);

	return [
		calls.values &&
			element("p.inclusive", `With all that it calls${scope}: ${briefText(calls.values)}.`),
		code,
		lists,
		DATA.functions.notes.map(text => note(text)),
		!namesakes.length &&
			!calls.values &&
			note("The page has nothing on it: it is too small, filtered out, or only in the base."),
		DATA.summary.summary.filters.map(text => note(text)),
		note(
			"The timeline's range doesn't apply here. ",
			!DATA.flame.has_stacks && !COUNTED && "For callers and callees, record with prec -g.",
		),
		cutoffNote(
			{
				least_percent: Math.max(
					...[DATA.flame.calls, DATA.functions].map(
						({ least_percent = 0 }) => least_percent,
					),
				),
			},
			"Calls and members",
		),
	];
}

addPanel("function", functionPanel);
