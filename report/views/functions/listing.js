// A function's warm code, as source lines or as instructions.

const LEAST_WARM = 0.5; // percent of the function
const NEIGHBOURS = 3;

function listingRow(tag, sums, hottest, place, ...text) {
	const values = metricsOf(sums);
	const row = element(
		tag,
		BRIEF_COLUMNS.map(column =>
			element("td.number", values[column.metric] > 0 && column.text({ values })),
		),
		element("td.place", place),
		element("td.text", text),
	);

	row.style.setProperty("--heat", `${percentOf(values[selection.metric], hottest)}%`);
	return row;
}

const costOfItem = ({ sums }) => metricOf(sums, selection.metric);
const costliest = items =>
	items.reduce((best, item) => (costOfItem(item) > costOfItem(best) ? item : best), items[0]);
const listingAside = (tag, ...text) => listingRow(tag, NO_SUMS, 0, "", text);

// The others are there only for the sake of their instructions.
function linesNearWarmth(lines, target) {
	const whole = sum(lines.map(costOfItem));
	const warm = lines.filter(
		line => line === target || percentOf(costOfItem(line), whole) >= LEAST_WARM,
	);

	return lines.filter(({ file, line }) =>
		warm.some(each => each.file === file && Math.abs(each.line - line) <= NEIGHBOURS),
	);
}

// The file that costs most comes first. Choosing a line's number shows its instructions.
function sourceRows({ files, lines }, target, showLine) {
	const hottest = costOfItem(costliest(lines));
	const shown = linesNearWarmth(lines, target);
	const byFile = files
		.map((name, file) => ({
			name,
			own: shown.filter(line => line.file === file).sort((a, b) => a.line - b.line),
		}))
		.filter(({ own }) => own.length);
	const costOfFile = ({ own }) => sum(own.map(costOfItem));

	return byFile
		.sort((a, b) => costOfFile(b) - costOfFile(a))
		.flatMap(({ name, own }) => [
			listingAside("tr.file", name),
			own.map((line, place) => [
				place > 0 &&
					line.line > own[place - 1].line + NEIGHBOURS &&
					listingAside("tr.gap", "⋯"),
				listingRow(
					line === target ? "tr.target" : "tr",
					line.sums,
					hottest,
					Object.assign(
						button("button", line.line, () => showLine(line)),
						{ tabIndex: -1 },
					),
					line.source,
				),
			]),
		]);
}

function instructionRows({ files, lines, instructions }, target) {
	const hottest = costOfItem(costliest(instructions));
	const wanted =
		costliest(instructions.filter(({ line }) => target && lines[line] === target)) ??
		costliest(instructions.filter(({ folded }) => !folded));

	return instructions.map((instruction, place) => {
		const { address, text, member, folded, sums } = instruction;
		const line = lines[instruction.line];

		if (folded)
			return listingRow("tr.gap", sums, 0, "", `⋯ ${counted(folded, "cold instruction")}`);
		return [
			line &&
				instruction.line !== instructions[place - 1]?.line &&
				listingAside(
					"tr.source",
					`${baseName(files[line.file])}:${line.line}  `,
					line.source?.trim(),
				),
			listingRow(
				instruction === wanted ? "tr.target" : "tr",
				sums,
				hottest,
				address.slice(2),
				text,
				member && ["  ", memberLink(member)],
			),
		];
	});
}

// Opens at the given line, or else at the hottest.
function codeListing(code, file, number) {
	const box = withAttributes(element("div.listing"), {
		tabindex: 0,
		role: "region",
		"aria-label": "Code",
	});
	const hasSource = code.lines.some(line => "source" in line);
	const asked = code.lines.find(line => code.files[line.file] === file && line.line === number);
	const forms = switcher("Code", ["Source", "Instructions"], hasSource ? 0 : 1, draw);
	let target = asked ?? costliest(code.lines);

	function draw(form) {
		const rows = form
			? instructionRows(code, target)
			: sourceRows(code, target, line => {
					target = line;
					forms.choose(1);
					box.focus();
				});

		fill(
			box,
			element(
				"table",
				element(
					"thead",
					element(
						"tr",
						BRIEF_COLUMNS.map(({ title }) => element("th.number", title)),
						element("th.place", form ? "Address" : "Line"),
						element("th"),
					),
				),
				element("tbody", rows),
			),
		);
		box.whenShown();
	}

	box.whenShown = () =>
		box.querySelector(".target") && centreIn(box, box.querySelector(".target"));
	draw(hasSource ? 0 : 1);
	return [
		code.lines.length > 0 && element("div.controls", forms),
		box,
		file && !asked && note(`${baseName(file)}:${number} is too cold to be on the page.`),
		code.lines.length > 0 &&
			!hasSource &&
			note(
				"The page has no source text for this function. prep --source-map says where to find moved files.",
			),
		code.unattributed &&
			note(
				`No one instruction can be blamed for ${briefText(metricsOf(code.unattributed))}.`,
			),
	];
}
