/*
 * program: a --filter expression as a list of tests with forward jumps, and how to run it.
 * prec and its BPF program both compile this header, so they judge a sample alike.
 */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum {
	FILTER_MOST_TESTS = 64,
	FILTER_KEEP = FILTER_MOST_TESTS,
	FILTER_DROP,
	FILTER_CGROUP_DEPTH = 32,
	FILTER_COMM_WORDS = 2,
	LONGEST_COMM = 15,
};

enum filter_term {
	TERM_PID,
	TERM_TID,
	TERM_UID,
	TERM_CPU,
	TERM_IP,
	TERM_ADDRESS,
	TERM_PERIOD,
	TERM_IN_KERNEL,
	NUMERIC_TERMS,
	TERM_COMM = NUMERIC_TERMS,
	TERM_CGROUP,
};

struct filter_test {
	union {
		struct {
			__u64 least;
			__u64 most;
		} range;
		struct {
			__u64 bytes[FILTER_COMM_WORDS];
			__u64 mask[FILTER_COMM_WORDS];
		} comm;
		__u64 cgroup;
	};
	__u32 term; /* enum filter_term */
	/* A later test, FILTER_KEEP or FILTER_DROP. */
	__u16 if_true;
	__u16 if_false;
};

struct filter_program {
	__u32 count;
	__u32 terms; /* a bit for each one that is tested */
	struct filter_test tests[FILTER_MOST_TESTS];
};

/* Only those that the program tests need be filled in. */
struct filter_facts {
	__u64 numbers[NUMERIC_TERMS];
	__u64 comm[FILTER_COMM_WORDS];
	__u64 cgroups[FILTER_CGROUP_DEPTH]; /* the thread's own and those above it; then zeros */
};

#define FILTER_INLINE static inline __attribute__((always_inline))

FILTER_INLINE bool filter_tests_term(const volatile struct filter_program *program,
				     enum filter_term term)
{
	return program->terms >> term & 1;
}

FILTER_INLINE bool filter_test_holds(const volatile struct filter_test *test,
				     const struct filter_facts *facts)
{
	__u32 term = test->term;

	if (term < NUMERIC_TERMS)
		return facts->numbers[term] >= test->range.least &&
		       facts->numbers[term] <= test->range.most;
	if (term == TERM_COMM)
		return (facts->comm[0] & test->comm.mask[0]) == test->comm.bytes[0] &&
		       (facts->comm[1] & test->comm.mask[1]) == test->comm.bytes[1];
	for (int level = 0; level < FILTER_CGROUP_DEPTH; level++)
		if (facts->cgroups[level] == test->cgroup)
			return true;
	return false;
}

/* Counts through the tests and doesn't jump, so that the verifier sees a loop that ends. */
FILTER_INLINE bool filter_program_keeps(const volatile struct filter_program *program,
					const struct filter_facts *facts)
{
	__u32 next = 0;

	for (__u32 i = 0; i < FILTER_MOST_TESTS && next < FILTER_KEEP; i++)
		if (i == next)
			next = filter_test_holds(&program->tests[i], facts)
				       ? program->tests[i].if_true
				       : program->tests[i].if_false;
	return next == FILTER_KEEP;
}
