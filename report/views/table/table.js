// Nested tables that fold, sort and search. Only the rows that show are in the document.

const TOP_ROWS_AT_FIRST = 20;
const INNER_ROWS_AT_FIRST = 8;

// A column has a title, cell(row), and rank(row) to sort by, greatest first.
class NestedTable {
	constructor({ rows, columns, sortColumn, title, nameOf }) {
		Object.assign(this, { columns, sortColumn, title, wanted: "" });
		const toNode = row => ({ row, name: nameOf(row), children: (row.rows ?? []).map(toNode) });

		this.root = { name: "", children: rows.map(toNode) };
		this.view = element("div");
		this.search("");
	}

	controls() {
		return element("div.controls", searchBox("Search rows", wanted => this.search(wanted)),
			button("button.unfold", "Unfold all", () => this.setAll(true)),
			button("button.fold", "Fold all", () => this.setAll(false)));
	}

	// Keeps the rows that match, with all that is above and below them.
	search(wanted) {
		const visit = (node, isBelowMatch) => {
			const matches = node.name.toLowerCase().includes(wanted);
			const holdsMatch = node.children.filter(child => visit(child, isBelowMatch || matches)).length > 0;

			node.kept = isBelowMatch || matches || holdsMatch;
			node.open = wanted ? holdsMatch : undefined;
			node.limit = node === this.root ? TOP_ROWS_AT_FIRST : INNER_ROWS_AT_FIRST;
			return matches || holdsMatch;
		};

		visit(this.root, false);
		this.draw();
	}

	setAll(open) {
		const visit = node => {
			node.open = open;
			node.children.forEach(visit);
		};

		visit(this.root);
		this.draw();
	}

	// A button that changes the table, and keeps the keyboard's focus when that is drawn anew.
	control(tag, text, subject, change) {
		const made = button(tag, text, () => {
			change();
			this.draw();
			this.buttons.get(subject)?.focus({ preventScroll: true });
		});

		this.buttons.set(subject, made);
		return made;
	}

	heading(column, index) {
		const heading = element("th.number",
			this.control("button", column.title, column, () => this.sortColumn = index));

		if (index === this.sortColumn)
			heading.setAttribute("aria-sort", "descending");
		return heading;
	}

	nameCell(content, depth) {
		const cell = element("td.name", content);

		cell.style.setProperty("--depth", depth);
		return cell;
	}

	label(node) {
		if (!node.children.length)
			return node.name;
		const toggle = this.control("button", node.name, node, () => node.open = !node.open);

		toggle.setAttribute("aria-expanded", node.open);
		return toggle;
	}

	addRows(lines, parent, depth) {
		const { rank } = this.columns[this.sortColumn];
		const kept = parent.children.filter(node => node.kept);

		if (Object.keys(kept[0]?.row.keys ?? {})[0] !== "time")
			kept.sort((a, b) => rank(b.row) - rank(a.row));
		kept.slice(0, parent.limit).forEach((node, place) => {
			node.open ??= place < 3;
			lines.push([this.columns.map(column => column.cell(node.row)),
				this.nameCell(this.label(node), depth)]);
			if (node.open)
				this.addRows(lines, node, depth + 1);
		});
		if (kept.length > parent.limit) {
			const more = this.control("button.more", counted(kept.length - parent.limit, "more row"),
				parent.children, () => parent.limit = 2 * parent.limit + 200);

			lines.push([this.columns.map(() => element("td")), this.nameCell(more, depth)]);
		}
	}

	draw() {
		const lines = [];

		this.buttons = new Map();
		this.addRows(lines, this.root, 0);
		const headings = this.columns.map((column, index) => this.heading(column, index));

		this.view.replaceChildren(lines.length
			? plainTable([headings, element("th", this.title)], lines)
			: element("p.note", "No rows."));
	}
}

function histRowName(row) {
	const labels = Object.entries(row.keys).map(([key, value]) =>
		row.names?.[key] ? `${value} ${row.names[key]}` : value);

	return labels.join("  ·  ") + (row.inlined ? " (inlined)" : row.shared ? " (shared)" : "");
}

function tableSection({ table, metric, percent_of_total }) {
	if (!table.rows.length)
		return element("p.note", `No ${NOUN}s to show.`);
	const inclusive = table.rows[0].children ? figureColumns(table.events, " with callees", row => row.children) : [];
	const columns = [...inclusive, ...figureColumns(table.events)];
	const order = table.order && columns.findIndex(column => column.name === `${table.order}_percent`);
	const nested = new NestedTable({
		rows: table.rows,
		columns,
		// A sum of counts has no column, so its first event stands for it.
		sortColumn: COUNTED && table.order ? table.events.findIndex(({ name }) => table.order.startsWith(name))
			: order ?? metric,
		title: table.sort.join(" / "),
		nameOf: histRowName,
	});

	return [
		table.rows[0].rows && !percent_of_total &&
			element("p.note", "A nested row's percentage is a share of the row above it."),
		nested.controls(), nested.view,
	];
}

addSection("table", "Table", tableSection);
