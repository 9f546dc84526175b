/* What the units of the C program and its shared library have in common. */
#ifndef CASES_H
#define CASES_H

#include "stage.h"

#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

struct link {
	struct link *next, *prev;
};

struct task {
	long id;
	int priority;
	int state;
	struct link run;
	long deadline;
	struct account *owner;
	char name[32];
};

struct account {
	long uid;
	struct quota *quota;
	long balance;
	long flags;
};

struct quota {
	long used;
	long soft_limit;
	long hard_limit;
};

struct OWN_PAGES library_state {
	long version;
	long requests;
	long failures;
};

extern struct library_state library_state;

/* Defined in other_unit.c only. */
struct connection;

struct connection *open_connection(void);
long connection_timeout(const struct connection *connection);
struct account *find_account(long uid);

void run_flow(void);
void run_layout(void);
void run_storage(void);
void run_traps(void);
void run_reuse(void);
void run_other_unit(void);
void run_library(void);

#endif
