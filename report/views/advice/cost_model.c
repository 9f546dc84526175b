#include "report/views/advice/cost_model.h"

#include <math.h>

/* A typical machine. Other programs take a part of L3, so several sizes are averaged. */
#define L2_BYTES ((double)USUAL_L2_SIZE)
static const double l3_bytes[] = { 4 << 20, 8 << 20, 16 << 20, 32 << 20 };

#define DRAM_TO_L3 8.0	  /* the ratio of their latencies */
#define EXPOSED_WAIT 0.85 /* the part of a wait that hides no work */

enum {
	/* Prefetchers fetch a stream's lines in pairs. */
	STREAM_UNIT = 2 * CACHE_LINE,
	/* Skews that are closer than this make little difference. */
	FINEST_SKEW = 4,
};

/* A use, in some layout. */
struct extent {
	uint64_t start;
	uint64_t end;
	double chance;
	double wait;
};

struct position {
	uint64_t offset;
	size_t part;
};

/* What a visit costs in some layout. */
struct fetches {
	double lines;	  /* of an object that is reached by itself */
	double units;	  /* for each object of a stream, in lines */
	double bandwidth; /* the same, with the gaps between them */
	double resident;  /* lines for each object, with its company */
	double cache;	  /* the same, with the gaps between them */
};

struct baseline {
	struct fetches fetches;
	double line_wait; /* the wait for each line but the first */
};

struct cost_model {
	const struct type_usage *usage;
	const struct arrangement *parts;
	size_t part_count;
	struct position *positions; /* of each member */
	VECTOR(struct extent) extents;
	struct baseline *baselines; /* of each visit */
	double objects;		    /* that are in use; 0 if that is not known */
};

double cost_model_gain(const struct type_usage *usage, double wait)
{
	return usage->measure == MEASURE_TIME ? EXPOSED_WAIT * wait : wait;
}

static void set_layout(struct cost_model *model, const struct arrangement *parts, size_t count)
{
	model->parts = parts;
	model->part_count = count;
	for (size_t part = 0; part < count; part++)
		vector_each(placed, &parts[part].members)
			if (!placed->is_link)
				model->positions[placed->member - parts->type->members] =
					(struct position){ placed->first_bit / 8, part };
}

static bool is_large(const struct use *use)
{
	return use->end - use->start > CACHE_LINE;
}

/* Sorts the uses that lie in `part` by their place in it. */
static void set_extents(struct cost_model *model, const use_vector *uses, size_t part,
			bool with_large)
{
	model->extents.count = 0;
	vector_each(use, uses) {
		struct position at = model->positions[use->member];
		uint64_t start = at.offset + use->start;

		if (at.part == part && (with_large || !is_large(use)))
			vector_insert(
				&model->extents,
				vector_partition_point(it, &model->extents, it->start <= start),
				{ start, at.offset + use->end, use->chance, use->wait });
	}
}

/* How many blocks of `unit` bytes `count` objects take. Each is as likely as its likeliest use. */
static double count_units(const struct cost_model *model, uint64_t unit, uint64_t skew,
			  uint64_t stride, size_t count)
{
	uint64_t last = UINT64_MAX;
	double units = 0, chance = 0;

	for (size_t i = 0; i < count; i++, skew += stride) {
		vector_each(extent, &model->extents) {
			uint64_t first = (skew + extent->start) / unit,
				 final = (skew + extent->end - 1) / unit;

			if (last == UINT64_MAX || first > last) {
				last = first;
				chance = 0;
			}
			units += MAX(extent->chance - chance, 0);
			chance = MAX(chance, extent->chance);
			if (final > last) {
				units += extent->chance * (double)(final - last);
				last = final;
				chance = extent->chance;
			}
		}
	}
	return units;
}

/* Of a part: the parts that are split off come from arrays or pools. */
static uint64_t stride_of(const struct cost_model *model, size_t part)
{
	return spacing_stride(part ? SPACING_ARRAY : model->usage->spacing,
			      model->parts[part].size);
}

/* The first skew, and the step to the others. */
static uint64_t first_skew(const struct cost_model *model, size_t part, uint64_t *step)
{
	uint64_t stride = stride_of(model, part);

	*step = stride ? gcd(stride, CACHE_LINE) : model->usage->skew_step;
	*step = MAX(MAX(*step, FINEST_SKEW), gcd(model->parts[part].alignment, CACHE_LINE));
	return model->usage->skew % *step & -model->parts[part].alignment;
}

static double lines_alone(const struct cost_model *model, size_t part)
{
	uint64_t step;
	double lines = 0;

	for (uint64_t skew = first_skew(model, part, &step); skew < CACHE_LINE; skew += step)
		lines += count_units(model, CACHE_LINE, skew, 0, 1);
	return lines * (double)step / CACHE_LINE;
}

/* For each of many neighbours, which may share them. */
static double lines_in_row(const struct cost_model *model, size_t part, uint64_t unit)
{
	uint64_t stride = stride_of(model, part), step, skew = first_skew(model, part, &step);

	if (!stride)
		return lines_alone(model, part);
	size_t period = unit / gcd(stride, unit);
	double units = count_units(model, unit, skew, stride, period + 1) -
		       count_units(model, unit, skew, stride, 1);

	return units / (double)period * (double)unit / CACHE_LINE;
}

/* The lines between those in use cost something too: they are prefetched, and fill the TLB. */
static double with_gaps(const struct cost_model *model, size_t part, double lines)
{
	double spanned = (double)(stride_of(model, part) ?: model->parts[part].size) / CACHE_LINE;

	return sqrt(lines * MAX(lines, spanned));
}

static struct fetches fetches_of(struct cost_model *model, const struct visit *visit)
{
	struct fetches fetches = { 0 };

	for (size_t part = 0; part < model->part_count; part++) {
		/* No layout brings a large array into the line of another member. */
		set_extents(model, &visit->uses, part, false);
		fetches.lines += lines_alone(model, part);
		if (visit_is_sequential(visit)) {
			set_extents(model, &visit->uses, part, true);
			double units = lines_in_row(model, part, STREAM_UNIT);

			fetches.units += units;
			fetches.bandwidth +=
				stride_of(model, part) ? with_gaps(model, part, units) : units;
		}
		set_extents(model, &visit->company, part, true);
		double resident = lines_in_row(model, part, CACHE_LINE);

		fetches.resident += resident;
		fetches.cache += with_gaps(model, part, resident);
	}
	return fetches;
}

/* The wait for the costliest line, which remains even if all the members move into it. */
static double first_wait(const struct cost_model *model, uint64_t skew)
{
	double most = 0, wait = 0;
	uint64_t line = UINT64_MAX;

	vector_each(extent, &model->extents) {
		wait = extent->wait + ((skew + extent->start) / CACHE_LINE == line ? wait : 0);
		line = (skew + extent->start) / CACHE_LINE;
		most = MAX(most, wait);
	}
	return most;
}

/*
 * What one line less would save. A line that is waited for as long as the first was fetched after
 * it. One with a short wait was fetched beside it, and most of that wait would move to the first.
 */
static double line_wait_of(struct cost_model *model, const struct visit *visit, double lines)
{
	double all = 0, first = visit->wait;
	uint64_t step;

	set_extents(model, &visit->uses, 0, false);
	vector_each(extent, &model->extents)
		all += extent->wait;
	for (uint64_t skew = first_skew(model, 0, &step); skew < CACHE_LINE; skew += step)
		first = MIN(first, first_wait(model, skew));
	if (lines <= 1 || !first)
		return 0;
	double mean = MIN((all - first) / (lines - 1), all / lines);
	double serial = MIN(mean / first, 1);

	/* Elsewhere any miss holds up the next objects' misses, but in a chase only the links
	 * count. */
	return mean * serial * (visit->pattern == PATTERN_CHASE ? serial : 1);
}

static void set_baselines(struct cost_model *model)
{
	const struct type_usage *usage = model->usage;
	uint64_t stride = stride_of(model, 0);
	double most_resident = 0;

	for (size_t i = 0; i < usage->visits.count; i++) {
		struct baseline *base = &model->baselines[i];

		base->fetches = fetches_of(model, &usage->visits.at[i]);
		base->line_wait = line_wait_of(model, &usage->visits.at[i], base->fetches.lines);
		most_resident = MAX(most_resident, base->fetches.resident);
	}
	double reached = most_resident ? (double)usage->reach / (most_resident * CACHE_LINE) : 0,
	       spanned = stride ? (double)usage->span / (double)stride : 0;

	/* If some are hotter than others, as in a tree, the first is too low and the second too
	 * high. */
	model->objects = reached && spanned ? sqrt(reached * spanned) : reached + spanned;
}

struct cost_model *cost_model_create(const struct type_usage *usage,
				     const struct arrangement *declared)
{
	struct cost_model *model = NEW(struct cost_model);

	model->usage = usage;
	model->positions = must_calloc(declared->members.count, sizeof(*model->positions));
	model->baselines = must_calloc(usage->visits.count, sizeof(*model->baselines));
	set_layout(model, declared, 1);
	set_baselines(model);
	return model;
}

void cost_model_destroy(struct cost_model *model)
{
	if (!model)
		return;
	free(model->positions);
	free(model->baselines);
	vector_free(&model->extents);
	free(model);
}

/* The mean wait of a random access to that many bytes, in latencies of L3. */
static double wait_over(double bytes)
{
	const size_t sizes = ARRAY_SIZE(l3_bytes);
	double wait = MAX(1 - L2_BYTES / bytes, 0);

	for (size_t i = 0; i < sizes; i++)
		wait += (DRAM_TO_L3 - 1) * MAX(1 - l3_bytes[i] / bytes, 0) / (double)sizes;
	return wait;
}

/* Other data is taken to fill the cache in proportion to its misses. */
static double capacity_factor(const struct cost_model *model, const struct baseline *base,
			      struct fetches after)
{
	double bytes = model->objects * CACHE_LINE;
	double all = bytes *
		     (base->fetches.cache + base->fetches.resident * (1 / model->usage->share - 1));

	if (all < 2 * L2_BYTES)
		return 1;
	return wait_over(all + bytes * (after.cache - base->fetches.cache)) / wait_over(all);
}

static double scattered_wait(const struct cost_model *model, const struct visit *visit,
			     const struct baseline *base, struct fetches after)
{
	double more = after.lines - base->fetches.lines;
	/* A further line overlaps the others by half, unless it is behind a pointer. */
	double new_line = visit->wait / MAX(base->fetches.lines, 1) /
			  (model->part_count > 1 && model->usage->spacing != SPACING_ARRAY ? 1 : 2);

	return (visit->wait +
		more * (more < 0 ? base->line_wait : MAX(base->line_wait, new_line))) *
	       capacity_factor(model, base, after);
}

static double wait_after(struct cost_model *model, size_t index)
{
	const struct visit *visit = &model->usage->visits.at[index];
	const struct baseline *base = &model->baselines[index];
	struct fetches after = fetches_of(model, visit);
	double scattered = scattered_wait(model, visit, base, after);

	if (!base->fetches.units)
		return scattered;
	double streamed = visit->wait * after.bandwidth / base->fetches.bandwidth;

	return visit->pattern == PATTERN_RUNS ? (streamed + scattered) / 2 : streamed;
}

double cost_model_saving(struct cost_model *model, const struct arrangement *parts, size_t count)
{
	double saving = 0;

	set_layout(model, parts, count);
	for (size_t i = 0; i < model->usage->visits.count; i++) {
		double saved = model->usage->visits.at[i].wait - wait_after(model, i);

		saving += saved > 0 ? cost_model_gain(model->usage, saved) : saved;
	}
	return saving;
}

struct traffic cost_model_traffic(struct cost_model *model, size_t index,
				  const struct arrangement *parts, size_t count)
{
	const struct visit *visit = &model->usage->visits.at[index];

	set_layout(model, parts, count);
	struct fetches fetches = fetches_of(model, visit);
	struct traffic traffic = { .lines = fetches.units ?: fetches.lines,
				   .footprint = model->objects * fetches.resident * CACHE_LINE };

	for (size_t part = 0; part < count; part++) {
		set_extents(model, &visit->uses, part, true);
		traffic.used_bytes += count_units(model, 1, 0, 0, 1);
	}
	return traffic;
}
