/* Tells the user which files would give more samples a type. */
#include <inttypes.h>

#include "report/views/members/type_report.h"
#include "report/workspace/counts.h"
#include "report/workspace/kernel_advice.h"

char *type_report_explain_missing(struct workspace *workspace, const struct missing_file *missing)
{
	enum binary_kind kind = workspace->profile.catalog.binaries.at[missing->binary].kind;
	const char *path = workspace_binary_path(workspace, missing->binary);
	AUTO_FREE char *why = NULL;

	if (binary_is_kernel(kind) && missing->reason == UNTYPED_NO_CODE)
		why = kernel_advice_on_code(&workspace->profile, missing->binary);
	else if (binary_is_kernel(kind))
		why = kernel_advice_on_types(&workspace->profile, missing->binary);
	else if (kind == BINARY_ANONYMOUS)
		why = must_format("%s is code that was made at run time, which has no types.",
				  path);
	else if (missing->reason == UNTYPED_NO_DEBUG_INFO)
		why = must_format(
			"%s has no debug info. Build it with -g, or install its -dbg, -dbgsym or -debuginfo package.",
			path);
	else if (kind == BINARY_FILE && !code_has_file(workspace->code, missing->binary))
		why = must_format(
			"%s is gone, or is not the file that was recorded. Put it back, or use --symfs.",
			path);
	else
		why = must_format("the code of %s can't be read.", path);
	if (counts_are_all(workspace))
		return TAKE(why);
	return must_format("%" PRIu64 " samples: %s", missing->samples, why);
}
