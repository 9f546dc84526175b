// Puts the page together, once every view has added its section.

function summary({ table: { events, header, usage }, warnings, remarks }) {
	const properties = (header ?? []).map(file =>
		element("pre", Object.entries(file).map(([name, value]) => `${name}: ${value}\n`)));

	return element("div",
		warnings.map(warning => element("p.warning", warning)),
		element("p", events.map(({ name, source, samples }) =>
			`${name} (${source}): ${COUNTED ? samples.toLocaleString("en") : counted(samples, NOUN)}`).join(" · ")),
		usage && element("p", `The command: ${usage.summary}`),
		remarks.map(remark => element("p.note.remark", remark)), properties);
}

document.querySelector("main").append(summary(DATA));
for (const { id, title, build } of sections) {
	const content = build(DATA);

	if (!content)
		continue;
	document.querySelector("main").append(Object.assign(element("section", element("h2", title), content), { id }));
	document.querySelector("nav").append(Object.assign(element("a", title), { href: `#${id}` }));
}
