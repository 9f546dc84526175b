// The frames of a flame graph, and what each costs.

const [BASE_SIDE, NEW_SIDE] = [0, 1];

// Each comes after its parent. The first is the root.
function flameFrames({ names, parents }) {
	const frames = [{ name: "all", depth: 0, children: [] }];

	names.forEach((name, index) => {
		const parent = frames[parents[index]];
		const frame = {
			name: DATA.flame.texts[name],
			parent,
			depth: parent.depth + 1,
			children: [],
		};

		parent.children.push(frame);
		frames.push(frame);
	});
	return frames;
}

// For each frame, its metrics with those of its children, from its own.
function withChildren(frames, own) {
	const all = new Map(
		frames.map((frame, index) => [frame, own[index] ?? DATA.metrics.map(() => 0)]),
	);

	for (const frame of frames.slice(1).reverse())
		all.get(frame).forEach((value, metric) => (all.get(frame.parent)[metric] += value));
	return all;
}

// Sets each frame's `values`, by side and by metric. A range has no base.
function weighFrames(frames, kind) {
	const ofSide = side => seriesOf(DATA.flame.graphs[kind].values).sums([side, side + 1]);
	const base = COMPARED && !selection.range && withChildren(frames, ofSide(BASE_SIDE));
	const now = withChildren(
		frames,
		selection.range
			? seriesOf(DATA.timeline.graphs[kind]).sums(selection.range)
			: ofSide(NEW_SIDE),
	);

	for (const frame of frames) frame.values = [base && base.get(frame), now.get(frame)];
}

// Marks the frames that match, and returns how much of `sizeOf` is in or below one.
function markMatches(frames, matcher, sizeOf) {
	let matched = 0;

	for (const frame of frames.slice(1)) {
		frame.matches = Boolean(matcher?.(frame.name));
		frame.isCounted = frame.matches || frame.parent.isCounted;
		if (frame.matches && !frame.parent.isCounted) matched += sizeOf(frame);
	}
	return matched;
}
