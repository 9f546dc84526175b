#include "format/prec/sample_sums.h"

#include "common/model/batch.h"

struct site_sum {
	uint64_t samples, period;
};

static void add_up(struct narrow_column sites, size_t first, size_t end, uint64_t period,
		   struct site_sum *sums)
{
	for (size_t i = first; i < end; i++) {
		struct site_sum *sum = &sums[narrow_number(sites, i)];

		sum->samples++;
		sum->period += period;
	}
}

/* Leaves the sums zero. */
static void add_rows(struct batch *batch, struct site_sum *sums, uint64_t cpu)
{
	size_t row = batch->repeats.count, site_count = batch->sites.count;
	u64_vector *filled[] = { &batch->columns[COLUMN_SITE], &batch->columns[COLUMN_CPU],
				 &batch->columns[COLUMN_PERIOD], &batch->repeats };

	for (size_t i = 0; i < ARRAY_SIZE(filled); i++)
		vector_reserve(filled[i], row + site_count);
	uint64_t *sites = filled[0]->at, *cpus = filled[1]->at, *periods = filled[2]->at,
		 *repeats = filled[3]->at;

	for (size_t site = 0; site < site_count; site++) {
		struct site_sum sum = sums[site];

		sums[site] = (struct site_sum){ 0 };
		sites[row] = site;
		cpus[row] = cpu;
		periods[row] = sum.period;
		repeats[row] = sum.samples;
		row += sum.samples != 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(filled); i++)
		filled[i]->count = row;
}

static bool are_cpus(const column_run_vector *runs)
{
	vector_each(run, runs)
		if (run->value > MAX_CPUS)
			return false;
	return true;
}

bool sample_sums_decode(struct table_codec *codec, struct table_destination to,
			const struct cursor *stored)
{
	struct batch *batch = to.holder;
	size_t count = batch->sample_count, site_count = batch->sites.count, first = 0;
	struct cursor stored_cpus =
		to.columns & BIT(COLUMN_CPU) ? stored[COLUMN_CPU] : (struct cursor){ 0 };
	AUTO_VECTOR column_run_vector cpus = { 0 }, periods = { 0 };
	struct narrow_column sites;

	/* With more runs than these, the sums would cost more than they save. */
	if (!site_count ||
	    !column_decode_runs(&codec->columns, stored_cpus, count, count / site_count, &cpus) ||
	    !are_cpus(&cpus) ||
	    !column_decode_runs(&codec->columns, stored[COLUMN_PERIOD], count, count / 4,
				&periods) ||
	    !column_decode_narrow(&codec->columns, stored[COLUMN_SITE], count, &sites) ||
	    sites.base >= site_count || sites.largest >= site_count - sites.base)
		return false;
	AUTO_FREE struct site_sum *sums = must_calloc(site_count, sizeof(*sums));

	for (const struct column_run *cpu = cpus.at, *period = periods.at; first < count;) {
		size_t end = MIN(cpu->end, period->end);

		add_up(sites, first, end, period->value, sums + sites.base);
		if (end == cpu->end)
			add_rows(batch, sums, cpu++->value);
		period += end == period->end;
		first = end;
	}
	return true;
}
