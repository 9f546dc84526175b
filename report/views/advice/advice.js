// A better order or a split for each struct that has one, and why the others miss.

// Over plain HTTP there is no clipboard, so the text is selected too.
function copyButton(block) {
	const made = button("button.copy", "Copy", async () => {
		getSelection().selectAllChildren(block);
		try {
			await navigator.clipboard.writeText(block.textContent);
			made.textContent = "Copied";
		} catch {
			made.textContent = "Press Ctrl-C";
		}
	});

	made.onblur = () => (made.textContent = "Copy");
	return made;
}

function proposalArticle({
	type,
	dso,
	percent,
	miss_percent,
	summary,
	reasons,
	checks,
	before,
	after,
	parts,
	declaration,
}) {
	const block = element("pre", declaration);

	return element(
		"article",
		element(
			"h3",
			memberLink(type),
			element(
				"small",
				miss_percent === undefined
					? percentText(percent)
					: `Miss ${percentText(miss_percent)}`,
				` · ${dso}`,
			),
		),
		element(
			"p",
			element("b", summary),
			` Size: ${before.size} → ${(parts ?? [after]).map(part => part.size).join(" + ")} bytes.`,
		),
		element(
			"ul",
			reasons.map(reason => element("li", reason)),
			checks.map(check => element("li.check", check)),
		),
		element("div.declaration", copyButton(block), block),
	);
}

function patternItem({ type, summary, function: sym }) {
	const [text, remedy] = summary.split("\n");

	return element(
		"li.pattern",
		linkedSentence({ text: `${text}.`, type, sym }),
		element("span.note", ` ${remedy[0].toUpperCase()}${remedy.slice(1)}.`),
	);
}

function adviceSection({ advice, splits, patterns }) {
	return [
		[...advice, ...splits].map(proposalArticle),
		patterns.length > 0 && element("ul.patterns", patterns.map(patternItem)),
	];
}

addSection("advice", "Advice", DATA.advice, advice => TYPES.length > 0 && adviceSection(advice));
