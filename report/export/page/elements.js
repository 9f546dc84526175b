// What the sections are built from. Strings become text nodes, never markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const COUNTED = DATA.table.events.length > 0 && DATA.table.events.every(({ source }) => source === "callgrind");
const NOUN = COUNTED ? "count" : "sample";
const sections = [];

// Each view's script calls this. `build` takes DATA, and gives nothing if it has nothing to say.
function addSection(id, title, build) {
	sections.push({ id, title, build });
}

// `tag` is as in "td.number.share". Children may be arrays, and empty ones are left out.
function element(tag, ...children) {
	const [name, ...classes] = tag.split(".");
	const made = document.createElement(name);

	made.classList.add(...classes);
	for (const child of children.flat(Infinity))
		if (child || child === 0)
			made.append(child);
	return made;
}

function button(tag, text, onclick) {
	return Object.assign(element(tag, text), { onclick });
}

function searchBox(label, onSearch) {
	const box = Object.assign(element("input"), { type: "search", placeholder: label });

	box.setAttribute("aria-label", label);
	box.oninput = () => onSearch(box.value.toLowerCase());
	return box;
}

function eventChooser(names, chosen, onChoice) {
	const list = element("select", names.map(name => element("option", name)));

	list.selectedIndex = chosen;
	list.onchange = () => onChoice(list.selectedIndex);
	return names.length > 1 && element("label", "Event ", list);
}

const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const percentOf = (part, whole) => whole ? 100 * part / whole : 0;
const percentText = percent => `${percent.toFixed(2)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function shareCell(percent, samples) {
	const cell = element("td.number.share", percentText(percent));

	cell.style.setProperty("--share", `${percent}%`);
	if (samples !== undefined)
		cell.title = counted(samples, NOUN);
	return cell;
}

// A column for each figure and event, as NestedTable takes them. The first figure needs no name.
function figureColumns(events, suffix = "", costsOf = row => row) {
	const eventColumns = ({ name, decimals, is_percent }, place) => events.map((event, index) => ({
		title: event.name + suffix + (place ? ` ${name}` : ""),
		cell: row => is_percent ? shareCell(costsOf(row)[name][index], costsOf(row).samples[index])
			: element("td.number", costsOf(row)[name][index].toFixed(decimals)),
		rank: row => costsOf(row)[place ? name : "period"][index],
	}));
	const overallColumn = ({ name, overall }) => ({
		name,
		title: overall + suffix,
		cell: row => shareCell(costsOf(row)[name]),
		rank: row => costsOf(row)[name],
	});

	return DATA.figures.flatMap((figure, place) => figure.overall ? overallColumn(figure) : eventColumns(figure, place));
}

// Each row is an array of cells.
function plainTable(headings, rows) {
	return element("table", element("thead", element("tr", headings)),
		element("tbody", rows.map(cells => element("tr", cells))));
}
