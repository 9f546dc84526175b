#include "report/debuginfo/source/type_reader.h"

struct completion {
	struct type_reader *reader;
	struct type_node node;
};

void type_reader_free(struct type_reader *reader)
{
	key_table_free(&reader->memos);
	string_table_free(&reader->strings);
	arena_free(&reader->arena);
}

struct type *type_reader_get(struct type_reader *reader, struct type_node node)
{
	struct type_memo *memo = key_table_get(&reader->memos, node.entry);

	/* One that was begun and has no type contains itself. */
	if (memo->type_begun || reader->depth > MAX_NESTING)
		return memo->type ?: type_reader_opaque(reader, "?");
	memo->type_begun = true;
	reader->depth++;
	struct type *type = reader->ops->build(reader->source, node);

	reader->depth--;
	return key_table_get(&reader->memos, node.entry)->type = type;
}

struct type *type_reader_new(struct type_reader *reader, enum type_kind kind, const char *name,
			     uint64_t size)
{
	struct type *type = ARENA_NEW(&reader->arena, struct type);

	type->name = name;
	type->origin = reader->origin;
	type->hides_casts = reader->ops->hides_casts;
	if (size <= MAX_TYPE_SIZE) {
		type->kind = kind;
		type->size = size;
	}
	return type;
}

static void complete(struct type *type)
{
	const struct completion *completion = type->completion_context;

	completion->reader->ops->complete(completion->reader->source, completion->node, type);
}

void type_reader_defer(struct type_reader *reader, struct type_node node, struct type *type)
{
	struct completion completion = { reader, node };

	type->complete = complete;
	type->completion_lock = &reader->source->lock;
	type->completion_context = arena_copy(&reader->arena, &completion, sizeof(completion));
}

struct type *type_reader_opaque(struct type_reader *reader, const char *name)
{
	return type_finish(type_reader_new(reader, TYPE_OPAQUE, name, 0), 0);
}

struct type *type_reader_pointer(struct type_reader *reader, struct type_node node)
{
	struct type *type =
		type_reader_new(reader, TYPE_POINTER, type_reader_spell(reader, node), 8);

	type_reader_defer(reader, node, type);
	return type_finish(type, 0);
}

struct type *type_reader_function(struct type_reader *reader, struct type_node node, uint64_t id)
{
	struct type *type =
		type_reader_new(reader, TYPE_FUNCTION, type_reader_spell(reader, node), 0);

	type_reader_defer(reader, node, type);
	return type_finish(type, id);
}

struct type *type_reader_array(struct type_reader *reader, struct type_node node,
			       struct type *element, uint64_t count)
{
	const char *name = type_reader_spell(reader, node);
	uint64_t size;

	if (__builtin_mul_overflow(count, element->size, &size) || size > MAX_TYPE_SIZE)
		return type_reader_opaque(reader, name);
	struct type *type = type_reader_new(reader, TYPE_ARRAY, name, size);

	type->element = element;
	type->count = count;
	return type_finish(type, 0);
}
