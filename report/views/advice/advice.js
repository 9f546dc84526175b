// A better order for the members of each struct that has one.

function adviceSection({ advice: { advice } }) {
	return advice?.length > 0 && advice.map(({ type, dso, percent, reasons, checks, before, after, declaration }) =>
		element("article",
			element("h3", type, element("span.note", `${dso} · ${percentText(percent)}`)),
			element("ul", reasons.map(reason => element("li", reason))),
			element("p", `Cache lines that hold 90% of the cost: ${before.hot_lines} → ${after.hot_lines}. `,
				`Size: ${before.size} → ${after.size} bytes.`),
			checks?.map(check => element("p.check", check)),
			element("pre", declaration)));
}

addSection("advice", "Advice", adviceSection);
