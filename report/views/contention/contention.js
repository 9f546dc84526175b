// The cache lines that threads take from each other.

const MOST_THREADS_NAMED = 8;

// A source is a function, perhaps followed by its file and line.
function sourceLink(source) {
	const [, name, file, line] = source.match(/^(.*) (\S+):(\d+)$/) ?? [];
	const known = functionsByName
		.get(name)
		?.flatMap(({ code }) => code?.files ?? [])
		.find(path => baseName(path) === baseName(file));

	return name
		? [lineLink(name, known ?? file, line), " in ", functionLink(name)]
		: functionLink(source);
}

function contendedMember(line, member) {
	const pidOf = tid => line.processes.find(process => process.tids.includes(tid)).pid;
	const thread = tid =>
		line.processes.length > 1 && pidOf(tid) !== tid ? `${pidOf(tid)}/${tid}` : tid;
	const threads = (role, tids) =>
		tids.length > 0 &&
		`${role} by ${tids.slice(0, MOST_THREADS_NAMED).map(thread).join(", ")}` +
			(tids.length > MOST_THREADS_NAMED
				? ` and ${tids.length - MOST_THREADS_NAMED} more`
				: "");

	return {
		...member,
		name: member.member,
		label: () => [
			element("b", memberLink(member.member)),
			element(
				"span.aside",
				joined(
					[threads("written", member.writers), threads("read", member.readers)],
					" · ",
				),
			),
			member.sources.map(source => element("div", sourceLink(source))),
		],
	};
}

function contendedLine(line) {
	const owners = line.processes
		.slice(0, MOST_THREADS_NAMED)
		.map(({ pid, name }) => `${pid}:${name}`)
		.join(", ");
	const facts = [
		"time_percent" in line
			? `Time ${percentText(line.time_percent)} · Miss ${percentText(line.miss_percent)}`
			: percentText(line.percent),
		`line ${line.address}`,
		`${counted(line.threads, "thread")} of ${owners}`,
		line.hitm && `${line.hitm} HITM`,
	];
	const table = new RowTable({
		title: "Member",
		rows: line.members.map(member => contendedMember(line, member)),
		columns: [
			{
				title: "Offset",
				text: row => `${row.offset}`,
				rank: row => -row.offset,
				tone: () => "some",
			},
			{ title: "Size", text: row => `${row.size}`, rank: row => row.size },
			{ title: "Percent", text: row => percentText(row.percent), rank: row => row.percent },
		],
		barOf: row => row.percent,
	});

	return element(
		"article",
		element(
			"h3",
			line.sharing === "false" ? "False sharing" : "True sharing",
			line.object && ` in ${line.object}`,
			element("small", facts.filter(Boolean).join(" · ")),
		),
		table.view,
	);
}

function contentionSection({ contention: { lines, samples, with_address }, line_count }) {
	if (!with_address)
		return note(`Contention was not measured, as no ${NOUN} has a data address.`);
	return [
		note(
			!lines.length && "No contended cache line was found. ",
			`${fixed(percentOf(with_address, samples), 1)}% of ${counted(samples, "sample")} have a data address.`,
		),
		lines.map(contendedLine),
		line_count > lines.length &&
			note(
				`${counted(line_count - lines.length, "colder line")} are left out; prep --contention has them all.`,
			),
	];
}

addSection("contention", "Contention", DATA.contention, contentionSection);
