/* Spells the names of BTF's types, and declares members. */
#include "common/base/buffer.h"
#include "common/base/text.h"
#include "report/debuginfo/btf/btf_state.h"

enum {
	DEEPEST_DECLARATOR = 16,
	LONGEST_SPELLING = 4096,
};

static const char *keyword_of(struct node type)
{
	if (btf_is_any_enum(type.raw))
		return "enum";
	return btf_is_union(type.raw) || (btf_is_fwd(type.raw) && btf_kflag(type.raw)) ? "union"
										       : "struct";
}

/* Appends the bounds of all its dimensions, and returns the element. */
static struct node append_bounds(struct node array, byte_buffer *out)
{
	for (int depth = 0; btf_is_array(array.raw) && depth < MAX_BTF_DEPTH; depth++) {
		const struct btf_array *dimension = btf_array(array.raw);

		buffer_printf(out, dimension->nelems ? "[%u]" : "[]", dimension->nelems);
		array = node_at(array.btf, dimension->type);
	}
	return array;
}

static void spell_array(struct btf_source *source, struct node array, byte_buffer *out)
{
	AUTO_VECTOR byte_buffer bounds = { 0 };
	const char *element = node_spelling(source, append_bounds(array, &bounds));

	buffer_printf(out, "%s%s", element, buffer_string(&bounds));
}

static const char *qualifier_of(struct node type)
{
	return btf_is_const(type.raw) ? "const" : "volatile";
}

static void spell_qualified(struct btf_source *source, struct node type, byte_buffer *out)
{
	const char *inner = node_spelling(source, node_target(type));

	if (text_ends_with(inner, "*"))
		buffer_printf(out, "%s %s", inner, qualifier_of(type));
	else if (text_starts_with(inner, qualifier_of(type)))
		buffer_printf(out, "%s", inner);
	else
		buffer_printf(out, "%s %s", qualifier_of(type), inner);
}

static void spell(struct btf_source *source, struct node type, byte_buffer *out)
{
	const char *name = node_name(type);

	switch (btf_kind(type.raw)) {
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_FWD:
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		buffer_printf(out, "%s %s", keyword_of(type), *name ? name : "(anonymous)");
		break;
	case BTF_KIND_ARRAY:
		spell_array(source, type, out);
		break;
	case BTF_KIND_CONST:
	case BTF_KIND_VOLATILE:
		spell_qualified(source, type, out);
		break;
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		buffer_printf(out, "%s", node_spelling(source, node_target(type)));
		break;
	case BTF_KIND_PTR:
	case BTF_KIND_FUNC_PROTO:
		buffer_printf(out, "%s%s", node_spelling(source, node_target(type)),
			      btf_is_ptr(type.raw) ? "*" : "()");
		break;
	default:
		buffer_printf(out, "%s", *name ? name : btf_is_void(type.raw) ? "void" : "?");
	}
}

const char *node_spelling(struct btf_source *source, struct node type)
{
	struct node_memo *memo = node_memo(source, type);
	AUTO_VECTOR byte_buffer text = { 0 };

	/* One that was begun and has no spelling contains itself. */
	if (memo->spelling_begun || source->depth > MAX_BTF_DEPTH)
		return memo->spelling ?: "?";
	memo->spelling_begun = true;
	source->depth++;
	spell(source, type, &text);
	source->depth--;
	text.count = MIN(text.count, LONGEST_SPELLING);
	const char *spelling = string_table_intern(&source->strings, buffer_string(&text));

	return node_memo(source, type)->spelling = spelling;
}

static char *declare(struct btf_source *source, struct node type, const char *inner,
		     unsigned depth);

static void append_parameters(struct btf_source *source, struct node signature, unsigned depth,
			      byte_buffer *out)
{
	const struct btf_param *parameters = btf_params(signature.raw);

	buffer_printf(out, "(%s", btf_vlen(signature.raw) ? "" : "void");
	for (int i = 0; i < btf_vlen(signature.raw) && out->count < LONGEST_SPELLING; i++) {
		AUTO_FREE char *parameter =
			parameters[i].type
				? declare(source, node_at(signature.btf, parameters[i].type), "",
					  2 * depth + 1)
				: NULL;

		if (parameter || i)
			buffer_printf(out, "%s%s", i ? ", " : "", parameter ?: "...");
	}
	buffer_printf(out, ")");
}

/* `inner` is what has been declared so far, and has that type. */
static char *declare(struct btf_source *source, struct node type, const char *inner, unsigned depth)
{
	AUTO_VECTOR byte_buffer outer = { 0 };
	const char *space = *inner ? " " : "", *grouped = *inner == '*' ? "(%s)" : "%s";

	switch (depth < DEEPEST_DECLARATOR ? btf_kind(type.raw) : BTF_KIND_UNKN) {
	case BTF_KIND_PTR:
		buffer_printf(&outer, "*%s", inner);
		break;
	case BTF_KIND_CONST:
	case BTF_KIND_VOLATILE:
		buffer_printf(&outer, "%s%s%s", qualifier_of(type), space, inner);
		break;
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		buffer_printf(&outer, "%s", inner);
		break;
	case BTF_KIND_FUNC_PROTO:
		buffer_printf(&outer, grouped, inner);
		append_parameters(source, type, depth, &outer);
		break;
	case BTF_KIND_ARRAY:
		buffer_printf(&outer, grouped, inner);
		type = append_bounds(type, &outer);
		return declare(source, type, buffer_string(&outer), depth + 1);
	default:
		return must_format("%s%s%s", node_spelling(source, type), space, inner);
	}
	return declare(source, node_target(type), buffer_string(&outer), depth + 1);
}

const char *node_declaration(struct btf_source *source, struct node type, const char *name)
{
	const char *spelling = node_spelling(source, type);

	if (!strstr(spelling, "()") && !strstr(spelling, "]*"))
		return "";
	AUTO_FREE char *text = declare(source, type, name, 0);

	return string_table_intern(&source->strings, text);
}
