/* Preloaded into prec, it opens the dummy event, which never fires, for each hardware one. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr attr;
	va_list list;
	long rest[5];

	va_start(list, number);
	void *first = va_arg(list, void *);

	for (int i = 0; i < 5; i++)
		rest[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_perf_event_open) {
		attr = *(struct perf_event_attr *)first;
		first = &attr;
		if (attr.type == PERF_TYPE_HARDWARE) {
			attr.type = PERF_TYPE_SOFTWARE;
			attr.config = PERF_COUNT_SW_DUMMY;
		}
	}
	return real(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
