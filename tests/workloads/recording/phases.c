/*
 * phases ORDERS ACKS: turns sampling on and off between its phases, through those FIFOs. In each it
 * works for 60 ms, and then sleeps as long. Only the phases called "wanted" should be recorded.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spin.h"

static int orders, acks;
static volatile long counter;

static void order(const char *line)
{
	char ack[5];

	if (write(orders, line, strlen(line)) < 0 || read(acks, ack, sizeof(ack)) != sizeof(ack) ||
	    strcmp(ack, "ack\n") != 0)
		exit(1);
}

#define PHASE(name)                                                                                \
	__attribute__((noinline)) void name(void)                                                  \
	{                                                                                          \
		spin(60, &counter);                                                                \
		usleep(60000);                                                                     \
		counter = __LINE__;                                                                \
	}

PHASE(warm_up)
PHASE(first_wanted)
PHASE(between)
PHASE(second_wanted)
PHASE(clean_up)

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	orders = open(argv[1], O_WRONLY);
	acks = open(argv[2], O_RDONLY);
	warm_up();
	order("enable\n");
	first_wanted();
	order(" Disable \r\n");
	between();
	order("enable");
	second_wanted();
	order(argc > 3 ? argv[3] : "disable\n");
	clean_up();
	order("enable\n");
	return 0;
}
