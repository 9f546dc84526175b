/* views: the first byte of a recording's fuzz input picks prep's options; the rest is the file. */
#pragma once

#include "tests/fuzz/fuzz.h"
#include "tests/support/fake_cores.h"
#include "tests/support/run_prep.h"

/* Paths in the file are only read, and nothing asks for --debuginfod. */
static inline void fuzz_view(const uint8_t *data, size_t size)
{
	static const char *const views[] = {
		"--header -n",
		"--sort cpu,pid,tid,host,time --format json",
		"--sort srcline,type,member,cacheline,mem --weight",
		"--data-type",
		"--data-type=node --format json",
		"--annotate",
		"--annotate --format json",
		"--contention",
		"--advise",
		"--sort sym --children -g",
		"--format folded",
		"--format script",
		"--format pprof",
		"--format html",
		"--data-type --format csv",
		"--sort dso,srcfile --format markdown --time 10%-90% --symbols *a*",
		"--diff @ --fail-on-growth 1 --fail-on-slowdown 0 --fail-if sym=*>50",
		"--diff @ --data-type --fail-if member=*>50",
		"--pack /dev/null",
		"--summary --diff @",
		"--format html --diff @ --children --sort time,member,sym",
	};

	if (!size)
		return;
	const char *view = views[*data % ARRAY_SIZE(views)];

	/* With one thread, an input always takes the same path. */
	fake_cores_set(1);
	AUTO(prep_outcome_free) struct prep_outcome outcome = run_prep(data + 1, size - 1, view);

	REQUIRE(!outcome.status || *outcome.complaint);
	REQUIRE(outcome.status != 2 || strstr(outcome.complaint, "/proc/self/fd/") ||
		strstr(outcome.complaint, "callgrind's counts") || strstr(view, "--diff"));
}
