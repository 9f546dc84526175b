// Puts the page together. A section that has nothing to say is left out.

const SECTIONS = [
	["gates", "Gates", gatesSection],
	["comparison", "Comparison", comparisonSection],
	["table", "Table", tableSection],
	["flame", "Flame graph", flameSection],
	["structs", "Structs", structsSection],
	["contention", "Contention", contentionSection],
	["advice", "Advice", adviceSection],
];

function summary({ events, complete, lost, throttled, header }, diff) {
	const warnings = [
		!complete && "The recording is incomplete: it is damaged or unfinished. This is what could be read.",
		lost && `${counted(lost, "sample")} could not be recorded.`,
		throttled && `The kernel throttled sampling ${counted(throttled, "time")}.`,
		diff && !diff.base_complete && `${diff.base}, the base, is damaged or unfinished.`,
		diff?.base_lost && `The base lacks ${counted(diff.base_lost, "sample")} that could not be recorded.`,
	];
	const properties = (header ?? []).map(file =>
		element("pre", Object.entries(file).map(([name, value]) => `${name}: ${value}\n`)));

	return element("div",
		warnings.filter(Boolean).map(warning => element("p.warning", warning)),
		element("p", events.map(({ name, source, samples }) =>
			`${name} (${source}): ${counted(samples, "sample")}`).join(" · ")),
		properties);
}

function showPage(data) {
	const main = document.querySelector("main");

	main.append(summary(data.table, data.findings.diff));
	for (const [id, title, build] of SECTIONS) {
		const content = build(data);

		if (!content)
			continue;
		main.append(Object.assign(element("section", element("h2", title), content), { id }));
		document.querySelector("nav").append(Object.assign(element("a", title), { href: `#${id}` }));
	}
}

showPage(JSON.parse(document.getElementById("data").textContent));
