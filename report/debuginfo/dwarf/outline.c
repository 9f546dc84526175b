#include "report/debuginfo/dwarf/outline.h"

#include <dwarf.h>

enum {
	MOST_ABBREVIATIONS = 1 << 16,
	UNWANTED = OUTLINE_VALUES,
};

/* A run of attributes of fixed size is passed in one step, which ends at one that matters. */
struct abbreviation_step {
	uint32_t skipped;
	uint16_t form;	/* of a value of varying size that follows; else 0 */
	uint16_t value; /* enum outline_value, or UNWANTED */
};

struct abbreviation {
	uint32_t first_step;
	uint32_t end_step;
	uint32_t tail; /* bytes after the last step */
	uint16_t tag;  /* 0 if the code is not in use */
	uint16_t forms[OUTLINE_VALUES];
	bool has_children;
	bool is_listed;
};

static bool is_listed(uint64_t tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type || tag == DW_TAG_typedef ||
	       tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_variable;
}

static unsigned value_of(uint64_t attribute)
{
	switch (attribute) {
	case DW_AT_name:
		return OUTLINE_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return OUTLINE_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return OUTLINE_ORIGIN;
	case DW_AT_declaration:
		return OUTLINE_DECLARATION;
	case DW_AT_external:
		return OUTLINE_EXTERNAL;
	case DW_AT_type:
	case DW_AT_prototyped:
		return OUTLINE_SIGNATURE;
	case DW_AT_location:
		return OUTLINE_LOCATION;
	case DW_AT_const_value:
		return OUTLINE_CONSTANT;
	case DW_AT_low_pc:
	case DW_AT_ranges:
		return OUTLINE_CODE;
	case DW_AT_sibling:
		return OUTLINE_SIBLING;
	default:
		return UNWANTED;
	}
}

static struct abbreviation read_abbreviation(struct outline *outline, struct cursor *in)
{
	uint64_t tag = cursor_varint(in), attribute, form;
	struct abbreviation read = { .first_step = outline->steps.count,
				     .tag = MIN(tag, UINT16_MAX),
				     .has_children = cursor_u8(in),
				     .is_listed = is_listed(tag) };

	while (attribute = cursor_varint(in), (form = cursor_varint(in))) {
		int size = form_size(form, outline->unit.sizes);
		unsigned value = read.is_listed || attribute == DW_AT_sibling ? value_of(attribute)
									      : UNWANTED;

		form = MIN(form, UINT16_MAX);
		if (form == DW_FORM_implicit_const)
			cursor_varint(in);
		if (value != UNWANTED)
			read.forms[value] = form;
		if (size == FORM_SIZE_VARIES || (size && value != UNWANTED)) {
			vector_push(&outline->steps,
				    { read.tail, size == FORM_SIZE_VARIES ? form : 0, value });
			read.tail = 0;
		}
		read.tail += MAX(size, 0);
	}
	read.end_step = outline->steps.count;
	return read;
}

static void read_abbreviations(struct outline *outline)
{
	struct cursor in = outline->unit.abbreviations;

	outline->abbreviations.count = outline->steps.count = 0;
	for (uint64_t code; (code = cursor_varint(&in)) && code < MOST_ABBREVIATIONS;) {
		while (outline->abbreviations.count <= code)
			vector_push(&outline->abbreviations, { 0 });
		outline->abbreviations.at[code] = read_abbreviation(outline, &in);
	}
}

/* NULL at the end of a list of children, and once the cursor has failed. */
static ALWAYS_INLINE const struct abbreviation *read_die(const struct outline *outline,
							 struct cursor *in, struct outline_die *die)
{
	const uint8_t *start = in->at;
	uint64_t code = cursor_varint(in);

	if (!code)
		return NULL;
	if (code >= outline->abbreviations.count || !outline->abbreviations.at[code].tag) {
		cursor_fail(in);
		return NULL;
	}
	const struct abbreviation *known = &outline->abbreviations.at[code];

	for (uint32_t i = known->first_step; i < known->end_step; i++) {
		struct abbreviation_step step = outline->steps.at[i];

		cursor_bytes(in, step.skipped);
		if (step.value != UNWANTED)
			die->values[step.value] = in->at;
		if (step.form)
			form_skip(in, step.form, outline->unit.sizes);
	}
	cursor_bytes(in, known->tail);
	die->start = start;
	die->forms = known->forms;
	return in->failed ? NULL : known;
}

/* Compilers write DW_FORM_ref4, and dwz shortens it. */
static bool jump_to_sibling(const struct outline *outline, struct cursor *in,
			    const struct outline_die *die)
{
	uint16_t form = die->forms[OUTLINE_SIBLING];

	if (form < DW_FORM_ref1 || form > DW_FORM_ref_udata)
		return false;
	struct cursor value =
		cursor_over(die->values[OUTLINE_SIBLING], in->at - die->values[OUTLINE_SIBLING]);
	uint64_t offset = form == DW_FORM_ref4 ? cursor_u32(&value)
			  : form == DW_FORM_ref_udata
				  ? cursor_varint(&value)
				  : cursor_uint(&value, form_size(form, outline->unit.sizes));

	if (offset <= cursor_position(in))
		return false;
	cursor_bytes(in, offset - cursor_position(in));
	return true;
}

static void skip_children(struct outline *outline, struct cursor *in,
			  const struct outline_die *parent)
{
	struct outline_die *die = &outline->skipped;

	for (size_t depth = !jump_to_sibling(outline, in, parent); depth && !in->failed;) {
		const struct abbreviation *known = read_die(outline, in, die);

		if (!known)
			depth--;
		else if (known->has_children && !jump_to_sibling(outline, in, die))
			depth++;
	}
}

void outline_begin(struct outline *outline, struct unit_bytes unit)
{
	bool is_shared = unit.abbreviations.at == outline->unit.abbreviations.at &&
			 !memcmp(&unit.sizes, &outline->unit.sizes, sizeof(unit.sizes));

	outline->unit = unit;
	if (!is_shared)
		read_abbreviations(outline);
	const struct abbreviation *root = read_die(outline, &outline->unit.dies, outline->path);

	outline->depth = root && root->has_children;
}

static bool has_listed_children(const struct outline_die *die)
{
	if (die->tag == DW_TAG_subprogram)
		return !outline_flag(die, OUTLINE_DECLARATION);
	if (die->tag == DW_TAG_namespace || die->tag == DW_TAG_lexical_block)
		return true;
	return die->tag == DW_TAG_structure_type || die->tag == DW_TAG_class_type ||
	       die->tag == DW_TAG_union_type;
}

struct outline_die *outline_next(struct outline *outline)
{
	struct cursor *in = &outline->unit.dies;

	while (outline->depth) {
		struct outline_die *die = &outline->path[outline->depth];
		const struct abbreviation *known = read_die(outline, in, die);

		if (!known) {
			outline->depth--;
			continue;
		}
		die->tag = known->tag;
		die->has_children = known->has_children;
		if (known->has_children && outline->depth + 1 < DEEPEST_OUTLINE &&
		    has_listed_children(die))
			outline->depth++;
		else if (known->has_children)
			skip_children(outline, in, die);
		if (known->is_listed) {
			die->parent = die - 1;
			die->scope = die->parent->scope;
			return die;
		}
	}
	return NULL;
}

bool outline_flag(const struct outline_die *die, enum outline_value flag)
{
	return die->forms[flag] == DW_FORM_flag ? *die->values[flag]
						: die->forms[flag] == DW_FORM_flag_present;
}

void outline_free(struct outline *outline)
{
	vector_free(&outline->abbreviations);
	vector_free(&outline->steps);
}
