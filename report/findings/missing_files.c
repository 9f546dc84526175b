#include "report/findings/missing_files.h"

#include "report/core/report.h"

uint64_t period_in_missing_files(struct report *report, const struct sort_key *key, size_t event)
{
	const struct catalog *catalog = &report->profile.catalog;
	uint64_t period = 0;

	if (!key->needs_lines && !key->is_function)
		return 0;
	vector_each(cell, &report->profile.cells) {
		const struct catalog_function *function =
			&catalog->functions.at[cell->key.function];

		if (cell->key.event == event && report_shows(report, cell) &&
		    (key->needs_lines || function->key.unread) &&
		    catalog->binaries.at[function->key.binary].kind == BINARY_FILE &&
		    !code_is_available(report->code, function->key.binary))
			period += cell->cost.period;
	}
	return period;
}
