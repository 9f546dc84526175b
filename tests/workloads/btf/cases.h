/* What the units share of a program that tests what BTF can and can't tell. */
#ifndef BTF_CASES_H
#define BTF_CASES_H

#include "../exact/stage.h"

struct apple {
	long pips;
	long weight;
};

struct brick {
	long width;
	long height;
};

/* Defined in other_unit.c only. */
struct secret;

void run_conventions(void);
void run_other_unit(void);
struct secret *open_secret(void);

#endif
