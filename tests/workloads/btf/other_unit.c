/* Namesakes, and a definition that the other units can't see. */
#include "cases.h"

struct secret {
	long owner;
	long code;
};

APART struct secret *open_secret(void)
{
	return COLD(struct secret);
}

/* main.c has the cases of these names. */
static APART long namesake(struct apple *apple)
{
	return apple->weight;
}

/* This one leaves no symbol. */
INLINE long hidden_namesake(struct apple *apple)
{
	return apple->weight;
}

void run_other_unit(void)
{
	keep(hidden_namesake(WARM(struct apple)));
	keep(namesake(WARM(struct apple)));
}
