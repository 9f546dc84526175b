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

	if (memo->type)
		return memo->type;
	/* One that was begun and has no type contains itself. */
	if (memo->type_begun || reader->depth > MAX_NESTING) {
		struct type *unknown = type_reader_new(reader, node, TYPE_OPAQUE, 0);

		unknown->name = "?";
		return type_finish(unknown, 0);
	}
	memo->type_begun = true;
	reader->depth++;
	struct type *type = reader->ops->build(reader->source, node);

	reader->depth--;
	return key_table_get(&reader->memos, node.entry)->type = type;
}

struct type *type_reader_new(struct type_reader *reader, struct type_node node, enum type_kind kind,
			     uint64_t size)
{
	struct type *type = ARENA_NEW(&reader->arena, struct type);

	type->name = type_reader_spell(reader, node);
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

struct type *type_reader_opaque(struct type_reader *reader, struct type_node node)
{
	return type_finish(type_reader_new(reader, node, TYPE_OPAQUE, 0), 0);
}

struct type *type_reader_lazy(struct type_reader *reader, struct type_node node,
			      enum type_kind kind, uint64_t salt)
{
	struct type *type = type_reader_new(reader, node, kind, kind == TYPE_POINTER ? 8 : 0);

	type_reader_defer(reader, node, type);
	return type_finish(type, salt);
}

struct type *type_reader_array(struct type_reader *reader, struct type_node node,
			       struct type *element, uint64_t count)
{
	uint64_t size;

	if (__builtin_mul_overflow(count, element->size, &size) || size > MAX_TYPE_SIZE)
		return type_reader_opaque(reader, node);
	struct type *type = type_reader_new(reader, node, TYPE_ARRAY, size);

	type->element = element;
	type->count = count;
	return type_finish(type, 0);
}
