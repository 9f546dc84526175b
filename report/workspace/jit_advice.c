#include "report/workspace/jit_advice.h"

#include "common/base/text.h"

static const char *flag_for_runtime(const struct catalog *catalog)
{
	static const char node[] =
		"run node with --perf-prof; or for a live view, or if it outlives the recording, with --perf-basic-prof";
	static const char *const runtimes[][2] = {
		{ "libjvm",
		  "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer" },
		{ "node", node },
		{ "libnode", node },
		{ "libcoreclr", "run .NET with DOTNET_PerfMapEnabled=1" },
		{ "beam", "run erl with +JPperf true" },
		{ "libjulia", "run julia with ENABLE_JITPROFILING=1" },
		{ "ruby", "run ruby with --yjit-perf" },
		{ "libruby", "run ruby with --yjit-perf" },
		{ "wasmtime", "run wasmtime with --profile=jitdump" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		vector_each(binary, &catalog->binaries)
			if (text_starts_with(text_base_name(binary->paths.at[0]), runtimes[i][0]))
				return runtimes[i][1];
	return "have its runtime write /tmp/perf-PID.map, or a jitdump";
}

void jit_advice_note_nameless(struct workspace *workspace)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	uint64_t all = 0, nameless = 0;

	vector_each(cell, &workspace->profile.cells) {
		const struct catalog_function *function =
			catalog->functions.count ? &catalog->functions.at[cell->key.function]
						 : NULL;

		all += cell->cost.samples;
		if (function && !*function->key.name &&
		    catalog->binaries.at[function->key.binary].kind == BINARY_ANONYMOUS)
			nameless += cell->cost.samples;
	}
	if (nameless > all / 10)
		note_add(workspace, NOTE_HINT,
			 "%.0f%% of the samples are in JIT code that has no names\n%s",
			 100.0 * (double)nameless / (double)all, flag_for_runtime(catalog));
}
