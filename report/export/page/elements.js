// What the sections are built from. Strings become text nodes, never markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const sections = [];

// Each view's script calls this. `build` takes the view's data, and gives nothing if it has nothing to say.
function addSection(id, title, data, build) {
	sections.push({ id, title, data, build });
}

// Children may be arrays, and empty ones are left out.
function fill(parent, ...children) {
	parent.replaceChildren();
	for (const child of children.flat(Infinity)) if (child || child === 0) parent.append(child);
	return parent;
}

// `tag` is as in "td.number.share".
function element(tag, ...children) {
	const [name, ...classes] = tag.split(".");
	const made = document.createElement(name);

	made.classList.add(...classes);
	return fill(made, children);
}

function withAttributes(made, attributes) {
	for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
	return made;
}

function button(tag, text, onclick) {
	return Object.assign(element(tag, text), { onclick });
}

const sectionLink = (id, text) => withAttributes(element("a", text), { href: `#${id}` });
const note = (...text) => element("p.note", text);
const joined = (items, between) =>
	items.filter(Boolean).flatMap((item, place) => (place ? [between, item] : [item]));

// Each item is under all of the names that it gives.
function groupedBy(items, namesOf) {
	const groups = new Map();

	for (const item of items)
		for (const name of namesOf(item).filter(Boolean))
			(groups.get(name) ?? groups.set(name, []).get(name)).push(item);
	return groups;
}

// A row of buttons, of which one is pressed. Its choose() presses another.
function switcher(label, names, chosen, onChoice) {
	const group = withAttributes(element("span.switch"), { role: "group", "aria-label": label });
	const mark = choice =>
		[...group.children].forEach((each, place) =>
			each.setAttribute("aria-pressed", place === choice),
		);

	group.choose = choice => {
		mark(choice);
		onChoice(choice);
	};
	fill(
		group,
		names.map((name, place) => button("button", name, () => group.choose(place))),
	);
	mark(chosen);
	return group;
}

// Nothing if there is no choice.
function chooser(label, names, chosen, onChoice) {
	const list = element(
		"select",
		names.map(name => element("option", name)),
	);

	list.selectedIndex = chosen;
	list.onchange = () => onChoice(list.selectedIndex);
	return names.length > 1 && element("label", `${label} `, list);
}

// Each item is a class that gives a colour, and what that means.
function legend(items) {
	return element(
		"p.legend",
		items.map(([colour, meaning]) => element("span", element(`i.${colour}`), meaning)),
	);
}

// Scrolls `box` alone, and not the page around it.
function centreIn(box, target) {
	const offset = target.getBoundingClientRect().top - box.getBoundingClientRect().top;

	box.scrollTop += offset - box.clientHeight / 2;
}
