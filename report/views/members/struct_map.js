// A struct drawn as cache lines. Positions are in bytes, with fractions for bitfields.

const LINE_SIZE = 64;
const MOST_LINES = 24;

const startOf = member => member.offset + (member.bit_size ? member.bit_offset / 8 : 0);
const endOf = member => startOf(member) + (member.bit_size ? member.bit_size / 8 : member.size);
const lineOf = position => Math.floor(position / LINE_SIZE);
// As in prep's labels, base classes and anonymous members are no part of a path.
const pathOf = (prefix, member) => [prefix, !member.base && member.name].filter(Boolean).join(".");

// An anonymous member goes by those of its own that have samples, the hottest first.
function nameOfMember(member, costOf) {
	if (member.name || !member.members.length) return member.name || member.type;
	const hot = member.members.filter(costOf).sort((a, b) => costOf(b) - costOf(a));

	return `{${(hot.length ? hot : member.members).map(inner => nameOfMember(inner, costOf)).join(haveOverlap(member.members) ? "|" : "+")}}`;
}

function haveOverlap(members) {
	const placed = members.filter(member => member.size && !member.base);

	return placed.some((member, i) => i && startOf(member) < endOf(placed[i - 1]));
}

// An array has the members of its first element only, and a typedef may hide its brackets.
function isArray({ members, offset, size, padding }) {
	const end = members.reduce((last, member) => Math.max(last, Math.ceil(endOf(member))), offset);

	return !size || 2 * (end - offset + padding) <= size;
}

// The innermost members that can be drawn side by side: an array or a union stays whole.
function blocksOf(parent, prefix, shareOf) {
	return parent.members.flatMap(member => {
		const share = shareOf(member);

		if (member.members.length && !isArray(member) && !haveOverlap(member.members))
			return blocksOf(member, pathOf(prefix, member), shareOf);
		if (!member.size && !share) return [];
		const start = startOf(member);
		const end = member.size ? endOf(member) : (lineOf(start) + 1) * LINE_SIZE;

		return [
			{
				member,
				path: pathOf(prefix, { name: nameOfMember(member, shareOf) }),
				share,
				start,
				end,
			},
		];
	});
}

// The lines where members begin or end, or in a large struct the hottest of them.
function linesToDraw(blocks, lineCount, most) {
	const heat = new Map();

	if (lineCount <= 4) return [...Array(lineCount).keys()];
	for (const { start, end, share } of blocks)
		for (const line of [lineOf(start), Math.ceil(end / LINE_SIZE) - 1])
			heat.set(line, Math.max(heat.get(line) ?? 0, share));
	return [...heat.keys()]
		.sort((a, b) => heat.get(b) - heat.get(a) || a - b)
		.slice(0, most)
		.sort((a, b) => a - b);
}

function memberBox(type, { member, path, share, start, end }, lineStart, width) {
	const from = Math.max(start, lineStart);
	const to = Math.min(end, lineStart + LINE_SIZE);
	const label = start < lineStart ? `… ${path}` : [share >= 0.5 && `${fixed(share, 0)}% `, path];
	// The table below has the same links, for the keyboard.
	const box = share
		? withAttributes(memberLink(`${type.name}.${path}`, label), { tabindex: -1 })
		: element("span", label);

	box.className = share ? "member costly" : "member";
	box.title = `${path}: ${member.type}, ${counted(member.size, "byte")} at ${member.offset}, ${percentText(share)}`;
	box.style.left = `${percentOf(from - lineStart, width)}%`;
	box.style.width = `${percentOf(to - from, width)}%`;
	box.style.setProperty("--heat", `${Math.min(100, 10 * Math.sqrt(share))}%`);
	return box;
}

function cacheLine(type, blocks, line, width) {
	const start = line * LINE_SIZE;
	const inside = blocks.filter(block => block.start < start + LINE_SIZE && block.end > start);
	const bytes = element(
		"div.bytes",
		inside.sort((a, b) => a.share - b.share).map(block => memberBox(type, block, start, width)),
	);
	// Without all of its members, which bytes are unused is not known.
	const hatched = type.is_partial ? 0 : Math.min(Math.max(type.size - start, 0), LINE_SIZE);

	bytes.style.backgroundSize = `${percentOf(hatched, width)}% 100%`;
	return element("div.line", element("span.offset", start), bytes);
}

function structMap(type, shareOf, mostLines = MOST_LINES) {
	const blocks = blocksOf(type, "", shareOf);
	const size = blocks.reduce((end, block) => Math.max(end, block.end), type.size);
	const lineCount = Math.ceil(size / LINE_SIZE);
	// A small struct gets only that part of a line, to leave room for its names.
	const width = [8, 16, 32].find(bytes => size <= bytes) ?? LINE_SIZE;
	const ticks = Array.from({ length: 8 }, (_, i) => element("span", `+${(i * width) / 8}`));
	const map = element("div.map", element("div.line.scale", element("span.offset"), ticks));
	let next = 0;

	for (const line of [...linesToDraw(blocks, lineCount, mostLines), lineCount]) {
		if (line > next)
			map.append(
				element(
					"div.line.skipped",
					element("span.offset", "⋮"),
					counted(line - next, "more line"),
				),
			);
		if (line < lineCount) map.append(cacheLine(type, blocks, line, width));
		next = line + 1;
	}
	return map;
}
