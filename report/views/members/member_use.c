#include "report/views/members/member_use.h"

static struct source_line line_of_use(struct workspace *workspace, const struct cell_key *cell,
				      const char *routine)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	struct code_index *code = workspace->code;
	AUTO_VECTOR inlined_call_vector calls = { 0 };

	if (cell->blame == BLAME_AMBIGUOUS)
		return (struct source_line){ 0 };
	if (!routine)
		return code_line_at(code, catalog->functions.at[cell->function].key.binary,
				    cell_blamed_address(cell));
	struct code_address call = code_call_of_cell(catalog, cell);

	code_inlined_at(code, call.binary, call.address, &calls);
	/* With _FORTIFY_SOURCE, the call is in a header's wrapper of the same name. */
	if (calls.count && strstr(routine, vector_last(&calls).name))
		return vector_last(&calls).called_from;
	return code_line_at(code, call.binary, call.address);
}

struct member_use member_use_of_cell(struct workspace *workspace, const struct cell_key *cell,
				     const char *routine)
{
	struct catalog *catalog = &workspace->profile.catalog;
	struct source_line line = line_of_use(workspace, cell, routine);

	return (struct member_use){
		.function = catalog_function_name(catalog, routine ? cell->caller : cell->function),
		.routine = routine,
		.file = line.file ? catalog_printable(catalog, line.file) : NULL,
		.line = line.line,
	};
}
