// The panel that shows one function or one type. The address says which, so that Back works and links can be passed on.

const panel = document.querySelector("dialog");
const panelKinds = new Map();

// `build` takes the link's terms, and gives the panel's content.
function addPanel(kind, build) {
	panelKinds.set(kind, build);
}

// The first term names the kind of panel.
function panelLink(terms, ...content) {
	const known = Object.entries(terms).filter(([, value]) => value);

	return withAttributes(element("a", content), { href: `#${new URLSearchParams(known)}` });
}

function followAddress() {
	const terms = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
	const [kind] = Object.keys(terms);

	if (!panelKinds.has(kind) || !terms[kind]) {
		panel.close();
		return;
	}
	const heading = withAttributes(element("h2", terms[kind]), { id: "panel-title", tabindex: -1 });
	const body = element("div.body", panelKinds.get(kind)(terms));

	fill(
		panel,
		element(
			"div.top",
			heading,
			button("button", "Back", () => history.back()),
			button("button", "Close", () => panel.close()),
		),
		body,
	);
	if (!panel.open) panel.showModal();
	heading.focus();
	for (const part of body.querySelectorAll("*")) part.whenShown?.();
	body.querySelector(".target")?.scrollIntoView({ block: "nearest" });
}

function startPanel() {
	panel.setAttribute("aria-labelledby", "panel-title");
	panel.addEventListener("click", ({ target }) => target === panel && panel.close());
	panel.onclose = () => {
		// Nothing has that id, so the page stays where it is.
		if (!panel.open && location.hash.includes("=")) location.hash = "-";
	};
	addEventListener("hashchange", followAddress);
	followAddress();
}
