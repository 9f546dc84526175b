// Puts the page together, once every view has added its section.

function addToPage({ id, title, data, build }) {
	const content = build(data);

	if (!content) return;
	const section = element(
		"section",
		id !== "summary" && element("h2", title),
		content,
		data.notes.map(text => element("p.note.remark", text)),
	);

	document.querySelector("main").append(withAttributes(section, { id, "aria-label": title }));
	document.querySelector("nav").append(sectionLink(id, title));
}

sections.forEach(addToPage);
startPanel();
