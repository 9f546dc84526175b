// Draws what each thread or CPU did over time, as areas on top of each other.

function svgElement(name, attributes, children = []) {
	return fill(
		withAttributes(document.createElementNS("http://www.w3.org/2000/svg", name), attributes),
		children,
	);
}

// From the bottom up. Misses are a part of the time, and waits come on top of it.
function laneLayers() {
	const { metrics } = DATA;
	const isBusy = metric => !metrics[metric].is_wait && metric !== MISS;
	const main = [selection.metric, TIME, ...metrics.keys()].find(
		metric => metric !== undefined && isBusy(metric),
	);
	const waits = [...metrics.keys()].filter(metric => metrics[metric].is_wait);
	const isDuration = main === undefined || metrics[main].is_duration;
	const layers = [
		main === TIME &&
			HAS_TIME && { colour: "missing", name: "cache misses", of: values => values[MISS] },
		main !== undefined && {
			colour: "running",
			name: main === TIME ? "other CPU time" : metrics[main].name,
			of: values => values[main] - (main === TIME ? values[MISS] : 0),
		},
		...waits.map(
			metric =>
				isDuration && {
					colour: metrics[metric].name === "preempted" ? "preempted" : "blocked",
					name: metrics[metric].name,
					of: values => values[metric],
					isWait: true,
				},
		),
	];

	return { layers: layers.filter(Boolean), isDuration };
}

// For each lane and layer, the height in each tick of that layer and those below it.
function laneHeights({ lanes, values }, layers) {
	const heights = lanes.map(() => layers.map(() => new Float64Array(values.slices)));

	seriesOf(values).each((lane, tick, metrics) => {
		let height = 0;

		layers.forEach((layer, place) => {
			height += layer.of(metrics);
			if (heights[lane]) heights[lane][place][tick] = height;
		});
	});
	return heights;
}

function areaPath(heights, full, colour) {
	const steps = Array.from(
		heights,
		(height, tick) => `V${(1 - Math.min(height / full, 1)).toFixed(3)}H${tick + 1}`,
	);

	return svgElement("path", { class: colour, d: `M0 1${steps.join("")}V1Z` });
}

// Time fills a lane if it ran throughout. Other events are drawn against the busiest moment of any lane.
function drawLanes(group, { layers, isDuration }) {
	const heights = laneHeights(group, layers);
	const peaks = heights.map(lane => Math.max(1, ...lane.at(-1)));

	return group.lanes.map(({ name, count }, lane) => {
		const { tick } = DATA.timeline;
		const full = isDuration
			? Math.max(tick, Math.min(tick * count, peaks[lane]))
			: Math.max(...peaks);
		const areas = layers
			.map(({ colour }, place) => areaPath(heights[lane][place], full, colour))
			.reverse();

		return element(
			"div.lane",
			withAttributes(element("span", name), { title: name }),
			svgElement(
				"svg",
				{
					viewBox: `0 0 ${group.values.slices} 1`,
					preserveAspectRatio: "none",
					"aria-hidden": true,
				},
				areas,
			),
		);
	});
}
