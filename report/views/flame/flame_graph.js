// Draws frames, zooms, and moves the focus among them. The whole graph is one stop for Tab.

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 2; // pixels, as are the next two
const WIDE_ENOUGH_FOR_NAME = 24;
const WIDE_ENOUGH_FOR_SHARE = 110;

class FlameGraph {
	// `look` has sizeOf(frame), shareText(frame), paint(box, frame), and tell(frame) for the one in focus.
	constructor(look) {
		Object.assign(this, { look, width: 1000, boxes: new Map() });
		this.view = withAttributes(element("div.frames"), {
			role: "group",
			tabindex: -1,
			"aria-label": "Frames. Arrow keys move, Enter zooms in, and Escape out.",
		});
		this.view.onkeydown = event => this.moveFocus(event);
		this.view.onpointerleave = () => look.tell(this.current);
		new ResizeObserver(() => {
			if (this.view.clientWidth === this.width) return;
			this.width = this.view.clientWidth;
			requestAnimationFrame(() => this.draw());
		}).observe(this.view);
	}

	// Stays zoomed in, as far as those frames still have a size.
	show(root) {
		this.zooms =
			root === this.zooms?.[0]
				? this.zooms.filter(frame => frame === root || this.look.sizeOf(frame))
				: [root];
		this.draw();
	}

	get zoomed() {
		return this.zooms.at(-1);
	}

	zoom(frame) {
		this.zooms = [...this.zooms.filter(earlier => earlier.depth < frame.depth), frame];
		this.current = frame;
		this.draw();
	}

	zoomOut() {
		if (this.zooms.length > 1) this.current = this.zooms.pop();
		this.draw();
	}

	// Zooms to where the frame can be seen, and scrolls there.
	reveal(frame) {
		for (let around = this.zooms[0]; !this.boxes.has(frame); ) {
			this.zooms = [...new Set([this.zooms[0], around])];
			this.draw();
			around = around === this.zooms[0] && frame.parent !== around ? frame.parent : frame;
		}
		this.setCurrent(frame);
		this.boxes.get(frame).scrollIntoView({ block: "nearest" });
	}

	setCurrent(frame) {
		this.boxes.get(this.current)?.setAttribute("tabindex", -1);
		this.current = this.boxes.has(frame) ? frame : this.zoomed;
		this.boxes.get(this.current).tabIndex = 0;
		this.look.tell(this.current);
	}

	moveFocus(event) {
		const { current, boxes } = this;
		const row = [...boxes.keys()]
			.filter(frame => frame.depth === current.depth)
			.sort((a, b) => a.left - b.left);
		const moves = {
			ArrowUp: current.parent,
			ArrowDown: current.children
				.filter(child => boxes.has(child))
				.sort((a, b) => this.look.sizeOf(b) - this.look.sizeOf(a))[0],
			ArrowLeft: row[row.indexOf(current) - 1],
			ArrowRight: row[row.indexOf(current) + 1],
		};

		if (!(event.key in moves)) return;
		event.preventDefault();
		this.setCurrent(moves[event.key] ?? current);
		boxes.get(this.current).focus();
	}

	addBox(frame, left, width) {
		const share = this.look.shareText(frame);
		const box = button(
			"button.frame",
			[
				element("span", frame.name),
				(width * this.width) / 100 >= WIDE_ENOUGH_FOR_SHARE && element("b", share),
			],
			() => this.zoom(frame),
		);

		frame.left = left;
		box.style.cssText = `left: ${left}%; width: ${width}%; top: ${frame.depth * FRAME_HEIGHT}px`;
		box.onpointerenter = () => this.look.tell(frame);
		box.classList.toggle("above", frame.depth < this.zoomed.depth);
		box.classList.toggle("narrow", (width * this.width) / 100 < WIDE_ENOUGH_FOR_NAME);
		box.classList.toggle("match", Boolean(frame.matches));
		this.look.paint(box, frame);
		this.boxes.set(
			frame,
			withAttributes(box, {
				tabindex: -1,
				title: `${frame.name}: ${share}`,
				"aria-label": `${frame.name}: ${share}`,
			}),
		);
	}

	draw() {
		const hadFocus = this.view.contains(document.activeElement);
		const widthOf = frame => percentOf(this.look.sizeOf(frame), this.look.sizeOf(this.zoomed));
		const pending = [[this.zoomed, 0]];
		let deepest = 0;

		this.boxes = new Map();
		for (let frame = this.zoomed.parent; frame; frame = frame.parent)
			this.addBox(frame, 0, 100);
		while (pending.length) {
			const [frame, start] = pending.pop();
			let left = start;

			this.addBox(frame, left, frame === this.zoomed ? 100 : widthOf(frame));
			deepest = Math.max(deepest, frame.depth);
			for (const child of frame.children) {
				if ((widthOf(child) * this.width) / 100 >= NARROWEST_FRAME)
					pending.push([child, left]);
				left += widthOf(child);
			}
		}
		fill(this.view, [...this.boxes.values()]);
		this.view.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
		this.setCurrent(this.current);
		if (hadFocus) this.boxes.get(this.current).focus({ preventScroll: true });
	}
}
