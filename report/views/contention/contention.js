// The cache lines that threads take from each other.

function contendedLine(line) {
	const several = line.processes.length > 1;
	const pidOf = tid => line.processes.find(process => process.tids.includes(tid)).pid;
	const threads = tids => tids.map(tid => several && pidOf(tid) !== tid ? `${pidOf(tid)}/${tid}` : tid).join(" ");
	const owners = several ? line.processes.map(({ pid, name }) => `${pid} ${name}`).join(", ") : `pid ${line.pid}`;
	const facts = [`line ${line.address}`, owners, counted(line.threads, "thread"),
		percentText(line.percent), counted(line.samples, "sample"), line.hitm && `${line.hitm} HITM`,
		"time_percent" in line && `time ${percentText(line.time_percent)}, miss ${percentText(line.miss_percent)}`];
	const headings = [["Share", "Offset", "Size"].map(title => element("th.number", title)),
		["Member", "Writers", "Readers", "Source"].map(title => element("th", title))];
	const rows = line.members.map(member => [
		shareCell(member.percent, member.samples), element("td.number", member.offset),
		element("td.number", member.size), element("td", member.member),
		element("td", threads(member.writers)), element("td", threads(member.readers)),
		element("td", member.sources.map(source => element("div", source))),
	]);

	return element("article",
		element("h3", line.sharing === "false" ? "False sharing" : "True sharing", line.object && ` in ${line.object}`,
			element("span.note", facts.filter(Boolean).join(" · "))),
		plainTable(headings, rows));
}

function contentionSection({ contention: { contention } }) {
	if (!contention?.lines)
		return null;
	const share = percentText(percentOf(contention.with_address, contention.samples));

	return [
		element("p.note", contention.with_address > 0 && !contention.lines.length &&
			"No contended cache line was found. ",
			`${share} of ${counted(contention.samples, "sample")} had a data address.`),
		contention.lines.map(contendedLine),
	];
}

addSection("contention", "Contention", contentionSection);
