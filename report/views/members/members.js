// Each hot struct drawn as cache lines. Positions are in bytes, with fractions for bitfields.

const LINE_SIZE = 64;
const MOST_LINES = 24;
const STRUCTS_AT_A_TIME = 10;

const startOf = member => member.offset + (member.bit_size ? member.bit_offset / 8 : 0);
const endOf = member => startOf(member) + (member.bit_size ? member.bit_size / 8 : member.size);
const lineOf = position => Math.floor(position / LINE_SIZE);
const pathOf = (prefix, member) => [prefix, member.name].filter(Boolean).join(".");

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
		const path = pathOf(prefix, member);
		const share = shareOf(member);

		if (member.members.length && !isArray(member) && !haveOverlap(member.members))
			return blocksOf(member, path, shareOf);
		if (!member.size && !share)
			return [];
		const start = startOf(member);
		const end = member.size ? endOf(member) : (lineOf(start) + 1) * LINE_SIZE;

		return [{ member, path: path || member.type, share, start, end }];
	});
}

// The lines where members begin or end, or in a large struct the hottest of them.
function linesToDraw(blocks, lineCount) {
	const heat = new Map();

	if (lineCount <= 4)
		return [...Array(lineCount).keys()];
	for (const { start, end, share } of blocks)
		for (const line of [lineOf(start), Math.ceil(end / LINE_SIZE) - 1])
			heat.set(line, Math.max(heat.get(line) ?? 0, share));
	return [...heat.keys()].sort((a, b) => heat.get(b) - heat.get(a) || a - b)
		.slice(0, MOST_LINES).sort((a, b) => a - b);
}

function memberBox({ member, path, share, start, end }, lineStart) {
	const from = Math.max(start, lineStart), to = Math.min(end, lineStart + LINE_SIZE);
	const figure = share >= 0.5 && `${share.toFixed(0)}% `;
	const box = element(share ? "div.member.costly" : "div.member",
		start < lineStart ? `… ${path}` : [figure, path]);

	box.title = `${path}: ${member.type}, ${counted(member.size, "byte")} at ${member.offset}, ${percentText(share)}`;
	box.style.left = `${percentOf(from - lineStart, LINE_SIZE)}%`;
	box.style.width = `${percentOf(to - from, LINE_SIZE)}%`;
	box.style.setProperty("--heat", `${Math.min(100, 10 * Math.sqrt(share))}%`);
	return box;
}

function cacheLine(blocks, line, size) {
	const start = line * LINE_SIZE;
	const inside = blocks.filter(block => block.start < start + LINE_SIZE && block.end > start);
	const bytes = element("div.bytes",
		inside.sort((a, b) => a.share - b.share).map(block => memberBox(block, start)));

	bytes.style.backgroundSize = `${percentOf(Math.min(Math.max(size - start, 0), LINE_SIZE), LINE_SIZE)}% 100%`;
	return element("div.line", element("span.note", start), bytes);
}

// Names the hot members whose boxes are too narrow for it: a byte has room for about two letters.
function narrowMembersNote(blocks) {
	const labels = blocks.filter(block => block.share >= 5 && block.path.length + 4 > 2 * (block.end - block.start))
		.map(({ share, path, member }) => `${share.toFixed(0)}% ${path} (at ${member.offset})`);

	return labels.length > 0 && element("div.line", element("span.note"), labels.join(" · "));
}

function structMap(type, shareOf) {
	const blocks = blocksOf(type, "", shareOf);
	const lineCount = Math.ceil(blocks.reduce((end, block) => Math.max(end, block.end), type.size) / LINE_SIZE);
	const ticks = Array.from({ length: LINE_SIZE / 8 }, (_, i) => element("span", `+${8 * i}`));
	const map = element("div.map", element("div.line.ruler", element("span.note"), ticks));
	let next = 0;

	for (const line of [...linesToDraw(blocks, lineCount), lineCount]) {
		if (line > next)
			map.append(element("div.line.skipped", element("span.note", "⋮"),
				counted(line - next, "more line")));
		if (line < lineCount)
			map.append(cacheLine(blocks, line, type.size));
		next = line + 1;
	}
	return [map, narrowMembersNote(blocks)];
}

function byteSize(bytes) {
	const power = Math.min(Math.floor(Math.log2(bytes) / 10), 3);

	return `${Number((bytes / 1024 ** power).toPrecision(3))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

const reachColumn = { title: "Reach", cell: member => element("td.number", member.reach && byteSize(member.reach)) };

function sampledMemberRows(parent, prefix, columns) {
	return parent.members.filter(member => sum(member.samples)).flatMap(member => [
		[columns.map(column => column.cell(member)),
			element("td.number", member.offset), element("td.number", member.size),
			element("td", pathOf(prefix, member)), element("td", member.type)],
		...sampledMemberRows(member, pathOf(prefix, member), columns),
	]);
}

function structCard(type, events, periodOf) {
	const hasTime = "time_percent" in type;
	const shares = [
		hasTime && `misses are ${percentText(type.miss_percent)} of the run, and all accesses ${percentText(type.time_percent)}`,
		type.reach && `reach ${byteSize(type.reach)}`,
		...events.map(({ name }, event) => `${percentText(type.percent[event])} of ${name}`),
	].filter(Boolean);
	const columns = [...figureColumns(events), ...hasTime ? [reachColumn] : []];
	const headings = [[...columns.map(column => column.title), "Offset", "Size"].map(title => element("th.number", title)),
		element("th", "Member"), element("th", "Type")];

	return element("article",
		element("h3", type.name, element("span.note", [type.dso, counted(type.size, "byte"), ...shares].join(" · "))),
		structMap(type, member => percentOf(periodOf(member), periodOf(type))),
		element("details", element("summary", `Members with ${NOUN}s`),
			plainTable(headings, sampledMemberRows(type, "", columns))));
}

function untypedNote({ events, untyped }) {
	const all = sum(events.map(event => event.samples));
	const reasons = untyped.filter(({ samples }) => sum(samples)).map(({ reason, samples }) => `${percentText(percentOf(sum(samples), all))} ${reason}`);

	return reasons.length > 0 && element("p.note.untyped", `${COUNTED ? "Counts" : "Samples"} without a type: ${reasons.join(", ")}.`);
}

function structsSection({ types }) {
	const structs = types.types.filter(type => type.members.length);
	const view = element("div");
	const weights = [
		COUNTED ? [DATA.deepest.join("+"), costs => sum(types.events.map(({ name }, event) =>
			DATA.deepest.includes(name) ? costs.period[event] : 0))] : ["all", costs => sum(costs.period)],
		...types.events.map(({ name }, event) => [name, costs => costs.period[event]]),
		..."miss_percent" in types ? ["time", "miss"].map(name => [name, costs => costs[`${name}_percent`]]) : [],
	];
	// By misses, unless no struct has 1% of the run in them.
	const first = structs.some(type => type.miss_percent >= 1) ? weights.length - 1 : 0;
	let limit = STRUCTS_AT_A_TIME, periodOf = weights[first][1];

	function draw() {
		const hot = structs.filter(periodOf).sort((a, b) => periodOf(b) - periodOf(a));

		view.replaceChildren(...hot.slice(0, limit).map(type => structCard(type, types.events, periodOf)));
		if (hot.length > limit)
			view.append(button("button", counted(hot.length - limit, "more struct"), () => {
				limit *= 4;
				draw();
			}));
	}

	function choose(choice) {
		periodOf = weights[choice][1];
		draw();
	}

	if (!structs.length)
		return [element("p.note", `No struct has ${NOUN}s.`), untypedNote(types)];
	draw();
	return [
		element("p.note", "Each row is a 64-byte cache line, if the struct starts on one. ",
			"The redder a member, the greater its share of the struct's cost. Hatched bytes are unused."),
		weights.length > 2 && element("div.controls", eventChooser(weights.map(([name]) => name), first, choose)),
		view, untypedNote(types),
	];
}

addSection("structs", "Structs", structsSection);
