#include "report/view/type_lines.h"

#include <inttypes.h>

#include "common/base/text.h"

enum {
	WIDEST_TYPE_NAME = 32,
	MOST_USES = 8,
};

struct declaring {
	struct type_lines *lines;
	size_t type_width;
	uint64_t cache_line;
};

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

static void add_line(struct declaring *declaring, const struct member_node *owner, unsigned depth,
		     const char *text)
{
	vector_push(&declaring->lines->lines, { .owner = owner, .depth = depth, .text = text });
}

static const char *declaration(struct declaring *declaring, const struct member_node *node)
{
	struct arena *strings = &declaring->lines->strings;
	const char *end = node->members ? " {" : ";";

	if (!node->member)
		return arena_format(strings, "%s%s", node->type_name, end);
	if (node->member->is_base || !*node->name)
		return arena_format(strings, "%s%s%s", node->member->is_base ? "base " : "",
				    node->type_name, end);
	int padding =
		declaring->type_width - MIN(text_width(node->type_name), declaring->type_width);

	if (node->member->bit_size)
		end = arena_format(strings, ":%u;", node->member->bit_size);
	return arena_format(strings, "%s%*s  %s%s", node->type_name, padding, "", node->name, end);
}

static void add_uses(struct declaring *declaring, const struct member_node *node, unsigned depth)
{
	struct arena *strings = &declaring->lines->strings;

	for (size_t i = 0; i < MIN(node->uses.count, MOST_USES); i++) {
		const struct member_use *use = &node->uses.at[i];

		add_line(declaring, node, depth,
			 use->file ? arena_format(strings, "// %s  %s:%u", use->function,
						  text_base_name(use->file), use->line)
				   : arena_format(strings, "// %s", use->function));
		vector_last(&declaring->lines->lines).costs = use->costs;
	}
	if (node->uses.count > MOST_USES)
		add_line(declaring, node, depth,
			 arena_format(strings, "// and %zu more", node->uses.count - MOST_USES));
}

static void add_node(struct declaring *declaring, const struct member_node *node,
		     const struct member_node *parent, unsigned depth)
{
	struct arena *strings = &declaring->lines->strings;

	if (node->hole_before)
		add_line(declaring, parent, depth,
			 arena_format(strings, "/* hole: %" PRIu64 " bytes */", node->hole_before));
	if (node->offset / CACHE_LINE > declaring->cache_line) {
		declaring->cache_line = node->offset / CACHE_LINE;
		add_line(declaring, parent, depth,
			 arena_format(strings,
				      "/* cache line %" PRIu64 ", from offset %" PRIu64 " */",
				      declaring->cache_line, declaring->cache_line * CACHE_LINE));
	}
	vector_push(&declaring->lines->lines,
		    { node, node, node->costs, depth, declaration(declaring, node) });
	add_uses(declaring, node, depth + 1);
	if (!node->members)
		return;
	for (size_t i = 0; i < node->member_count; i++)
		add_node(declaring, &node->members[i], node, depth + 1);
	if (node->padding)
		add_line(declaring, node, depth + 1,
			 arena_format(strings, "/* padding: %" PRIu64 " bytes */", node->padding));
	add_line(declaring, node, depth, "};");
}

void type_lines_build(struct type_lines *lines, const struct type_entry *entry)
{
	add_node(
		&(struct declaring){ .lines = lines, .type_width = widest_type_name(&entry->root) },
		&entry->root, NULL, 0);
}

void type_lines_free(struct type_lines *lines)
{
	arena_free(&lines->strings);
	vector_free(&lines->lines);
}
