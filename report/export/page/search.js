// What the reader types into a search box, and which names it matches.

// Any part of a name matches, in either case. As in prep's filters, * and ? are wildcards. Null for no search.
function nameMatcher(typed) {
	const words = typed
		.trim()
		.replace(/\s*\((inlined|shared)\)$/i, "")
		.replace(/\s+/g, " ");
	// One piece after another, since a single expression with many stars could take for ever.
	const pieces = words
		.split("*")
		.filter(Boolean)
		.map(
			piece =>
				new RegExp(piece.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", "."), "gi"),
		);

	return words === ""
		? null
		: name => {
				let from = 0;

				return pieces.every(piece => {
					piece.lastIndex = from;
					const isFound = piece.test(name);

					from = piece.lastIndex;
					return isFound;
				});
			};
}

function searchBox(label, onSearch) {
	const box = withAttributes(element("input"), {
		type: "search",
		placeholder: label,
		"aria-label": label,
		spellcheck: false,
		autocapitalize: "off",
	});

	box.oninput = () => onSearch(nameMatcher(box.value));
	return box;
}
