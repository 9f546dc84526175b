#include "tests/support/fake_kernel.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "common/arch/arch.h"
#include "common/base/numbers.h"
#include "tests/support/fake_pmus.h"
#include "tests/support/unit.h"

enum {
	FIRST_ID = 1000,
	COUNT_OF_EVERY_EVENT = 777,
};

void fake_write(const struct fake_kernel *fake, const char *text, const char *path_format, ...)
{
	va_list arguments;

	va_start(arguments, path_format);
	AUTO_FREE char *relative = must_vformat(path_format, arguments);

	va_end(arguments);
	AUTO_FREE char *path = must_format("%s/%s", fake->root, relative);

	for (char *slash = path + strlen(fake->root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	AUTO(close_file) FILE *file = fopen(path, "we");

	assert_non_null(file);
	fprintf(file, "%s\n", text);
}

static void set_paranoid(struct fake_kernel *fake, int paranoid)
{
	AUTO_FREE char *text = must_format("%d", paranoid);

	fake->paranoid = paranoid;
	fake_write(fake, text, "proc/sys/kernel/perf_event_paranoid");
}

void fake_become_user(struct fake_kernel *fake, int paranoid)
{
	fake->is_root = false;
	set_paranoid(fake, paranoid);
	if (paranoid > 1)
		fake_write(fake, "0000000000000000 T _text", "proc/kallsyms");
}

void fake_set_max_rate(struct fake_kernel *fake, uint64_t rate)
{
	AUTO_FREE char *text = must_format("%" PRIu64, rate);

	fake->max_rate = rate;
	fake_write(fake, text, "proc/sys/kernel/perf_event_max_sample_rate");
}

void fake_add_thread(struct fake_kernel *fake, pid_t pid, struct fake_thread thread)
{
	vector_push(&fake->threads, thread);
	fake_write(fake, "worker", "proc/%d/task/%d/comm", pid, thread.tid);
}

void fake_miss_ticks(struct fake_kernel *fake, uint64_t count)
{
	vector_each(event, &fake->events)
		if (event->pmu == PERF_TYPE_SOFTWARE &&
		    event->attr.config <= PERF_COUNT_SW_TASK_CLOCK)
			event->lost += count;
}

static int check_attr(const struct fake_kernel *fake, const struct perf_event_attr *attr)
{
	uint64_t type = attr->sample_type;

	if (fake->version < 512 && (attr->build_id || (type & PERF_SAMPLE_WEIGHT_STRUCT)))
		return EINVAL;
	if (fake->version < 600 && (attr->read_format & PERF_FORMAT_LOST))
		return EINVAL;
	if (attr->inherit && (type & PERF_SAMPLE_READ) &&
	    (fake->version < 612 || !(type & PERF_SAMPLE_TID)))
		return EINVAL;
	if ((type & PERF_SAMPLE_WEIGHT) && (type & PERF_SAMPLE_WEIGHT_STRUCT))
		return EINVAL;
	if ((type & PERF_SAMPLE_REGS_USER) && !attr->sample_regs_user)
		return EINVAL;
	if ((type & PERF_SAMPLE_REGS_INTR) && !attr->sample_regs_intr)
		return EINVAL;
	if ((type & PERF_SAMPLE_STACK_USER) &&
	    (attr->sample_stack_user % 8 || attr->sample_stack_user >= UINT16_MAX))
		return EINVAL;
	return attr->freq && attr->sample_freq > fake->max_rate ? EINVAL : 0;
}

static int check_privilege(const struct fake_kernel *fake, const struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool sees_kernel = !attr->exclude_kernel || ((attr->sample_type & PERF_SAMPLE_CALLCHAIN) &&
						     !attr->exclude_callchain_kernel);

	if (fake->is_locked_down && (attr->sample_type & PERF_SAMPLE_REGS_INTR))
		return EPERM;
	if (fake->is_root)
		return 0;
	if (fake->paranoid > 2 || (fake->paranoid > 1 && sees_kernel) ||
	    (fake->paranoid > 0 && event->tid < 0))
		return EACCES;
	return 0;
}

static int check_target(const struct fake_kernel *fake, const struct fake_event *event)
{
	if (event->cpu > FAKE_CPUS || (event->cpu < 0 && event->tid < 0))
		return EINVAL;
	if (event->tid <= 0)
		return event->tid && event->cpu == FAKE_CPUS ? ENODEV : 0;
	vector_each(thread, &fake->threads)
		if (thread->tid == event->tid && !thread->has_exited)
			return thread->is_foreign && !fake->is_root ? EACCES : 0;
	return ESRCH;
}

static int check_leader(const struct fake_kernel *fake, const struct fake_event *event)
{
	if ((size_t)event->leader == fake->events.count)
		return 0;
	const struct fake_event *leader = &fake->events.at[event->leader];

	if (!leader->is_open)
		return EBADF;
	if (leader->leader != event->leader || leader->tid != event->tid ||
	    leader->cpu != event->cpu || leader->attr.inherit != event->attr.inherit ||
	    leader->attr.clockid != event->attr.clockid)
		return EINVAL;
	return 0;
}

int fake_open(struct fake_kernel *fake, struct perf_event_attr attr, pid_t tid, int cpu,
	      int group_fd)
{
	int fd = fake->events.count;
	struct fake_event event = {
		.attr = attr,
		.tid = tid,
		.cpu = cpu,
		.leader = group_fd < 0 ? fd : group_fd,
		.is_open = true,
		.is_enabled = !attr.disabled,
	};

	if (fake->before_open)
		fake->before_open(fake, tid);
	int error = fake->blocked_with ?: check_attr(fake, &attr);

	error = error ?: check_privilege(fake, &event);
	error = error ?: fake->open_count >= fake->most_files ? EMFILE : 0;
	error = error ?: check_target(fake, &event);
	error = error ?: check_leader(fake, &event);
	error = error ?: fake_pmus_admit(fake, &event);
	if (error)
		return -error;
	vector_push(&fake->events, event);
	fake->open_count++;
	fake->enable_count += event.is_enabled && group_fd < 0;
	return fd;
}

static int open_event(void *context, struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd)
{
	int result = fake_open(context, *attr, tid, cpu, group_fd);

	if (result < 0)
		errno = -result;
	return MAX(result, -1);
}

static struct fake_event *event_of(const struct fake_kernel *fake, int fd)
{
	assert_in_range(fd, 0, fake->events.count - 1);
	assert_true(fake->events.at[fd].is_open);
	return &fake->events.at[fd];
}

static void write_sample(const struct fake_event *event, uint64_t word)
{
	struct {
		struct perf_event_header header;
		uint64_t word;
	} sample = { { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(sample) }, word };

	memcpy((char *)event->ring + getpagesize() + event->ring->data_head, &sample,
	       sizeof(sample));
	event->ring->data_head += sizeof(sample);
}

static void write_ticks(struct fake_ticks ticks, const struct fake_event *event)
{
	const void *link = &link;
	struct skid_loop loop = { .link = link };

	arch_of_host()->run_skid_loop(&loop, 1);
	while (ticks.on_load--)
		write_sample(event, loop.load);
	while (ticks.on_next--)
		write_sample(event, loop.next);
	while (ticks.elsewhere--)
		write_sample(event, 2 * loop.next - loop.load);
}

/* A throttle comes first, as other records may. */
static void write_samples(const struct fake_kernel *fake, const struct fake_event *event)
{
	struct perf_event_header throttle = { PERF_RECORD_THROTTLE, 0, 32 };

	memcpy((char *)event->ring + getpagesize(), &throttle, sizeof(throttle));
	event->ring->data_head = throttle.size;
	if (event->attr.type == PERF_TYPE_SOFTWARE) {
		assert_int_equal(event->attr.sample_type, PERF_SAMPLE_IP);
		write_ticks(fake->ticks, event);
		return;
	}
	assert_int_equal(event->attr.sample_type, PERF_SAMPLE_DATA_SRC);
	for (int i = 0; i < 2 && fake_pmus_interrupt(fake, event); i++)
		write_sample(event, fake_pmus_data_source(fake, event, i));
}

static int control_event(void *context, int fd, unsigned long request, unsigned long argument)
{
	struct fake_kernel *fake = context;
	struct fake_event *event = event_of(fake, fd);

	if (request == PERF_EVENT_IOC_ID) {
		*(uint64_t *)argument = FIRST_ID + fd;
	} else if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE) {
		event->is_enabled = request == PERF_EVENT_IOC_ENABLE;
		fake->enable_count += event->is_enabled && !event->ring;
		if (event->is_enabled && event->ring)
			write_samples(fake, event);
	} else {
		errno = ENOTTY;
		return -1;
	}
	return 0;
}

static void append_count(const struct fake_kernel *fake, int fd, uint64_t format, u64_vector *words)
{
	vector_push(words, COUNT_OF_EVERY_EVENT);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		vector_push(words, fake->is_crowded ? 0 : NS_PER_SECOND);
	if (format & PERF_FORMAT_ID)
		vector_push(words, FIRST_ID + fd);
	if (format & PERF_FORMAT_LOST)
		vector_push(words, fake->events.at[fd].lost);
}

static ssize_t read_event(void *context, int fd, void *bytes, size_t size)
{
	const struct fake_kernel *fake = context;
	const struct fake_event *event = event_of(fake, fd);
	uint64_t format = event->attr.read_format;
	AUTO_VECTOR u64_vector words = { 0 };

	if (format & PERF_FORMAT_GROUP) {
		vector_push(&words, 0);
		vector_each(member, &fake->events) {
			if (member->is_open && member->leader == event->leader) {
				words.at[0]++;
				append_count(fake, member - fake->events.at, format, &words);
			}
		}
	} else {
		append_count(fake, fd, format, &words);
	}
	if (size < words.count * sizeof(*words.at)) {
		errno = ENOSPC;
		return -1;
	}
	memcpy(bytes, words.at, words.count * sizeof(*words.at));
	return words.count * sizeof(*words.at);
}

static int close_event(void *context, int fd)
{
	struct fake_kernel *fake = context;

	event_of(fake, fd)->is_open = false;
	fake->open_count--;
	return 0;
}

static void *map_ring(void *context, int fd, size_t size)
{
	return event_of(context, fd)->ring = must_calloc(size, 1);
}

static void unmap_ring(void *context, void *ring, size_t size)
{
	(void)context, (void)size;
	free(ring);
}

static uint32_t release_of(void *context)
{
	const struct fake_kernel *fake = context;

	return KERNEL_RELEASE(fake->version / 100, fake->version % 100);
}

void fake_close_all(struct fake_kernel *fake)
{
	vector_each(event, &fake->events)
		event->is_open = false;
	fake->open_count = 0;
}

struct fake_kernel *fake_kernel_new(enum fake_model model)
{
	struct fake_kernel *fake = NEW(struct fake_kernel);
	char *root = must_format("%s/prec-machine-XXXXXX", getenv("TMPDIR") ?: "/tmp");

	assert_non_null(mkdtemp(root));
	*fake = (struct fake_kernel){
		.kernel = { root, fake, open_event, control_event, read_event, close_event, false,
			    map_ring, unmap_ring, .release = release_of },
		.root = root,
		.model = model,
		.version = model == FAKE_ZEN5 ? 615 : 612,
		.is_root = true,
		.ticks = { .on_next = 100 },
		.most_files = SIZE_MAX,
	};
	set_paranoid(fake, 2);
	fake_set_max_rate(fake, 100000);
	fake_write(fake, "0-3", "sys/devices/system/cpu/online");
	fake_write(fake, "0", "sys/devices/system/cpu/cpu4/online");
	fake_write(fake, "0000000000000000 A fixed_percpu_data\nffffffff81000000 T _text",
		   "proc/kallsyms");
	fake_add_thread(fake, FAKE_PID, (struct fake_thread){ .tid = FAKE_PID });
	fake_pmus_describe(fake);
	return fake;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	return remove(path);
}

void fake_kernel_destroy(struct fake_kernel *fake)
{
	size_t left_open = fake->open_count;

	nftw(fake->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	free(fake->root);
	vector_free(&fake->threads);
	vector_free(&fake->events);
	free(fake);
	assert_int_equal(left_open, 0);
}
