// Reads what output/series.c writes, and adds it up over a range of slices.

const SERIES_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

class Series {
	constructor({ text, scales, slices }) {
		const values = Object.fromEntries([...SERIES_DIGITS].map((digit, value) => [digit, value]));
		let number = 0;
		let weight = 1;

		Object.assign(this, { scales, slices, numbers: [] });
		for (const digit of text) {
			number += (values[digit] % 32) * weight;
			weight *= 32;
			if (values[digit] < 32) {
				this.numbers.push(number);
				[number, weight] = [0, 1];
			}
		}
	}

	// Calls visit(node, slice, values).
	each(visit) {
		const { numbers, scales, slices } = this;

		for (let at = 0, place = 0; at < numbers.length; at += 1 + scales.length) {
			place += numbers[at];
			visit(
				Math.floor(place / slices),
				place % slices,
				scales.map((scale, i) => scale * numbers[at + 1 + i]),
			);
		}
	}

	// By node, from slice `first` up to `end`. A node with nothing there has no item.
	sums([first, end] = [0, this.slices]) {
		const all = [];

		this.each((node, slice, values) => {
			if (slice >= first && slice < end)
				all[node] = all[node]?.map((earlier, i) => earlier + values[i]) ?? values;
		});
		return all;
	}
}

const decodedSeries = new Map();

function seriesOf(encoded) {
	if (!decodedSeries.has(encoded)) decodedSeries.set(encoded, new Series(encoded));
	return decodedSeries.get(encoded);
}

// The sums of all samples in the chosen range, whatever the filters hide.
function selectedTotals() {
	return selection.range
		? (seriesOf(DATA.timeline.totals).sums(selection.range)[0] ?? NO_SUMS)
		: TOTALS;
}

// `encoded` is the timeline's series for those.
function rangeNote(encoded, what) {
	return (
		selection.range &&
		element(
			"p.note.range",
			`Only ${rangeText()}, and shares are of that. `,
			encoded.least_percent > 0 &&
				`${what} that never cost ${encoded.least_percent}% of what an average moment does are left out, ` +
					"even if they would lead this range. prep --time has them all.",
		)
	);
}
