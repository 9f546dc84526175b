/* The data-type view as lines. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/views/members/type_printers.h"

enum {
	NUMBER_WIDTH = 11,
	INDENT = 4,
	WIDEST_TYPE_NAME = 32,
	MOST_USES = 8,
	TYPES_IN_SUMMARY = 10,
};

struct writing {
	struct document *document;
	const struct type_report *types;
	const struct type_entry *entry;
	size_t type_width;
	uint64_t cache_line;
};

/* With no `costs`, leaves the room blank. */
static void add_figures(struct writing *w, const struct cost *costs, const struct cost *wholes)
{
	if (costs)
		document_put_figures(w->document, w->types->workspace, &w->types->events,
				     SHARES(costs, wholes));
	else
		document_put_blank(w->document, w->types->workspace, &w->types->events);
}

static size_t widest_type_name(const struct member_node *node)
{
	size_t widest = 0;

	for (size_t i = 0; i < node->member_count; i++) {
		size_t own = text_width(node->members[i].type_name),
		       inner = widest_type_name(&node->members[i]);

		widest = MAX(widest, MAX(own <= WIDEST_TYPE_NAME ? own : 0, inner));
	}
	return widest;
}

/* Begins a line that declares nothing. */
static void begin_remark(struct writing *w, const struct cost *costs, unsigned depth)
{
	add_figures(w, costs, w->entry->root.costs);
	buffer_printf(&w->document->pending, "%*s", 2 * NUMBER_WIDTH + 2 + INDENT * depth, "");
}

static void add_declaration(struct writing *w, const struct member_node *node, unsigned depth,
			    uint64_t identity)
{
	byte_buffer *text = &w->document->pending;
	const struct workspace *workspace = w->types->workspace;
	double heat = percent_of(metric_value(workspace, w->types->metric, node->costs),
				 metric_value(workspace, w->types->metric, w->entry->root.costs));
	AUTO_FREE char *reach = reach_text(node->reach);
	bool is_base = node->member && node->member->is_base;

	add_figures(w, node->costs, w->entry->root.costs);
	buffer_printf(text, "%*" PRIu64 "%*" PRIu64 "  %*s%s%s", NUMBER_WIDTH, node->offset,
		      NUMBER_WIDTH, node->size, INDENT * depth, "", is_base ? "base " : "",
		      node->type_name);
	if (node->member && !is_base && *node->name)
		buffer_printf(
			text, "%*s  %s",
			(int)(w->type_width - MIN(text_width(node->type_name), w->type_width)), "",
			node->name);
	if (node->member && node->member->bit_size)
		buffer_printf(text, ":%u", node->member->bit_size);
	struct document_line *line =
		document_line(w->document, "%s%s%s", node->members ? " {" : ";",
			      *reach ? "  // reach: " : "", reach);

	*line = (struct document_line){
		.text = line->text, .heat = heat, .identity = identity, .subject = node
	};
}

static void add_uses(struct writing *w, const struct member_node *node, unsigned depth)
{
	for (size_t i = 0; i < MIN(node->uses.count, MOST_USES); i++) {
		const struct member_use *use = &node->uses.at[i];

		begin_remark(w, use->costs, depth);
		buffer_printf(&w->document->pending, "// %s", use->function);
		if (use->file)
			buffer_printf(&w->document->pending, "  %s:%u", text_base_name(use->file),
				      use->line);
		document_line(w->document, "%s%s", use->routine ? ", in " : "", use->routine ?: "");
	}
	if (node->uses.count > MOST_USES) {
		begin_remark(w, NULL, depth);
		document_line(w->document, "// and %zu more", node->uses.count - MOST_USES);
	}
}

static void add_leads(struct writing *w)
{
	size_t count = w->entry->leads.count;

	for (size_t i = 0; i < MIN(count, MOST_USES); i++) {
		begin_remark(w, w->entry->leads.at[i].costs, 0);
		document_line(w->document, "// reached via %s", w->entry->leads.at[i].via);
	}
	if (count > MOST_USES) {
		begin_remark(w, NULL, 0);
		document_line(w->document, "// and via %zu more", count - MOST_USES);
	}
}

static void add_marks(struct writing *w, const struct member_node *node, unsigned depth)
{
	if (node->hole_before) {
		begin_remark(w, NULL, depth);
		document_line(w->document, "/* hole: %" PRIu64 " bytes */", node->hole_before);
	}
	if (node->offset / CACHE_LINE > w->cache_line) {
		w->cache_line = node->offset / CACHE_LINE;
		begin_remark(w, NULL, depth);
		document_line(w->document, "/* cache line %" PRIu64 ", from offset %" PRIu64 " */",
			      w->cache_line, w->cache_line * CACHE_LINE);
	}
}

static void add_node(struct writing *w, const struct member_node *node, unsigned depth,
		     uint64_t outer)
{
	uint64_t identity = identity_of(outer + node->offset, node->name);

	add_marks(w, node, depth);
	size_t first = w->document->lines.count;

	add_declaration(w, node, depth, identity);
	add_uses(w, node, depth + 1);
	for (size_t i = 0; i < node->member_count; i++)
		add_node(w, &node->members[i], depth + 1, identity);
	if (node->virtual_bases) {
		begin_remark(w, NULL, depth + 1);
		document_line(w->document, "/* virtual bases: %" PRIu64 " bytes */",
			      node->virtual_bases);
	}
	if (node->members && node->padding) {
		begin_remark(w, NULL, depth + 1);
		document_line(w->document, "/* padding: %" PRIu64 " bytes */", node->padding);
	}
	if (node->members) {
		begin_remark(w, NULL, depth);
		document_line(w->document, "};");
		w->document->lines.at[first].fold_length = w->document->lines.count - first - 1;
	}
}

static void add_type(struct writing *w, const struct type_entry *entry)
{
	struct document *document = w->document;
	struct workspace *workspace = w->types->workspace;
	size_t first = document->lines.count;
	uint64_t identity =
		identity_of(entry->root.type->identity + entry->binary, entry->root.name);
	AUTO_FREE char *amount = counts_describe(workspace, &w->types->events, entry->root.costs);

	*w = (struct writing){ document, w->types, entry, widest_type_name(&entry->root), 0 };
	document_line(document, "Annotate type: '%s' in %s (%s):", entry->root.name,
		      workspace_binary_path(workspace, entry->binary), amount)
		->is_heading = true;
	document->lines.at[first].identity = identity;
	document_add_event_list(document, workspace, &w->types->events);
	document_put_titles(w->document, w->types->workspace, &w->types->events);
	document_line(document, "%*s%*s  field", NUMBER_WIDTH, "offset", NUMBER_WIDTH, "size");
	add_node(w, &entry->root, 0, identity);
	add_leads(w);
	document_line(document, "%s", "");
	for (size_t i = first; i < document->lines.count; i++)
		document->lines.at[i].section = entry;
}

static void add_shares(struct writing *w)
{
	const struct type_report *types = w->types;
	const struct cost *totals = types->workspace->profile.totals;
	struct cost rest[MAX_EVENTS] = { 0 };

	document_put_titles(w->document, w->types->workspace, &w->types->events);
	document_line(w->document, "  of each event");
	for (size_t i = 0; i < types->types.count; i++) {
		const struct member_node *root = &types->types.at[i].root;

		if (i < TYPES_IN_SUMMARY) {
			add_figures(w, root->costs, totals);
			document_line(w->document, "  %s", root->name);
			continue;
		}
		vector_each(event, &types->events)
			cost_add(&rest[*event], root->costs[*event]);
	}
	if (types->types.count > TYPES_IN_SUMMARY) {
		add_figures(w, rest, totals);
		document_line(w->document, "  %zu more types",
			      types->types.count - TYPES_IN_SUMMARY);
	}
	for (int reason = 0; reason < UNTYPED_REASON_COUNT; reason++) {
		uint64_t samples = type_report_samples(types, types->untyped[reason]);

		if (!samples)
			continue;
		add_figures(w, types->untyped[reason], totals);
		buffer_printf(&w->document->pending, "  untyped, %s", untyped_reason_name(reason));
		if (!counts_are_all(types->workspace))
			buffer_printf(&w->document->pending, " (%" PRIu64 " samples)", samples);
		document_line(w->document, ": %s", untyped_reason_meaning(reason));
	}
}

void types_to_text(void *model, struct document *document)
{
	const struct type_report *types = model;
	struct writing w = { .document = document, .types = types };

	document_add_miss_notes(document, types->workspace, true);
	if (document->lines.count)
		document_line(document, "%s", "");
	vector_each(entry, &types->types)
		add_type(&w, entry);
	size_t heading = document->lines.count;

	document_add_totals(document, types->workspace);
	document->lines.at[heading].is_heading = true;
	document_add_event_list(document, types->workspace, &types->events);
	add_shares(&w);
	if (types->remarks.count)
		document_line(document, "%s", "");
	vector_each(remark, &types->remarks)
		document_line(document, "%s", *remark);
	if (types->is_imprecise) {
		document_line(document, "%s", "");
		document_line(document, HOW_TO_GET_TYPES);
	}
}
