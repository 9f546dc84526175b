/* Loads BTF, and indexes it by name. */
#include <bpf/libbpf.h>
#include <pthread.h>

#include "common/base/files.h"
#include "report/debuginfo/btf/btf_state.h"

static void destroy(void *self)
{
	struct btf_source *source = self;

	vector_each(unit, &source->units) {
		btf__free(unit->btf);
		btf__free(unit->base);
	}
	vector_free(&source->units);
	type_reader_free(&source->types);
	key_table_free(&source->typedefs);
	vector_free(&source->named_nodes);
	name_index_free(&source->aggregates);
	name_index_free(&source->functions);
	name_index_free(&source->variables);
	name_index_free(&source->function_symbols);
	name_index_free(&source->object_symbols);
	vector_free(&source->per_cpu);
	vector_free(&source->thread_locals);
	key_table_free(&source->prototypes);
	free(source);
}

static void file_by_name(struct btf_source *source, struct name_index *index, struct node node)
{
	const char *name = node_name(node);

	if (!*name)
		return;
	name_index_add(index, name, strlen(name), source->named_nodes.count);
	vector_push(&source->named_nodes, { node, source->runs });
}

static void note_typedef(struct btf_source *source, struct node name)
{
	struct node target = node_peeled(node_target(name), false);

	if (!btf_is_composite(target.raw))
		return;
	struct aggregate_typedefs *typedefs = key_table_get(&source->typedefs, target.raw);

	typedefs->has_several = typedefs->first.raw;
	if (!typedefs->has_several)
		typedefs->first = name;
}

/* The two spell some types differently, which is all that a bare kernel tells of its compiler. */
static void note_compiler(struct btf_source *source, const char *integer)
{
	source->has_gcc_code |= !strcmp(integer, "short unsigned int");
	source->has_clang_code |=
		!strcmp(integer, "unsigned short") || !strcmp(integer, "unsigned long");
}

static bool comment_mentions(const struct elf_file *file, const char *word)
{
	struct cursor comment =
		file ? elf_file_section_bytes(file, ".comment", NULL) : cursor_over(NULL, 0);

	return memmem(comment.at, cursor_left(&comment), word, strlen(word));
}

static void index_unit(struct btf_source *source, const struct btf_unit *unit)
{
	uint32_t first_own = unit->base ? btf__type_cnt(unit->base) : 1;

	for (uint32_t id = 1, count = btf__type_cnt(unit->btf); id < count; id++) {
		struct node node = node_at(unit->btf, id);

		source->runs += !btf_is_func(node.raw) && !btf_is_func_proto(node.raw) &&
				!btf_is_decl_tag(node.raw);
		if (btf_is_func(node.raw))
			file_by_name(source, &source->functions, node);
		else if (btf_is_var(node.raw))
			file_by_name(source, &source->variables, node);
		else if (btf_is_composite(node.raw))
			file_by_name(source, &source->aggregates, node);
		else if (btf_is_typedef(node.raw))
			note_typedef(source, node);
		else if (btf_is_datasec(node.raw))
			btf_index_per_cpu(source, node);
		else if (btf_is_int(node.raw))
			note_compiler(source, node_name(node));
		if (id < first_own)
			source->base_nodes = source->named_nodes.count;
	}
}

struct btf_source *btf_source_indexed(void *self)
{
	struct btf_source *source = self;
	struct binary *binary = source->binary;

	if (!source->indexed) {
		vector_each(unit, &source->units)
			index_unit(source, unit);
		source->has_gcc_code |= comment_mentions(binary->file, "GCC");
		source->has_clang_code |= comment_mentions(binary->file, "clang");
	}
	size_t symbols =
		binary_functions(binary)->symbols.count + binary_objects(binary)->symbols.count;

	/* A live view learns of more of the kernel's symbols as it goes. */
	if (!source->indexed || symbols != source->symbols_indexed) {
		btf_index_function_symbols(source);
		btf_index_variable_symbols(source);
	}
	source->indexed = true;
	source->symbols_indexed = symbols;
	return source;
}

/* Its functions are all in the symbol table too. */
static void list_names(void *self, const struct name_query *query)
{
	struct btf_source *source = btf_source_indexed(self);

	vector_each(unit, &source->units) {
		for (uint32_t id = 1; query->kind == NAMED_TYPE && id < btf__type_cnt(unit->btf);
		     id++) {
			struct node node = node_at(unit->btf, id);
			const char *name = node_name(node);

			if ((btf_is_composite(node.raw) || btf_is_typedef(node.raw)) && *name &&
			    query->wants(query->context, name))
				query->take(query->context,
					    &(struct found_name){
						    name, .type = node_type(source, node) });
		}
	}
}

const struct name_link *btf_first_named(const struct btf_source *source,
					const struct name_index *index, const char *name,
					bool is_global)
{
	const struct name_link *link = name_index_find(index, name);

	return link && (is_global || link->number >= source->base_nodes) ? link : NULL;
}

const struct name_link *btf_next_named(const struct btf_source *source,
				       const struct name_index *index, const struct name_link *link)
{
	const struct name_link *next = name_index_next(index, link);

	return next && (next->number < source->base_nodes) == (link->number < source->base_nodes)
		       ? next
		       : NULL;
}

static const struct debug_source_ops btf_ops = {
	.destroy = destroy,
	.function_entry = btf_source_function_entry,
	.read_function = btf_source_read_function,
	.prototype_at = btf_source_prototype_at,
	.prototype_named = btf_source_prototype_named,
	.global_at = btf_source_global_at,
	.thread_local_at = btf_source_thread_local_at,
	.per_cpu_at = btf_source_per_cpu_at,
	.global_named = btf_source_global_named,
	.list_names = list_names,
};

static void drop_libbpf_messages(void)
{
	libbpf_set_print(NULL);
}

static struct btf_source *create(struct binary *binary, uint32_t origin)
{
	static pthread_once_t silenced = PTHREAD_ONCE_INIT;
	struct btf_source *source = NEW(struct btf_source);

	pthread_once(&silenced, drop_libbpf_messages);
	debug_source_init(&source->base, &btf_ops);
	source->binary = binary;
	source->types = (struct type_reader){ &btf_type_ops, &source->base, .origin = origin };
	return source;
}

static struct debug_info *unless_empty(struct btf_source *source)
{
	if (source->units.count)
		return &source->base;
	destroy(source);
	return NULL;
}

/* libbpf doesn't check that the header leaves the types aligned. */
static bool is_sound(const struct btf_header *header)
{
	return header->magic == BTF_MAGIC && header->hdr_len >= sizeof(*header) &&
	       !(header->hdr_len % 4);
}

/* The length of the unit that `in` begins with, or 0. */
static uint64_t unit_size(struct cursor in)
{
	size_t available = cursor_left(&in);
	const void *bytes = cursor_bytes(&in, sizeof(struct btf_header));
	struct btf_header header;

	if (!bytes)
		return 0;
	memcpy(&header, bytes, sizeof(header));
	uint64_t size = (uint64_t)header.hdr_len + header.str_off + header.str_len;

	return is_sound(&header) && size <= MIN(available, UINT32_MAX) ? size : 0;
}

static void read_section(struct btf_source *source, const struct elf_file *file)
{
	struct cursor in = elf_file_section_bytes(file, ".BTF", NULL);

	for (uint64_t size; (size = unit_size(in));) {
		struct btf *btf = btf__new(cursor_bytes(&in, size), size);

		if (btf)
			vector_push(&source->units, { btf, NULL });
		while (cursor_left(&in) && !*in.at)
			cursor_u8(&in);
	}
}

struct debug_info *btf_source_open(struct binary *binary, uint32_t origin)
{
	struct btf_source *source = create(binary, origin);

	/* A module's section makes sense only on top of the kernel's. */
	if (binary->kind == BINARY_MODULE)
		return unless_empty(source);
	if (binary->file)
		read_section(source, binary->file);
	if (!source->units.count && binary_debug_file(binary))
		read_section(source, binary_debug_file(binary));
	return unless_empty(source);
}

/* By path, since libbpf 1.1 declares btf__new_split() and doesn't export it. */
static struct btf *read_raw(const char *path, struct btf *base)
{
	AUTO(close_fd) int fd = file_open_regular(path);
	struct btf_header header;

	if (fd < 0 || !file_read_at(fd, &header, sizeof(header), 0) || !is_sound(&header))
		return NULL;
	return btf__parse_raw_split(path, base);
}

struct debug_info *btf_source_open_raw(struct binary *binary, uint32_t origin, const char *path,
				       const char *base_path)
{
	struct btf_source *source = create(binary, origin);
	struct btf *base = base_path ? read_raw(base_path, NULL) : NULL;
	struct btf *btf = base || !base_path ? read_raw(path, base) : NULL;

	if (btf)
		vector_push(&source->units, { btf, base });
	else
		btf__free(base);
	return unless_empty(source);
}
