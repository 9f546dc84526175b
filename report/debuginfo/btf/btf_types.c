/* Describes and builds types from BTF's entries. */
#include <ctype.h>
#include <xxhash.h>

#include "common/base/buffer.h"
#include "report/debuginfo/btf/btf_state.h"
#include "report/debuginfo/types/convention.h"

static struct node as_node(struct type_node node)
{
	return (struct node){ node.unit, node.entry };
}

struct node node_peeled(struct node type, bool with_typedefs)
{
	for (int depth = 0; depth < MAX_NESTING; depth++) {
		if (!btf_is_mod(type.raw) && !(with_typedefs && btf_is_typedef(type.raw)))
			return type;
		type = node_target(type);
	}
	return node_at(type.btf, 0);
}

static const char *keyword_of(struct node type)
{
	if (btf_is_any_enum(type.raw))
		return "enum";
	if (btf_is_union(type.raw) || (btf_is_fwd(type.raw) && btf_kflag(type.raw)))
		return "union";
	return "struct";
}

/* BTF has an entry for each dimension. */
static struct type_syntax array_syntax(struct btf_source *source, struct node array)
{
	AUTO_VECTOR byte_buffer bounds = { 0 };

	for (int depth = 0; btf_is_array(array.raw) && depth < MAX_NESTING; depth++) {
		const struct btf_array *dimension = btf_array(array.raw);

		buffer_printf(&bounds, dimension->nelems ? "[%u]" : "[]", dimension->nelems);
		array = node_at(array.btf, dimension->type);
	}
	return (struct type_syntax){ SYNTAX_ARRAY, as_type_node(array),
				     .mark = string_table_intern(&source->types.strings,
								 buffer_string(&bounds)) };
}

static struct type_syntax derived(struct node node, enum syntax_kind kind, const char *mark)
{
	return (struct type_syntax){ kind, as_type_node(node_target(node)), .mark = mark };
}

static struct type_syntax syntax_of(void *self, struct type_node type)
{
	struct btf_source *source = self;
	struct node node = as_node(type);
	const char *name = node_name(node);

	if (btf_is_ptr(node.raw))
		return derived(node, SYNTAX_POINTER, "*");
	if (btf_is_func_proto(node.raw))
		return derived(node, SYNTAX_FUNCTION, "()");
	if (btf_is_const(node.raw))
		return derived(node, SYNTAX_QUALIFIER, "const");
	if (btf_is_mod(node.raw))
		return derived(node, SYNTAX_QUALIFIER, btf_is_volatile(node.raw) ? "volatile" : "");
	if (btf_is_array(node.raw))
		return array_syntax(source, node);
	if (btf_is_composite(node.raw) || btf_is_fwd(node.raw) || btf_is_any_enum(node.raw))
		name = type_reader_format(&source->types, "%s %s", keyword_of(node),
					  *name ? name : "(anonymous)");
	else if (!*name)
		name = btf_is_void(node.raw) ? "void" : "?";
	return (struct type_syntax){ .name = name };
}

static void list_parameters(void *self, struct type_node function, struct parameter_list *list)
{
	const struct btf_param *parameters = btf_params(function.entry);

	(void)self;
	list->is_prototyped = !btf_vlen(function.entry);
	for (int i = 0; i < btf_vlen(function.entry); i++)
		if (parameters[i].type)
			vector_push(&list->types,
				    as_type_node(node_at(function.unit, parameters[i].type)));
		else
			list->is_variadic = true;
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
	struct type *type =
		type_reader_new(&source->types, as_type_node(node),
				is_floating(node) ? TYPE_FLOAT : TYPE_INTEGER, node.raw->size);

	type->is_byte = type->size == 1 && btf_is_int(node.raw) &&
			!(btf_int_encoding(node.raw) & BTF_INT_BOOL) && strcmp(type->name, "_Bool");
	return type_finish(type, 0);
}

/* Several dimensions become one: only the innermost element matters here. */
static struct type *read_array(struct btf_source *source, struct node node)
{
	struct type *element = node_type(source, node_at(node.btf, btf_array(node.raw)->type));
	uint64_t count = btf_array(node.raw)->nelems;

	if (element->kind == TYPE_ARRAY && __builtin_mul_overflow(count, element->count, &count))
		count = UINT64_MAX;
	return type_reader_array(&source->types, as_type_node(node), type_element(element), count);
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

/* `named_by` is the node itself, or a typedef for it. */
static struct type *read_aggregate(struct btf_source *source, struct node node,
				   struct node named_by)
{
	struct type *type =
		type_reader_new(&source->types, as_type_node(named_by),
				btf_is_union(node.raw) ? TYPE_UNION : TYPE_STRUCT, node.raw->size);
	const struct aggregate_typedefs *typedefs = key_table_find(&source->typedefs, node.raw);

	type->alias = *node_name(node) && typedefs ? node_name(typedefs->first) : NULL;
	/* The C library's types are not the program's to change. */
	type->declared_in = is_reserved(node_name(node)) ? NULL : source->binary->path;
	if (!node_read_members(source, node, type))
		return type_reader_opaque(&source->types, as_type_node(named_by));
	return type_finish(type, member_types_salt(type));
}

/* Equal untagged structs are merged in BTF, so each typedef makes a type of its own. */
static struct type *read_typedef(struct btf_source *source, struct node node)
{
	struct node target = node_peeled(node_target(node), false);

	if (btf_is_composite(target.raw) && !*node_name(target))
		return read_aggregate(source, target, node);
	return node_type(source, target);
}

static struct type *pointee_of(struct btf_source *source, struct node pointer)
{
	struct node target = node_peeled(node_target(pointer), false);
	const struct aggregate_typedefs *typedefs = key_table_find(&source->typedefs, target.raw);

	/* As in `typedef struct {...} item, *item_pointer`, which bypasses the name. */
	if (!*node_name(target) && typedefs && !typedefs->has_several)
		return node_type(source, typedefs->first);
	return node_type(source, target);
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

static struct type *build(void *self, struct type_node type)
{
	struct btf_source *source = self;
	struct node node = as_node(type);

	switch (btf_kind(node.raw)) {
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return read_scalar(source, node);
	case BTF_KIND_PTR:
		return type_reader_lazy(&source->types, type, TYPE_POINTER, 0);
	case BTF_KIND_FUNC_PROTO:
		return type_reader_lazy(&source->types, type, TYPE_FUNCTION,
					++source->function_types);
	case BTF_KIND_ARRAY:
		return read_array(source, node);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		return read_aggregate(source, node, node);
	case BTF_KIND_TYPEDEF:
		return read_typedef(source, node);
	case BTF_KIND_FWD:
		return find_definition(source, node) ?: type_reader_opaque(&source->types, type);
	default:
		return type_reader_opaque(&source->types, type);
	}
}

static void complete(void *self, struct type_node node, struct type *type)
{
	if (type->kind == TYPE_POINTER)
		type->pointee = pointee_of(self, as_node(node));
	else
		type->prototype = node_prototype(self, as_node(node));
}

const struct type_reader_ops btf_type_ops = {
	.syntax = syntax_of,
	.list_parameters = list_parameters,
	.build = build,
	.complete = complete,
	.hides_casts = true,
};

struct type *node_type(struct btf_source *source, struct node type)
{
	return type_reader_get(&source->types, as_type_node(node_peeled(type, false)));
}

struct prototype *node_prototype(struct btf_source *source, struct node signature)
{
	if (!btf_is_func_proto(signature.raw))
		return NULL;
	const struct btf_param *parameters = btf_params(signature.raw);
	struct assignment taken = { .convention = binary_arch(source->binary)->convention,
				    .prototype =
					    ARENA_NEW(&source->types.arena, struct prototype) };
	bool known = btf_is_void(node_peeled(node_target(signature), true).raw) ||
		     convention_assign_result(&taken, node_type(source, node_target(signature)));

	/* An ellipsis has the type void, which ends the list. */
	for (int i = 0; known && i < btf_vlen(signature.raw); i++)
		known = convention_assign_argument(
			&taken, node_type(source, node_at(signature.btf, parameters[i].type)));
	return taken.prototype;
}
