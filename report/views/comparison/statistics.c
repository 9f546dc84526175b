#include "report/views/comparison/statistics.h"

#include <math.h>

/* Beyond this, an estimate from so few runs would leave next to none of them. */
#define MOST_CORRELATION 0.8

static int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* At each end. Three runs of five would leave too few degrees of freedom to see much. */
static size_t count_cut(size_t count)
{
	return count > 5 ? count / 5 : 0;
}

static size_t count_kept(size_t count)
{
	return count - 2 * count_cut(count);
}

static double_vector sorted_copy(const double_vector *values)
{
	double_vector sorted = { must_copy(values->at, values->count * sizeof(double)),
				 values->count, values->count };

	vector_sort(&sorted, compare_doubles);
	return sorted;
}

static double mean_of(const double *values, size_t count)
{
	double sum = 0;

	/* Relative to the first, so that equal values have exactly their own mean. */
	for (size_t i = 0; i < count; i++)
		sum += values[i] - values[0];
	return values[0] + sum / (double)count;
}

double trimmed_mean(const double_vector *values)
{
	AUTO_VECTOR double_vector sorted = sorted_copy(values);

	return mean_of(sorted.at + count_cut(values->count), count_kept(values->count));
}

/* Of the trimmed mean of two values or more, from their winsorized variance. */
struct spread {
	double variance;
	double correlation; /* of each value with the next */
	double freedom;
};

static struct spread spread_of(const double_vector *values)
{
	AUTO_VECTOR double_vector sorted = sorted_copy(values);
	AUTO_FREE double *clamped = must_calloc(values->count, sizeof(*clamped));
	size_t count = values->count, cut = count_cut(count);
	double kept = (double)count_kept(count), squares = 0, products = 0;

	for (size_t i = 0; i < count; i++)
		clamped[i] = MIN(MAX(values->at[i], sorted.at[cut]), sorted.at[count - 1 - cut]);
	double mean = mean_of(clamped, count);

	for (size_t i = 0; i < count; i++) {
		squares += (clamped[i] - mean) * (clamped[i] - mean);
		products += i ? (clamped[i] - mean) * (clamped[i - 1] - mean) : 0;
	}
	return (struct spread){ squares / (kept * (kept - 1)), squares ? products / squares : 0,
				kept - 1 };
}

static struct shift paired_shift(const double_vector sides[SIDES])
{
	AUTO_VECTOR double_vector differences = { 0 };

	for (size_t i = 0; i < sides->count; i++)
		vector_push(&differences, sides[SIDE_NEW].at[i] - sides[SIDE_BASE].at[i]);
	struct spread spread = spread_of(&differences);

	return (struct shift){ trimmed_mean(&differences), sqrt(spread.variance), spread.freedom };
}

/*
 * If the machine's speed drifts, each run resembles the one before, and they tell less than so many
 * independent ones. The variance grows as for an AR(1) process.
 */
static double drifting_variance(struct spread spread)
{
	double correlation = MIN(MAX(spread.correlation, 0), MOST_CORRELATION);

	return spread.variance * (1 + correlation) / (1 - correlation);
}

struct shift shift_between(const double_vector sides[SIDES], bool are_paired)
{
	struct shift shift = { .estimate = trimmed_mean(&sides[SIDE_NEW]) -
					   trimmed_mean(&sides[SIDE_BASE]) };
	double variance = 0, welch = 0;

	if (sides[SIDE_BASE].count < 2 || sides[SIDE_NEW].count < 2)
		return shift;
	if (are_paired)
		return paired_shift(sides);
	for (enum side side = 0; side < SIDES; side++) {
		struct spread spread = spread_of(&sides[side]);
		double own = drifting_variance(spread);

		variance += own;
		welch += own * own / spread.freedom;
	}
	shift.standard_error = sqrt(variance);
	shift.freedom = welch ? MAX(lround(variance * variance / welch), 1) : 1;
	return shift;
}

double shift_margin(struct shift shift, double chance)
{
	return shift.standard_error ? critical_value(chance, shift.freedom) * shift.standard_error
				    : 0;
}

/* The finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double upper_tail(double t, size_t freedom)
{
	if (!freedom)
		return erfc(t / M_SQRT2) / 2;
	double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1, sum = 0;

	for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return (1 - (freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum)) / 2;
}

double critical_value(double chance, size_t freedom)
{
	double low = 0, high = 1000;

	for (int step = 0; step < 40; step++)
		*(upper_tail((low + high) / 2, freedom) > chance ? &low : &high) = (low + high) / 2;
	return high;
}
