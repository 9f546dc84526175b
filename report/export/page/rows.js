// Tables that nest, fold, sort and search. Only the rows that show are in the document.

// A column has a title, perhaps a detail, text(row), rank(row) to sort by, and perhaps tone(row), a class.
// A row has a `name` to search, label(), and perhaps `children`, hint(matcher), a `time` that orders it, and the
// flags `startsFolded` and `isTarget`, for one that a link led to.
class RowTable {
	// barOf(row, column) gives a percentage. `limits` are how many rows show at first: at the top, and below a row.
	constructor({ title, columns, rows, sortColumn = 0, barOf, limits = [20, 8], openCount = 3 }) {
		Object.assign(this, {
			title,
			columns,
			sortColumn,
			barOf,
			limits,
			openCount,
			matcher: null,
		});
		this.view = element("div.rows");
		this.view.style.setProperty("--columns", columns.length);
		this.setRows(rows);
	}

	setRows(rows) {
		const toNode = row => ({ row, children: (row.children ?? []).map(toNode) });

		this.root = toNode({ name: "", children: rows });
		this.search(this.matcher);
	}

	searchBox() {
		return searchBox("Search rows", matcher => {
			this.search(matcher);
			this.view.querySelector(".match")?.scrollIntoView({ block: "nearest" });
		});
	}

	foldButtons() {
		return element(
			"span.folding",
			button("button", "Unfold all", () => this.setAll(true)),
			button("button", "Fold all", () => this.setAll(false)),
		);
	}

	// Keeps the rows that match, with all that is above and below them.
	search(matcher) {
		const visit = (node, isBelowMatch) => {
			const isNamed = node !== this.root && matcher?.(node.row.name);

			node.hint = matcher && !isNamed && node.row.hint?.(matcher);
			node.matches = Boolean(isNamed || node.hint);
			const holdsMatch =
				node.children.filter(child => visit(child, isBelowMatch || node.matches)).length >
				0;

			node.kept = !matcher || isBelowMatch || node.matches || holdsMatch;
			node.open = matcher ? holdsMatch : node.row.isTarget || undefined;
			node.limit = this.limits[node === this.root ? 0 : 1];
			return node.matches || holdsMatch;
		};

		this.matcher = matcher;
		visit(this.root, false);
		this.draw();
	}

	setAll(open) {
		const visit = node => {
			node.open = open;
			node.limit = open ? Infinity : this.limits[node === this.root ? 0 : 1];
			node.children.forEach(visit);
		};

		visit(this.root);
		this.draw();
	}

	// A button that changes the table. Once that is drawn anew, the focus goes to what change() returns.
	control(tag, text, change) {
		return button(tag, text, () => {
			const subject = change();

			this.draw();
			this.focusable.get(subject)?.focus({ preventScroll: true });
		});
	}

	heading(column, index) {
		const sorter = this.control(
			"button",
			[column.title, column.detail && element("small", column.detail)],
			() => {
				this.sortColumn = index;
				return column;
			},
		);

		this.focusable.set(column, sorter);
		return withAttributes(
			element("th.number", sorter),
			index === this.sortColumn ? { "aria-sort": "descending" } : {},
		);
	}

	toggle(node) {
		const made = this.control("button.toggle", "", () => {
			node.open = !node.open;
			return node;
		});

		return withAttributes(made, {
			"aria-expanded": node.open,
			"aria-label": `Rows of ${node.row.name}`,
		});
	}

	nameCell(depth, ...content) {
		const cell = element("td.name", content);

		cell.style.setProperty("--depth", depth);
		return cell;
	}

	line(node, depth) {
		const { row } = node;
		const name = this.nameCell(
			depth,
			node.children.length > 0 && this.toggle(node),
			row.label(),
			node.hint && element("span.hint", node.hint),
		);
		const cells = this.columns.map(column => {
			const text = column.text(row);

			return element(
				`td.number.${column.tone?.(row) ?? (/[1-9]/.test(text) ? "some" : "zero")}`,
				text,
			);
		});
		const line = element("tr", name, cells);

		name.style.setProperty("--share", `${this.barOf(row, this.columns[this.sortColumn])}%`);
		line.classList.toggle("match", node.matches);
		line.classList.toggle("target", Boolean(row.isTarget));
		line.tabIndex = -1;
		this.focusable.set(node, line.querySelector("button, a") ?? line);
		return line;
	}

	addLines(lines, parent, depth) {
		const { rank } = this.columns[this.sortColumn];
		const kept = parent.children
			.filter(node => node.kept)
			.sort((a, b) => (a.row.time ?? 0) - (b.row.time ?? 0) || rank(b.row) - rank(a.row));

		// A button for one more row would take as much room as the row.
		if (kept.length === parent.limit + 1) parent.limit++;
		parent.limit = Math.max(parent.limit, kept.findLastIndex(node => node.row.isTarget) + 1);
		kept.slice(0, parent.limit).forEach((node, place) => {
			node.open ??= place < this.openCount && !node.row.startsFolded;
			lines.push(this.line(node, depth));
			if (node.open) this.addLines(lines, node, depth + 1);
		});
		if (kept.length <= parent.limit) return;
		const more = this.control(
			"button.more",
			counted(kept.length - parent.limit, "more row"),
			() => {
				const next = kept[parent.limit];

				parent.limit = 2 * parent.limit + 200;
				return next;
			},
		);

		lines.push(element("tr", this.nameCell(depth, more)));
	}

	draw() {
		const lines = [];

		this.focusable = new Map();
		if (this.columns.length) this.addLines(lines, this.root, 0);
		const headings = this.columns.map((column, index) => this.heading(column, index));

		this.view.classList.toggle(
			"nested",
			this.root.children.some(node => node.children.length),
		);
		fill(
			this.view,
			lines.length
				? element(
						"table",
						element("thead", element("tr", element("th.name", this.title), headings)),
						element("tbody", lines),
					)
				: note(this.matcher ? "No row matches." : `No ${NOUN}s to show.`),
		);
	}
}

// A short list of rows that have `values`, under a heading. Nothing if there are none.
function briefTable(title, rows) {
	return (
		rows.length > 0 &&
		new RowTable({
			title,
			rows,
			columns: BRIEF_COLUMNS,
			sortColumn: Math.max(
				0,
				BRIEF_COLUMNS.findIndex(column => column.metric === selection.metric),
			),
			barOf: (row, { metric }) => metricShare(row.values[metric], metric),
			limits: [5, 5],
		}).view
	);
}
