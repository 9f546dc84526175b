/* Definitions that the other units can't see. */
#include "cases.h"

struct connection {
	long socket;
	long timeout;
	long received;
};

/* layout.c has another type of this name and size. */
struct entry {
	long inode;
	long position;
};

APART struct connection *open_connection(void)
{
	return COLD(struct connection);
}

APART struct account *find_account(long uid)
{
	keep(uid);
	return COLD(struct account);
}

/* Expect: struct connection.timeout */
CASE long connection_timeout(const struct connection *connection)
{
	return connection->timeout;
}

/* Expect: struct entry.position */
CASE long namesake_there(const struct entry *entry)
{
	return entry->position;
}

void run_other_unit(void)
{
	keep(namesake_there(COLD(struct entry)));
}
