/* Restores the arguments that clang -gsimple-template-names leaves out of a class's name. */
#include <inttypes.h>

#include "common/base/text.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

/* Without its keyword: "const Node*", and not "const struct Node*". */
static void append_type(struct dwarf_source *info, Dwarf_Die *parameter, byte_buffer *list)
{
	static const char *const keywords[] = { "struct ", "class ", "union ", "enum " };
	struct type_node node = die_type_node(parameter);
	const char *text = type_reader_spell(&info->types, node);

	/* A spelling omits the parameters of a function. */
	if (spelling_needs_declarator(text))
		text = type_reader_declare(&info->types, node, "");
	if (text_starts_with(text, "const ")) {
		buffer_printf(list, "const ");
		text += strlen("const ");
	}
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (text_starts_with(text, keywords[i]))
			text += strlen(keywords[i]);
	buffer_printf(list, "%s", text);
}

static void append_value(struct dwarf_source *info, Dwarf_Die *parameter, byte_buffer *list)
{
	Dwarf_Attribute value = { 0 };
	Dwarf_Sword negative;
	uint64_t number = die_number(parameter, DW_AT_const_value, 0);

	if (!dwarf_attr(parameter, DW_AT_const_value, &value))
		buffer_printf(list, "?");
	else if (!strcmp(type_of(info, parameter)->name, "bool"))
		buffer_printf(list, "%s", number ? "true" : "false");
	else if (value.form == DW_FORM_sdata && !dwarf_formsdata(&value, &negative))
		buffer_printf(list, "%" PRId64, negative);
	else
		buffer_printf(list, "%" PRIu64, number);
}

/* False if `owner` has no template parameters, not even an empty pack. */
static bool append_arguments(struct dwarf_source *info, Dwarf_Die *owner, byte_buffer *list)
{
	bool is_template = false;

	each_child(child, owner) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_GNU_template_parameter_pack && dwarf_tag(owner) != tag) {
			append_arguments(info, &child, list);
			is_template = true;
		}
		if (tag != DW_TAG_template_type_parameter &&
		    tag != DW_TAG_template_value_parameter &&
		    tag != DW_TAG_GNU_template_template_param)
			continue;
		is_template = true;
		buffer_printf(list, "%s", list->count ? ", " : "");
		if (tag == DW_TAG_template_type_parameter)
			append_type(info, &child, list);
		else if (tag == DW_TAG_template_value_parameter)
			append_value(info, &child, list);
		else
			buffer_printf(list, "%s",
				      dwarf_formstring(dwarf_attr(&child, DW_AT_GNU_template_name,
								  &(Dwarf_Attribute){ 0 }))
					      ?: "?");
	}
	return is_template;
}

const char *template_arguments(struct dwarf_source *info, Dwarf_Die *type)
{
	AUTO_VECTOR byte_buffer list = { 0 };

	if (!tag_is_aggregate(dwarf_tag(type)) || strchr(die_name(type) ?: "<", '<') ||
	    !die_language(type)->may_omit_template_arguments ||
	    !append_arguments(info, type, &list))
		return "";
	const char *text = buffer_string(&list);

	return type_reader_format(&info->types, "<%s%s>", text,
				  text_ends_with(text, ">") ? " " : "");
}
