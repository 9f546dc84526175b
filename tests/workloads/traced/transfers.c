/* transfers ROUNDS: moves large blocks by calls that block until all is moved, and checks each. */
#include <fcntl.h>
#include <netinet/in.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "work.h"

enum {
	SIZE = 2 << 20,
	WAYS = 6,
	MESSAGES = 256,
};

static uint32_t block[SIZE / 4], received[SIZE / 4];
static int file;

static struct iovec *in_parts(void *bytes)
{
	static struct iovec parts[4];

	parts[0] = (struct iovec){ bytes, 700001 };
	parts[1] = (struct iovec){ NULL, 0 };
	parts[2] = (struct iovec){ (char *)bytes + 700001, 9 };
	parts[3] = (struct iovec){ (char *)bytes + 700010, SIZE - 700010 };
	return parts;
}

static ssize_t send_block(int fd, int way)
{
	switch (way) {
	case 0:
		return write(fd, block, SIZE);
	case 1:
		return writev(fd, in_parts(block), 4);
	case 2:
		return send(fd, block, SIZE, MSG_NOSIGNAL);
	case 3:
		return sendmsg(fd, &(struct msghdr){ .msg_iov = in_parts(block), .msg_iovlen = 4 },
			       0);
	case 4:
		return pwritev2(fd, in_parts(block), 4, -1, 0);
	default:
		return sendfile(fd, file, &(off_t){ 0 }, SIZE);
	}
}

static ssize_t receive_block(int fd, int way, int is_pipe)
{
	ssize_t got = 0;

	if (!is_pipe && way % 2)
		return recv(fd, received, SIZE, MSG_WAITALL);
	if (!is_pipe)
		return recvmsg(fd,
			       &(struct msghdr){ .msg_iov = in_parts(received), .msg_iovlen = 4 },
			       MSG_WAITALL);
	for (ssize_t size = 1; got < SIZE && size > 0; got += size)
		size = read(fd, (char *)received + got, SIZE - got);
	return got;
}

static void exchange(const int ends[2], int rounds, int is_pipe)
{
	int ways = is_pipe ? 2 : WAYS, status;

	if (!fork()) {
		close(ends[1]);
		for (int i = 0; i < rounds * WAYS; i++) {
			REQUIRE(receive_block(ends[0], i, is_pipe) == SIZE);
			REQUIRE(!memcmp(block, received, SIZE));
		}
		REQUIRE(!read(ends[0], received, 1));
		_exit(0);
	}
	close(ends[0]);
	for (int i = 0; i < rounds * WAYS; i++)
		REQUIRE(send_block(ends[1], i % ways) == SIZE);
	close(ends[1]);
	REQUIRE(wait(&status) > 0 && !status);
}

static void connect_on_loopback(int ends[2])
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	ends[1] = socket(AF_INET, SOCK_STREAM, 0);
	REQUIRE(!bind(listener, (void *)&address, size) && !listen(listener, 1) &&
		!getsockname(listener, (void *)&address, &size) &&
		!connect(ends[1], (void *)&address, size));
	ends[0] = accept(listener, NULL, NULL);
}

static void exchange_datagrams(int rounds)
{
	static struct mmsghdr messages[MESSAGES];
	static struct iovec parts[MESSAGES];
	int ends[2], status;

	REQUIRE(!socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	pid_t child = fork();

	for (size_t i = 0; i < MESSAGES; i++) {
		parts[i] = (struct iovec){ (child ? block : received) + i * SIZE / 4 / MESSAGES,
					   SIZE / MESSAGES };
		messages[i].msg_hdr = (struct msghdr){ .msg_iov = &parts[i], .msg_iovlen = 1 };
	}
	for (int i = 0; child && i < rounds; i++)
		REQUIRE(sendmmsg(ends[1], messages, MESSAGES, 0) == MESSAGES);
	for (int i = 0; !child && i < rounds; i++)
		REQUIRE(recvmmsg(ends[0], messages, MESSAGES, 0, NULL) == MESSAGES &&
			!memcmp(block, received, SIZE));
	if (!child)
		_exit(0);
	REQUIRE(wait(&status) > 0 && !status);
}

/* These are short alone too, and must stay so. */
static void make_short_calls(void)
{
	int ends[2];

	REQUIRE(!socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	FOR_CPU_TIME(20)
	{
		REQUIRE(write(ends[1], block, 50000) == 50000);
		REQUIRE(recv(ends[0], received, SIZE, MSG_WAITALL) == 50000);
	}
	REQUIRE(!pipe(ends));
	FOR_CPU_TIME(20)
	{
		REQUIRE(write(ends[1], block, 50000) == 50000);
		REQUIRE(read(ends[0], received, SIZE) == 50000);
	}
}

int main(int argc, char **argv)
{
	int ends[2], zeros = open("/dev/zero", O_RDONLY), rounds = argc > 1 ? atoi(argv[1]) : 1;

	for (uint32_t i = 0; i < SIZE / 4; i++)
		block[i] = i * 2654435761U;
	file = memfd_create("block", 0);
	REQUIRE(write(file, block, SIZE) == SIZE && !pipe(ends));
	puts("ready");
	fflush(stdout);
	exchange(ends, rounds, 1);
	REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	exchange(ends, rounds, 0);
	connect_on_loopback(ends);
	exchange(ends, rounds, 0);
	for (int i = 0; i < rounds; i++) {
		REQUIRE(read(zeros, received, SIZE) == SIZE);
		REQUIRE(readv(zeros, in_parts(received), 4) == SIZE);
		REQUIRE(getrandom(received, SIZE, 0) == SIZE);
	}
	exchange_datagrams(rounds);
	make_short_calls();
	puts("whole");
	return 0;
}
