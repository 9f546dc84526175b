#include "report/output/cutoff.h"

static const double steps[CUTOFF_STEPS] = { 0,	  0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01,
					    0.02, 0.05,	  0.1,	  0.2,	 0.5,	1,     2,
					    5,	  10,	  20,	  50,	 100 };

static size_t step_of(double percent)
{
	size_t step = 0;

	while (step + 1 < CUTOFF_STEPS && percent >= steps[step + 1])
		step++;
	return step;
}

void cutoff_add(struct cutoff *cutoff, double percent, size_t bytes)
{
	cutoff->bytes[step_of(percent)] += bytes;
}

double cutoff_least(const struct cutoff *cutoff, size_t room)
{
	size_t step = CUTOFF_STEPS - 1, taken = cutoff->bytes[step];

	while (step && taken + cutoff->bytes[step - 1] <= room)
		taken += cutoff->bytes[--step];
	return steps[step];
}

double cutoff_next(double percent)
{
	size_t step = step_of(percent);

	return step + 1 < CUTOFF_STEPS ? steps[step + 1] : 2 * percent;
}
