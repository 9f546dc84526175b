// Who calls whom, over the whole recording.

// Of the stacks that have one of `names`: all their metrics, and rows for its callers and its callees.
function callsOf(names) {
	const { texts, calls } = DATA.flame;
	const found = { callers: [], callees: [] };
	const rowOf = (name, values) => ({ name, values, label: () => functionLink(name) });

	seriesOf(calls.values).each((pair, _, values) => {
		const [caller, callee] = [texts[calls.callers[pair]], texts[calls.callees[pair]]];

		if (names.includes(callee) && caller === undefined) found.values = values;
		else if (names.includes(callee)) found.callers.push(rowOf(caller, values));
		if (names.includes(caller)) found.callees.push(rowOf(callee, values));
	});
	return found;
}
