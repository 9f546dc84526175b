// The flame graph, with callers above the functions that they call.

const NARROWEST_FRAME = 0.1; // percent of the graph's width

// Returns the frames, each after its parent; the first stands for the whole recording.
function flameFrames({ texts, names, parents }) {
	const frames = [{ name: "all", depth: 0, children: [] }];

	names.forEach((name, index) => {
		const parent = frames[parents[index] + 1];
		const frame = { name: texts[name], parent, depth: parent.depth + 1, children: [] };

		parent.children.push(frame);
		frames.push(frame);
	});
	for (const frame of frames)
		frame.children.sort((a, b) => a.name < b.name ? -1 : 1);
	return frames;
}

function frameHue(name) {
	let hash = 0;

	for (let i = 0; i < name.length; i++)
		hash = (hash * 31 + name.charCodeAt(i)) % 9973;
	return 8 + hash % 42;
}

class FlameGraph {
	constructor(flame, eventCount, event) {
		Object.assign(this, { periods: flame.periods, eventCount, wanted: "" });
		this.frames = flameFrames(flame);
		this.root = this.frames[0];
		this.view = element("div.frames");
		this.status = element("span.note");
		this.weigh(event);
	}

	weigh(event) {
		this.frames.forEach((frame, index) =>
			frame.period = index ? this.periods[(index - 1) * this.eventCount + event] : 0);
		for (let index = this.frames.length - 1; index; index--)
			this.frames[index].parent.period += this.frames[index].period;
		this.zoomed = this.zoomed?.period ? this.zoomed : this.root;
		this.search(this.wanted);
	}

	search(wanted) {
		let matched = 0;

		this.wanted = wanted;
		for (const frame of this.frames.slice(1)) {
			frame.matches = wanted !== "" && frame.name.toLowerCase().includes(wanted);
			frame.isCounted = frame.matches || frame.parent.isCounted;
			if (frame.matches && !frame.parent.isCounted)
				matched += frame.period;
		}
		this.status.textContent = wanted && `${this.share(matched)} matches`;
		this.draw();
	}

	share(period) {
		return percentText(percentOf(period, this.root.period));
	}

	zoom(frame) {
		this.zoomed = frame;
		this.draw();
		this.view.firstChild.focus({ preventScroll: true });
	}

	addBox(frame, left, width) {
		const box = button("button.frame", frame.name, () => this.zoom(frame));

		box.title = `${frame.name}: ${this.share(frame.period)}`;
		box.classList.toggle("above", frame.depth < this.zoomed.depth);
		box.classList.toggle("match", Boolean(frame.matches));
		box.style.cssText = `left: ${left}%; width: ${width}%; --depth: ${frame.depth}; --hue: ${frameHue(frame.name)}`;
		this.view.append(box);
	}

	draw() {
		const pending = [[this.zoomed, 0]];
		const widthOf = frame => percentOf(frame.period, this.zoomed.period);
		let deepest = 0;

		this.view.replaceChildren();
		while (pending.length) {
			let [frame, left] = pending.pop();

			this.addBox(frame, left, frame === this.zoomed ? 100 : widthOf(frame));
			deepest = Math.max(deepest, frame.depth);
			for (const child of frame.children) {
				if (widthOf(child) >= NARROWEST_FRAME)
					pending.push([child, left]);
				left += widthOf(child);
			}
		}
		for (let frame = this.zoomed.parent; frame; frame = frame.parent)
			this.addBox(frame, 0, 100);
		this.view.style.height = `${(deepest + 1) * 20}px`;
	}
}

function flameSection({ flame, metric }) {
	if (!flame.names.length)
		return null;
	const graph = new FlameGraph(flame, flame.metrics.length, metric);

	return [
		element("p.note", "Click a frame to zoom in, or one above it to zoom out.",
			!flame.has_stacks && " The recording has no call stacks; record with prec -g to see callers.",
			flame.least_percent && ` Frames under ${flame.least_percent}% of the whole are left out, of the search too, ` +
				"and count for their callers; --format folded has them all."),
		element("div.controls", searchBox("Search frames", wanted => graph.search(wanted)),
			eventChooser(flame.metrics, metric, event => graph.weigh(event)),
			button("button.reset", "Reset zoom", () => graph.zoom(graph.root)), graph.status),
		graph.view,
	];
}

addSection("flame", "Flame graph", flameSection);
