// The timeline, on which the reader chooses a range of slices.

const SLICE = DATA.timeline.tick * DATA.timeline.ticks_a_slice;
const secondsAt = slice => Number(((slice * SLICE) / 1e9).toPrecision(12));
const rangeText = () => `${secondsAt(selection.range[0])} s to ${secondsAt(selection.range[1])} s`;

// Both ends of --time count, so it stops a nanosecond short.
function timeOption() {
	const start = BigInt(DATA.timeline.parts[0].start);
	const moments = selection.range.map(
		(slice, isEnd) => start + BigInt(slice) * BigInt(SLICE) - BigInt(isEnd),
	);

	return `--time ${moments.map(time => `${time / 10n ** 9n}.${String(time % 10n ** 9n).padStart(9, "0")}`)}`;
}

function chooseRange(first, end) {
	const { slices } = DATA.timeline;
	const range = [
		Math.max(0, Math.min(first, slices - 1)),
		Math.min(slices, Math.max(end, first + 1, 1)),
	];

	selection.change({ range: range[1] - range[0] < slices ? range : null });
}

function placedAt(made, first, end) {
	made.style.left = `${percentOf(first, DATA.timeline.slices)}%`;
	if (end !== undefined) made.style.width = `${percentOf(end - first, DATA.timeline.slices)}%`;
	return made;
}

function timeRuler() {
	const length = DATA.timeline.slices * SLICE;
	const magnitude = 10 ** Math.floor(Math.log10(length / 6));
	const step = magnitude * [1, 2, 5, 10].find(factor => length / (factor * magnitude) <= 6);

	return element(
		"div.ruler",
		Array.from({ length: Math.ceil((0.9 * length) / step) }, (_, place) =>
			placedAt(element("span", place ? duration(place * step) : "0"), (place * step) / SLICE),
		),
	);
}

// Lies over the lanes, and takes the pointer.
function rangePicker() {
	const { slices, parts } = DATA.timeline;
	const shades = [element("div.shade"), element("div.shade")];
	const picker = element(
		"div.picker",
		shades,
		parts.slice(1).map(part => placedAt(element("div.seam"), part.first_slice)),
	);
	const sliceAt = ({ clientX }) =>
		Math.floor((slices * (clientX - picker.getBoundingClientRect().left)) / picker.clientWidth);
	let down = null;
	const dragged = event => [
		Math.min(sliceAt(down), sliceAt(event)),
		Math.max(sliceAt(down), sliceAt(event)) + 1,
	];

	function shade(range = selection.range ?? [0, slices]) {
		placedAt(shades[0], 0, Math.max(range[0], 0));
		placedAt(shades[1], Math.min(range[1], slices), slices);
	}

	picker.onpointerdown = event => {
		down = event;
		picker.setPointerCapture(event.pointerId);
	};
	picker.onpointermove = event => down && shade(dragged(event));
	// A click takes the range away again.
	picker.onpointerup = event =>
		down &&
		chooseRange(...(Math.abs(event.clientX - down.clientX) < 4 ? [0, slices] : dragged(event)));
	picker.onlostpointercapture = () => {
		down = null;
		shade();
	};
	selection.listeners.push(() => shade());
	return picker;
}

// For the keyboard, and for exact ends.
function rangeFields() {
	const { slices } = DATA.timeline;
	const fields = ["From", "To"].map(name =>
		withAttributes(element("input"), {
			type: "number",
			min: 0,
			max: secondsAt(slices),
			step: secondsAt(1),
			"aria-label": `${name}, in seconds`,
		}),
	);
	const show = () =>
		fields.forEach(
			(field, end) => (field.value = secondsAt((selection.range ?? [0, slices])[end])),
		);

	for (const field of fields)
		field.onchange = () =>
			chooseRange(
				...fields.map(({ value }, end) =>
					value === "" ? end * slices : Math.round((value * 1e9) / SLICE),
				),
			);
	selection.listeners.push(show);
	show();
	return element("span.fields", "From", fields[0], "to", fields[1], "s");
}

// Stays in sight, since it narrows sections that are far from the timeline.
function addRangeChip() {
	const chip = withAttributes(
		button("button.chip", "", () => selection.change({ range: null })),
		{ hidden: "", title: "Show the whole recording" },
	);

	selection.listeners.push(() =>
		Object.assign(chip, {
			hidden: !selection.range,
			textContent: selection.range && `${rangeText()} ×`,
		}),
	);
	document.querySelector("header").append(chip);
}

function timelineSection({ threads, cpus, parts }) {
	const groups = [
		["Threads", threads],
		["CPUs", cpus],
	].filter(([, group]) => group.lanes);
	const [lanes, key, help] = [element("div"), element("div"), element("p.note")];
	let shown = 0;

	function draw() {
		const { layers, isDuration } = laneLayers();
		const own = layers.filter(layer => !layer.isWait || groups[shown][1] === threads);

		fill(lanes, own.length > 0 && drawLanes(groups[shown][1], { layers: own, isDuration }));
		fill(key, legend(own.map(({ colour, name }) => [colour, name])));
		fill(
			help,
			selection.range
				? "The table and the flame graph show this range. "
				: "Drag over the lanes to narrow the table and the flame graph. ",
			selection.range &&
				parts.length === 1 && [
					"In a terminal, that is ",
					element("code", timeOption()),
					".",
				],
			parts.length > 1 && `The ${parts.length} recordings lie end to end.`,
		);
	}

	if (!groups.length) return null;
	addRangeChip();
	selection.listeners.push(draw);
	draw();
	return [
		element(
			"div.controls",
			groups.length > 1 &&
				switcher(
					"Lanes",
					groups.map(([name]) => name),
					shown,
					choice => {
						shown = choice;
						draw();
					},
				),
			rangeFields(),
			key,
		),
		element("div.lanes", timeRuler(), lanes, rangePicker()),
		help,
	];
}

addSection(
	"timeline",
	"Timeline",
	DATA.timeline,
	timeline => timeline.slices && timelineSection(timeline),
);
