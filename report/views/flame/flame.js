// The flame graph's section: which graph it shows, what the colours mean, and what is said of a frame.

function nameHue(name) {
	let hash = 0;

	for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
	return 8 + (hash % 42);
}

// Null unless both sides have the metric.
function frameChange({ values: [base, now] }) {
	const { metric } = selection;
	const column =
		base && DATA.comparison.columns.find(({ name }) => name === DATA.metrics[metric].name);

	if (!base || !(column || (COUNTED && DATA.flame.base_totals[metric]))) return null;
	return costChange(base[metric], now[metric], column?.a_sample ?? [0, 0]);
}

class FlameSection {
	constructor() {
		Object.assign(this, {
			kind: 0,
			side: NEW_SIDE,
			matcher: null,
			trees: DATA.flame.graphs.map(flameFrames),
		});
		[this.status, this.matched, this.notes] = [
			element("p.status"),
			element("span.matched"),
			element("div"),
		];
		this.graph = new FlameGraph(this);
		this.sides =
			COMPARED &&
			switcher("Widths", ["Base", "New"], this.side, side => this.update({ side }));
		selection.listeners.push(() => this.update());
		addEventListener(
			"keydown",
			({ key, target }) =>
				key === "Escape" &&
				!panel.open &&
				!target.closest("input, select") &&
				this.graph.zoomOut(),
		);
		this.update();
	}

	get frames() {
		return this.trees[this.kind];
	}

	get shownSide() {
		return selection.range ? NEW_SIDE : this.side;
	}

	sizeOf(frame) {
		return frame.values[this.shownSide][selection.metric];
	}

	// Of all samples, as in the table, though the filters may hide most of them.
	shareOf(size) {
		const { metric } = selection;

		return percentText(
			this.shownSide === NEW_SIDE
				? metricShare(size, metric, this.totals)
				: percentOf(size, DATA.flame.base_totals[DATA.metrics[metric].whole]),
		);
	}

	shareText(frame) {
		return this.shareOf(this.sizeOf(frame));
	}

	paint(box, frame) {
		const change = frameChange(frame);
		const [base, now] = frame.values;

		if (change) {
			const greater = Math.max(
				now[selection.metric] / DATA.comparison.runs,
				base[selection.metric] / DATA.comparison.base_runs,
			);

			box.classList.add({ bad: "grew", good: "fell", same: "steady" }[change.tone]);
			box.style.setProperty(
				"--heat",
				`${25 + 0.75 * percentOf(Math.abs(change.amount), greater)}%`,
			);
		} else if (selection.metric === TIME) {
			const missing = percentOf(now[MISS], now[TIME]);

			box.classList.add(missing < 50 ? "mild" : "heated");
			box.style.setProperty("--heat", `${Math.abs(2 * missing - 100)}%`);
		} else {
			box.style.setProperty("--hue", nameHue(frame.name));
		}
	}

	tell(frame) {
		const change = frameChange(frame);
		const values = frame.values[this.shownSide];
		const isCommand = this.kind
			? !frame.children.length && !isKnownFunction(frame.name)
			: frame.depth === 1;

		fill(
			this.status,
			element("code", frame.parent && !isCommand ? functionLink(frame.name) : frame.name),
			" ",
			element("b", this.shareText(frame)),
			` of ${DATA.metrics[selection.metric].name}`,
			selection.metric === TIME && `, with ${this.shareOf(values[MISS])} in misses`,
			change &&
				element(
					`span.${change.tone}`,
					change.text ? `; its cost is ${change.text}` : "; it is new",
				),
		);
	}

	legend() {
		if (frameChange(this.frames[0]))
			return legend([
				["grew", "cost grew"],
				["fell", "cost fell"],
				["steady", "within sampling error"],
			]);
		return (
			selection.metric === TIME &&
			legend([
				["cool", "no known misses"],
				["warm", "half of its time"],
				["missing", "all of its time"],
			])
		);
	}

	update(changes) {
		Object.assign(this, changes, { totals: selectedTotals() });
		weighFrames(this.frames, this.kind);
		const matched = markMatches(this.frames, this.matcher, frame => this.sizeOf(frame));

		if (this.sides) this.sides.hidden = Boolean(selection.range);
		fill(this.matched, this.matcher && `${this.shareOf(matched)} matches`);
		fill(
			this.notes,
			this.legend(),
			rangeNote(DATA.timeline.graphs?.[this.kind], "Frames"),
			cutoffNote(DATA.flame.graphs[this.kind], "Frames"),
		);
		this.graph.show(this.frames[0]);
	}

	search(matcher) {
		this.update({ matcher });
		const [largest] = this.frames
			.filter(frame => frame.matches && this.sizeOf(frame))
			.sort((a, b) => this.sizeOf(b) - this.sizeOf(a));

		if (largest) this.graph.reveal(largest);
	}

	controls() {
		return element(
			"div.controls",
			searchBox("Search frames", matcher => this.search(matcher)),
			switcher("Direction", ["Callers first", "Inverted"], this.kind, kind =>
				this.update({ kind }),
			),
			this.sides,
			chooser(
				"Weigh by",
				DATA.metrics.map(({ name }) => name),
				selection.metric,
				metric => selection.change({ metric }),
			),
			button("button", "Reset zoom", () => this.graph.zoom(this.frames[0])),
			this.matched,
		);
	}
}

function flameSection({ has_stacks, cut_stacks }) {
	const section = new FlameSection();

	return [
		section.controls(),
		section.status,
		section.graph.view,
		section.notes,
		note(
			"Click a frame to zoom in, and press Esc to zoom out.",
			cut_stacks > 0 &&
				` [cut] stands for the missing callers of ${counted(cut_stacks, "stack")}.`,
			!has_stacks &&
				!COUNTED &&
				" The recording has no call stacks; record with prec -g to see callers.",
		),
	];
}

addSection(
	"flame",
	"Flame graph",
	DATA.flame,
	flame => flame.texts.length > 0 && flameSection(flame),
);
