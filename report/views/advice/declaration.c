#include "report/views/advice/declaration.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "common/base/text.h"

static const struct {
	const char *pattern; /* for the name of a type */
	const char *header;
} standard_types[] = {
	{ "int[0-9]*_t", "stdint.h" },
	{ "uint[0-9]*_t", "stdint.h" },
	{ "*int_least*_t", "stdint.h" },
	{ "*int_fast*_t", "stdint.h" },
	{ "intptr_t", "stdint.h" },
	{ "uintptr_t", "stdint.h" },
	{ "intmax_t", "stdint.h" },
	{ "uintmax_t", "stdint.h" },
	{ "size_t", "stddef.h" },
	{ "ptrdiff_t", "stddef.h" },
	{ "wchar_t", "stddef.h" },
	{ "max_align_t", "stddef.h" },
	{ "ssize_t", "sys/types.h" },
	{ "off_t", "sys/types.h" },
	{ "[pug]id_t", "sys/types.h" },
	{ "mode_t", "sys/types.h" },
	{ "time_t", "time.h" },
	{ "timespec", "time.h" },
	{ "timeval", "sys/time.h" },
	{ "FILE", "stdio.h" },
	{ "pthread_*t", "pthread.h" },
	{ "sem_t", "semaphore.h" },
	{ "jmp_buf", "setjmp.h" },
	{ "atomic_*int", "stdatomic.h" },
	{ "atomic_*long", "stdatomic.h" },
	{ "atomic_bool", "stdatomic.h" },
	{ "atomic_flag", "stdatomic.h" },
	{ "atomic_size_t", "stdatomic.h" },
};

struct writing {
	bool has_libc;
	byte_buffer body;
	string_vector preamble; /* the lines that must come first */
};

const char *declaration_name_of(const struct member *member)
{
	return *member->name || !member->type->member_count
		       ? member->name
		       : declaration_name_of(member->type->members);
}

/* Takes `line`. */
static void require(struct writing *w, char *line)
{
	vector_each(known, &w->preamble) {
		if (!strcmp(*known, line)) {
			free(line);
			return;
		}
	}
	vector_push(&w->preamble, line);
}

/* A tag that first appears in a list of parameters would be local to that list. */
static void require_types_in(struct writing *w, const char *spelling)
{
	const char *keyword = NULL;

	for (const char *at = spelling, *end; *at; at = MAX(end, at + 1)) {
		for (end = at; isalnum((unsigned char)*end) || *end == '_';)
			end++;
		if (end == at)
			continue;
		AUTO_FREE char *word = must_strndup(at, end - at);

		if (keyword && memchr(spelling, '(', at - spelling))
			require(w, must_format("%s %s;", keyword, word));
		keyword = !strcmp(word, "struct") ? "struct" : NULL;
		keyword = !strcmp(word, "union") ? "union" : keyword;
		for (size_t i = 0; w->has_libc && i < ARRAY_SIZE(standard_types); i++)
			if (!fnmatch(standard_types[i].pattern, word, 0))
				require(w, must_format("#include <%s>", standard_types[i].header));
	}
}

static void append_alignment(byte_buffer *out, uint64_t alignment)
{
	if (alignment > 1)
		buffer_printf(out, " __attribute__((aligned(%" PRIu64 ")))", alignment);
}

static bool is_unnamed_aggregate(const struct member *member)
{
	return !strcmp(member->type_name, "struct") || !strcmp(member->type_name, "union");
}

static bool can_be_declared(const struct type *type);

static bool member_can_be_declared(const struct type *holder, const struct member *member)
{
	AUTO(arrangement_free) struct arrangement inner = { .type = member->type };
	const char *text = *member->declaration ? member->declaration : member->type_name;

	/* Compilers name complex and bit-precise types as C doesn't. */
	if (!is_unnamed_aggregate(member))
		return *member->name && !strstr(text, "(anonymous") && !strchr(text, '?') &&
		       !strstr(text, "complex") && !strstr(text, "_BitInt");
	/* After `struct { ... } a, b;` one can be assigned to the other. */
	for (const struct member *earlier = holder->members; earlier < member; earlier++)
		if (*member->name && earlier->type == member->type)
			return false;
	for (size_t i = 0; i < member->type->member_count; i++)
		vector_push(&inner.members, { .member = &member->type->members[i] });
	arrangement_place(&inner);
	return can_be_declared(member->type) &&
	       (member->type->kind == TYPE_STRUCT ? arrangement_matches_type(&inner)
						  : !(member->type->size % inner.alignment));
}

static bool can_be_declared(const struct type *type)
{
	for (size_t i = 0; i < type->member_count; i++)
		if (!member_can_be_declared(type, &type->members[i]))
			return false;
	return type->source == SOURCE_IS_PLAIN;
}

/* `alignment` is what it needs besides its own. */
static void declare_member(struct writing *w, const struct type *holder,
			   const struct member *member, uint64_t alignment, int depth)
{
	const char *spelling = member->type_name, *bounds = strchr(spelling, '[') ?: "";
	int length = strlen(spelling) - strlen(bounds);
	bool is_pointer = length && spelling[length - 1] == '*';
	/* BTF can't tell [0] from [], which only a struct with other members can have. */
	bool needs_bound = text_starts_with(bounds, "[]") &&
			   (holder->kind == TYPE_UNION || holder->member_count == 1);
	uint64_t own = MAX(alignment, member->declared_alignment);

	own = own > natural_alignment(member->type) ? own : 0;
	require_types_in(w, *member->declaration ? member->declaration : spelling);
	buffer_printf(&w->body, "%*s", 4 * depth, "");
	if (is_unnamed_aggregate(member)) {
		/* Without a name, an attribute would be the type's, and change its size. */
		if (own && !*member->name)
			buffer_printf(&w->body, "_Alignas(%" PRIu64 ") ", own);
		own = *member->name ? own : 0;
		buffer_printf(&w->body, "%s {\n", spelling);
		for (size_t i = 0; i < member->type->member_count; i++)
			declare_member(w, member->type, &member->type->members[i], 0, depth + 1);
		buffer_printf(&w->body, "%*s}", 4 * depth, "");
		append_alignment(&w->body, member->type->declared_alignment);
		buffer_printf(&w->body, "%s%s", *member->name ? " " : "", member->name);
	} else if (*member->declaration) {
		buffer_printf(&w->body, "%s", member->declaration);
	} else {
		buffer_printf(&w->body, "%.*s %s%s%s%s", length - is_pointer, spelling,
			      is_pointer ? "*" : "", member->name, needs_bound ? "[0" : "",
			      bounds + needs_bound);
	}
	if (member->bit_size)
		buffer_printf(&w->body, " : %u", member->bit_size);
	append_alignment(&w->body, own);
	buffer_printf(&w->body, ";\n");
}

char *declaration_part_name(const struct new_layout *layout, size_t part)
{
	const char *name = layout->parts->type->name;
	size_t ranks[MOST_PARTS] = { 0 }, hotter = 0, namesakes = 0;

	if (!part)
		return must_strdup(name);
	/* The part that has the members of the costliest visit is the hot one. */
	for (size_t i = 0; i < layout->count; i++) {
		ranks[i] = SIZE_MAX;
		vector_each(placed, &layout->parts[i].members)
			ranks[i] = placed->rank ? MIN(ranks[i], placed->rank) : ranks[i];
		hotter = ranks[i] < ranks[hotter] ? i : hotter;
	}
	for (size_t i = 1; i <= part; i++)
		namesakes += i != hotter;
	if (text_starts_with(name, "struct ") || text_starts_with(name, "class "))
		name = strchr(name, ' ') + 1;
	int length = (int)strcspn(name, "<");

	if (part == hotter || namesakes == 1)
		return must_format("struct %.*s_%s", length, name, part == hotter ? "hot" : "cold");
	return must_format("struct %.*s_cold%zu", length, name, namesakes);
}

static void declare_struct(struct writing *w, const struct new_layout *layout, size_t part)
{
	const struct arrangement *arrangement = &layout->parts[part];
	const struct type *type = arrangement->type;
	AUTO_FREE char *name = declaration_part_name(layout, part);
	bool is_tagged = text_starts_with(name, "struct ");
	uint64_t inherent = 1;

	buffer_printf(&w->body, "%s {\n", is_tagged ? name : "typedef struct");
	vector_each(placed, &arrangement->members) {
		uint64_t alignment = placed->starts_line ? CACHE_LINE : 1;
		AUTO_FREE char *linked = placed->is_link ? declaration_part_name(layout, 1) : NULL;

		if (linked)
			buffer_printf(&w->body, "    %s *%s;\n", linked, placed->member->name);
		else
			declare_member(w, type, placed->member, alignment, 1);
		inherent = MAX(inherent, MAX(member_alignment(placed->member), alignment));
	}
	buffer_printf(&w->body, "}");
	append_alignment(&w->body, arrangement->alignment > inherent ? arrangement->alignment : 0);
	buffer_printf(&w->body, "%s%s;\n", is_tagged ? "" : " ", is_tagged ? "" : name);
	/* The old declaration may have been the typedef too. C11 lets one be repeated. */
	if (!part && is_tagged && type->alias)
		require(w, must_format("typedef %s %s;", name, type->alias));
}

static void list_members(const struct arrangement *arrangement, byte_buffer *out)
{
	vector_each(placed, &arrangement->members) {
		if (member_is_implicit(placed->member))
			continue;
		buffer_printf(out, "//     %s%s%s", declaration_name_of(placed->member),
			      *placed->member->name ? "" : ", with the struct or union around it",
			      placed->is_link ? ", a new pointer to the other part" : "");
		append_alignment(out, placed->starts_line ? CACHE_LINE : 0);
		buffer_printf(out, "\n");
	}
	if (arrangement->fills_lines)
		buffer_printf(out, "// Give the type __attribute__((aligned(%d))).\n", CACHE_LINE);
}

static void list_parts(const struct new_layout *layout, byte_buffer *out)
{
	bool is_cxx = layout->parts->type->source == SOURCE_IS_CXX;

	for (size_t part = 0; part < layout->count; part++) {
		AUTO_FREE char *name = declaration_part_name(layout, part);

		if (layout->count > 1)
			buffer_printf(out, "// %s %s:\n", part ? "Move to a new" : "Keep in", name);
		else
			buffer_printf(
				out, "// Move its data members into this order by hand, %s:\n",
				is_cxx ? "each with its initialiser and its access,\n"
					 "// and leave its bases, methods and static members as they are"
				       : "and leave the rest as it is");
		list_members(&layout->parts[part], out);
	}
}

bool declaration_write(const struct new_layout *layout, bool has_libc, byte_buffer *out)
{
	const struct type *type = layout->parts->type;
	struct writing w = { .has_libc = has_libc };

	if (!can_be_declared(type) || strstr(type->name, "(anonymous")) {
		list_parts(layout, out);
		return false;
	}
	for (size_t part = 0; part < layout->count; part++)
		declare_struct(&w, layout, part);
	vector_each(line, &w.preamble)
		buffer_printf(out, "%s\n", *line);
	buffer_append(out, w.body.at, w.body.count);
	string_vector_free(&w.preamble);
	vector_free(&w.body);
	return true;
}
