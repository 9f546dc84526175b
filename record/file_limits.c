#include "record/file_limits.h"

#include "common/base/clock.h"
#include "common/base/text.h"

enum {
	GUESSED_SAMPLE_BYTES = 32 /* before any is written; names make the first ones dear */
};

/* As perf names its files: the local time, to a hundredth of a second. */
static uint64_t timestamp(void)
{
	uint64_t now = clock_ns(CLOCK_REALTIME);
	char digits[32] = "";

	strftime(digits, sizeof(digits), "%Y%m%d%H%M%S",
		 localtime_r(&(time_t){ now / NS_PER_SECOND }, &(struct tm){ 0 }));
	return strtoull(digits, NULL, 10) * 100 + now % NS_PER_SECOND / (10 * NS_PER_MS);
}

struct error *file_limits_close(struct file_limits *limits)
{
	uint64_t most = limits->options->switching.most_files;
	string_vector *kept = &limits->kept;
	char *name;

	if (!limits->options->switching.is_on)
		return output_close(limits->output);
	TRY(output_put_away(limits->output, timestamp(), &name));
	vector_push(kept, name);
	if (most && kept->count > most) {
		unlink(kept->at[0]);
		free(kept->at[0]);
		memmove(kept->at, kept->at + 1, --kept->count * sizeof(*kept->at));
	}
	return NULL;
}

static struct error *advance(void *context)
{
	struct file_limits *limits = context;

	TRY(file_limits_close(limits));
	output_free(limits->output);
	output_claim(limits->output, limits->options->output);
	TRY(output_open(limits->output));
	/* If another recorder has the name, this one goes on under a spare one. */
	error_discard(output_commit(limits->output));
	return NULL;
}

struct file_series file_limits_init(struct file_limits *limits,
				    const struct record_options *options, struct output *output)
{
	uint64_t interval = options->switching.interval;

	*limits = (struct file_limits){ options, output,
					.next_switch = interval ? now_ns() + interval : 0 };
	return (struct file_series){ limits, options->switching.is_on ? advance : NULL };
}

/* Leaves room for the last round and the end of the file. */
static bool is_full(uint64_t bytes, uint64_t limit)
{
	return limit && bytes >= limit - limit / 16;
}

/* A batch's size is known only once it is written, so near a limit that is done early. */
static uint64_t bytes_to_come(const struct pipeline_progress *progress)
{
	const struct writing_progress *written = &progress->written;
	uint64_t samples =
		progress->counts.samples - MIN(written->samples, progress->counts.samples);

	return samples * (written->samples ? howmany(written->bytes, written->samples)
					   : GUESSED_SAMPLE_BYTES);
}

bool file_limits_apply(struct file_limits *limits, struct pipeline *pipeline,
		       const struct pipeline_progress *progress, bool was_signalled)
{
	const struct writing_progress *written = &progress->written;
	uint64_t most = limits->options->max_size, each = limits->options->switching.size;
	uint64_t coming = bytes_to_come(progress), now = now_ns();
	bool is_time = limits->next_switch && now >= limits->next_switch;

	if (is_full(written->bytes, most))
		return false;
	if (is_time)
		limits->next_switch =
			MAX(limits->next_switch + limits->options->switching.interval, now);
	if (is_time || was_signalled ||
	    (is_full(written->file_bytes, each) && written->switches >= limits->switches)) {
		limits->switches = written->switches + 1;
		pipeline_ask_for_flush(pipeline, true);
	} else if (written->samples >= limits->samples_at_flush &&
		   (is_full(written->bytes + coming, most) ||
		    is_full(written->file_bytes + coming, each))) {
		limits->samples_at_flush = progress->counts.samples;
		pipeline_ask_for_flush(pipeline, false);
	}
	return true;
}

char *file_limits_title(const struct file_limits *limits)
{
	const string_vector *kept = &limits->kept;

	if (kept->count > 1)
		return must_format("%zu files, from %s on", kept->count,
				   text_base_name(kept->at[0]));
	return must_strdup(kept->count ? kept->at[0] : limits->output->name);
}

void file_limits_free(struct file_limits *limits)
{
	string_vector_free(&limits->kept);
}
