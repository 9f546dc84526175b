// A better order or a split for each struct that has one, and why the others miss.

function adviceHeading({ type, dso, percent, miss_percent }) {
	return element("h3", type, element("span.note", `${dso} · `,
		miss_percent === undefined ? percentText(percent) : `misses for ${percentText(miss_percent)} of the run`));
}

function proposalArticle(proposal) {
	const { summary, reasons, checks, before, after, parts, declaration } = proposal;

	return element("article", adviceHeading(proposal),
		element("p.gain", summary),
		element("ul", reasons.map(reason => element("li", reason))),
		element("p", `Size: ${before.size} → ${(parts ?? [after]).map(part => part.size).join(" + ")} bytes.`),
		checks.map(check => element("p.check", check)),
		element("pre", declaration));
}

function patternArticle(found) {
	return element("article", adviceHeading(found), found.summary.split("\n").map(line => element("p.pattern", line)));
}

function adviceSection({ advice: { advice = [], splits = [], patterns = [] } }) {
	const articles = [...advice, ...splits].map(proposalArticle).concat(patterns.map(patternArticle));

	return articles.length > 0 && articles;
}

addSection("advice", "Advice", adviceSection);
