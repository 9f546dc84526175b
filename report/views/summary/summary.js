// What was recorded, and the findings.

// The finding's sentence, with a link for each name in it.
function linkedSentence({ text, type, member, sym, file, line }) {
	const links = [
		member && [member, () => memberLink(member)],
		type && [type, () => memberLink(type)],
		file && [`${baseName(file)}:${line}`, () => lineLink(sym, file, line)],
		sym && [sym, () => functionLink(sym)],
	].filter(Boolean);
	const pieces = [text];

	for (const [name, link] of links) {
		// Only where a name stands, or a function called "run" would be found in "of the run".
		const pattern = new RegExp(
			`(?<=^|(?:,| in| at| is| of| and) )${name.replace(/[^\w\s]/g, "\\$&")}(?=[,.]?(?:\\s|$))`,
		);
		const place = pieces.findIndex(piece => typeof piece === "string" && pattern.test(piece));

		if (place < 0) continue;
		const start = pieces[place].search(pattern);

		pieces.splice(
			place,
			1,
			pieces[place].slice(0, start),
			element("code", link()),
			pieces[place].slice(start + name.length),
		);
	}
	return pieces;
}

function findingItem(finding) {
	const { kind, gain_percent, remedy, has_advice } = finding;
	const labels = {
		member: HAS_TIME ? "cache misses" : "data",
		function: "hot code",
		wait: "waiting",
	};
	const figure = gain_percent !== undefined && element("b", `${fixed(gain_percent, 1)}%`);
	const gain = element("div.gain", figure, element("small", labels[kind] ?? kind));

	gain.style.setProperty("--share", `${gain_percent ?? 0}%`);
	return element(
		`li.${kind}`,
		gain,
		element(
			"div",
			element("p", linkedSentence(finding)),
			remedy &&
				note(
					remedy,
					" ",
					has_advice && sectionLink("advice", "See the declaration."),
					kind === "contention" && sectionLink("contention", "See who writes where."),
				),
		),
	);
}

function vitalFigures() {
	const { usage, events, miss_percent, miss_estimated } = DATA;
	const figures = [
		usage && ["Wall time", duration(usage.wall_time)],
		usage && ["CPU time", duration(usage.cpu_time)],
		usage && ["Peak memory", byteSize(usage.peak_memory)],
		HAS_TIME && [
			miss_estimated ? "Misses, estimated" : "Misses, of latency",
			`${fixed(miss_percent, 1)}%`,
		],
		!COUNTED && ["Samples", sum(events.map(event => event.samples)).toLocaleString("en")],
	].filter(Boolean);

	return element(
		"dl.vitals",
		figures.map(([name, value]) => element("div", element("dt", name), element("dd", value))),
	);
}

function summarySection({ summary: { programs, recorded, filters, findings } }) {
	const events = DATA.events.map(
		({ name, source, samples }) => `${name} (${source}): ${samples.toLocaleString("en")}`,
	);
	const headers = (DATA.header ?? []).map(file =>
		element(
			"pre.header",
			Object.entries(file).map(([name, value]) => `${name}: ${value}\n`),
		),
	);

	document.title = `${programs}: prep report`;
	return [
		element("h1", programs),
		note(recorded, element("br"), events.join(" · ")),
		headers,
		totalChange(),
		failedGates(),
		DATA.warnings.map(warning => element("p.warning", warning)),
		filters.map(filter => element("p.filter", filter)),
		vitalFigures(),
		findings.length > 0 && [
			element("h2", "Findings", element("small", "by the most that a fix could gain")),
			element("ol.findings", findings.map(findingItem)),
		],
	];
}

addSection("summary", "Summary", DATA.summary, summarySection);
