/* Builds types from BTF's entries. */
#include <ctype.h>
#include <xxhash.h>

#include "common/base/text.h"
#include "report/debuginfo/btf/btf_state.h"
#include "report/debuginfo/types/convention.h"

struct completion {
	struct btf_source *source;
	struct node node;
};

struct node node_peeled(struct node type, bool with_typedefs)
{
	for (int depth = 0; depth < MAX_BTF_DEPTH; depth++) {
		if (!btf_is_mod(type.raw) && !(with_typedefs && btf_is_typedef(type.raw)))
			return type;
		type = node_target(type);
	}
	return node_at(type.btf, 0);
}

static struct type *new_type(struct btf_source *source, enum type_kind kind, const char *name,
			     uint64_t size)
{
	struct type *type = ARENA_NEW(&source->arena, struct type);

	*type = (struct type){ .kind = kind, .name = name, .size = size, .origin = source->origin };
	type->hides_casts = true;
	return type;
}

static struct type *opaque(struct btf_source *source, const char *name)
{
	return type_finish(new_type(source, TYPE_OPAQUE, name, 0), 0);
}

static struct type *read_aggregate(struct btf_source *source, struct node node, const char *name);

static struct type *pointee_of(struct btf_source *source, struct node pointer)
{
	struct node target = node_peeled(node_target(pointer), false);

	if (!btf_is_composite(target.raw) || *node_name(target))
		return node_type(source, target);
	/* As in `typedef struct {...} item, *item_pointer`, which bypasses the name. */
	struct node_memo memo = *node_memo(source, target);

	return memo.typedef_name && !memo.has_several_typedefs
		       ? read_aggregate(source, target, memo.typedef_name)
		       : node_type(source, target);
}

static void complete(struct type *type)
{
	const struct completion *completion = type->completion_context;

	if (type->kind == TYPE_POINTER)
		type->pointee = pointee_of(completion->source, completion->node);
	else
		type->prototype = node_prototype(completion->source, completion->node);
}

static struct type *read_lazy(struct btf_source *source, struct node node, enum type_kind kind)
{
	struct type *type =
		new_type(source, kind, node_spelling(source, node), kind == TYPE_POINTER ? 8 : 0);

	type->complete = complete;
	type->completion_lock = &source->base.lock;
	type->completion_context = arena_copy(&source->arena, &(struct completion){ source, node },
					      sizeof(struct completion));
	/* All functions would otherwise be the same type. */
	return type_finish(type, kind == TYPE_FUNCTION ? source->memos.count : 0);
}

/* Unless told otherwise, pahole writes floating-point types as integers. */
static bool is_floating(struct node node)
{
	const char *name = node_name(node);

	return btf_is_float(node.raw) ||
	       (btf_is_int(node.raw) && (strcasestr(name, "float") || strstr(name, "double") ||
					 strstr(name, "complex") || strstr(name, "_Decimal")));
}

static struct type *read_scalar(struct btf_source *source, struct node node)
{
	struct type *type = new_type(source, is_floating(node) ? TYPE_FLOAT : TYPE_INTEGER,
				     node_spelling(source, node), node.raw->size);

	type->is_byte = type->size == 1 && btf_is_int(node.raw) &&
			!(btf_int_encoding(node.raw) & BTF_INT_BOOL) && strcmp(type->name, "_Bool");
	return type_finish(type, 0);
}

/* Several dimensions become one: only the innermost element matters here. */
static struct type *read_array(struct btf_source *source, struct node node)
{
	struct type *element = node_type(source, node_at(node.btf, btf_array(node.raw)->type));
	uint64_t count = btf_array(node.raw)->nelems, size;

	if (__builtin_mul_overflow(count, element->size, &size) || size > MAX_TYPE_SIZE)
		return opaque(source, node_spelling(source, node));
	struct type *type = new_type(source, TYPE_ARRAY, node_spelling(source, node), size);

	type->element = type_element(element);
	type->count = element->kind == TYPE_ARRAY ? count * element->count : count;
	return type_finish(type, 0);
}

/* BTF doesn't say where a type is declared, so namesakes differ only in their members. */
static uint64_t member_types_salt(const struct type *type)
{
	uint64_t salt = 0;

	for (size_t i = 0; i < type->member_count; i++)
		salt = XXH3_64bits_withSeed(type->members[i].type_name,
					    strlen(type->members[i].type_name), salt);
	return salt;
}

static bool is_reserved(const char *name)
{
	return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

static struct type *read_aggregate(struct btf_source *source, struct node node, const char *name)
{
	struct type *type = new_type(source, btf_is_union(node.raw) ? TYPE_UNION : TYPE_STRUCT,
				     name, node.raw->size);

	type->alias = *node_name(node) ? node_memo(source, node)->typedef_name : NULL;
	/* The C library's types are not the program's to change. */
	type->declared_in = is_reserved(node_name(node)) ? NULL : source->binary->path;
	if (!node_read_members(source, node, type))
		return opaque(source, name);
	return type_finish(type, member_types_salt(type));
}

/* Equal untagged structs are merged in BTF, so each typedef makes a type of its own. */
static struct type *read_typedef(struct btf_source *source, struct node node)
{
	struct node target = node_peeled(node_target(node), false);

	return btf_is_composite(target.raw) && !*node_name(target)
		       ? read_aggregate(source, target, node_spelling(source, node))
		       : node_type(source, target);
}

/* NULL unless all definitions of that name agree. */
static struct type *find_definition(struct btf_source *source, struct node declaration)
{
	struct type *found = NULL;

	each_named(link, &source->aggregates, node_name(declaration)) {
		struct node definition = source->named_nodes.at[link->number].node;

		if (btf_is_union(definition.raw) != btf_kflag(declaration.raw))
			continue;
		struct type *type = node_type(source, definition);

		if (found && !type_same(found, type))
			return NULL;
		found = type;
	}
	return found;
}

static struct type *read_type(struct btf_source *source, struct node node)
{
	switch (btf_kind(node.raw)) {
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return read_scalar(source, node);
	case BTF_KIND_PTR:
		return read_lazy(source, node, TYPE_POINTER);
	case BTF_KIND_FUNC_PROTO:
		return read_lazy(source, node, TYPE_FUNCTION);
	case BTF_KIND_ARRAY:
		return read_array(source, node);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		return read_aggregate(source, node, node_spelling(source, node));
	case BTF_KIND_TYPEDEF:
		return read_typedef(source, node);
	case BTF_KIND_FWD:
		return find_definition(source, node) ?: opaque(source, node_spelling(source, node));
	default:
		return opaque(source, node_spelling(source, node));
	}
}

struct type *node_type(struct btf_source *source, struct node type)
{
	struct node node = node_peeled(type, false);
	struct node_memo *memo = node_memo(source, node);

	/* One that was begun and has no type contains itself. */
	if (memo->type_begun || source->depth > MAX_BTF_DEPTH)
		return memo->type ?: opaque(source, "?");
	memo->type_begun = true;
	source->depth++;
	struct type *built = read_type(source, node);

	source->depth--;
	return node_memo(source, node)->type = built;
}

struct prototype *node_prototype(struct btf_source *source, struct node signature)
{
	if (!btf_is_func_proto(signature.raw))
		return NULL;
	const struct btf_param *parameters = btf_params(signature.raw);
	struct assignment taken = { .prototype = ARENA_NEW(&source->arena, struct prototype) };
	bool known = btf_is_void(node_peeled(node_target(signature), true).raw) ||
		     convention_assign_result(&taken, node_type(source, node_target(signature)));

	/* An ellipsis has the type void, which ends the list. */
	for (int i = 0; known && i < btf_vlen(signature.raw); i++)
		known = convention_assign_argument(
			&taken, node_type(source, node_at(signature.btf, parameters[i].type)));
	return taken.prototype;
}
