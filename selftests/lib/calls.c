// SPDX-License-Identifier: GPL-2.0
/*
 * System calls of many kinds, which run a wide range of the kernel's compiled code.  If
 * open_oracle() has been called, jf_oracle single-steps each call.  No call sleeps for long.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "calls.h"
#include "programs.h"
#include "stepper.h"

#define DIRECTORY	"/run/jitframe-calls"
#define AT(pointer)	((uintptr_t)(pointer))

/* Make the system call @name and return its result, or end the test if the call fails. */
#define succeed(name, ...)	succeeded(#name, step(SYS_##name, __VA_ARGS__))

static char buffer[8192];

static long succeeded(const char *name, long result)
{
	if (result < 0 && result > -4096)
		give_up("%s: %s", name, strerror(-result));
	return result;
}

/* Store the address ranges of jf_leaves's NR_LEAVES functions in @functions. */
void find_leaves(struct span *functions)
{
	char *text = read_file(LEAVES), *line = text;
	struct span *function;

	for (function = functions; function < functions + NR_LEAVES; function++) {
		must(sscanf(line, "%" SCNx64 " %*[^/]/%" SCNx64, &function->start,
			    &function->end) == 2);
		function->end += function->start;
		line = strchr(line, '\n') + 1;
	}
	free(text);
}

static void read_from(const char *path)
{
	int fd = succeed(openat, AT_FDCWD, AT(path), O_RDONLY);

	succeed(read, fd, AT(buffer), 256);
	succeed(close, fd);
}

static void use_files(void)
{
	int dir, fd;

	succeed(mkdirat, AT_FDCWD, AT(DIRECTORY), 0700);
	dir = succeed(openat, AT_FDCWD, AT(DIRECTORY), O_DIRECTORY);
	fd = succeed(openat, dir, AT("a"), O_CREAT | O_RDWR, 0600);
	succeed(write, fd, AT(buffer), sizeof(buffer));
	succeed(pread64, fd, AT(buffer), 5000, 100);
	succeed(ftruncate, fd, 100);
	succeed(fchmod, fd, 0640);
	succeed(utimensat, dir, AT("a"), 0, 0);
	succeed(linkat, dir, AT("a"), dir, AT("b"), 0);
	succeed(symlinkat, AT("b"), dir, AT("c"));
	succeed(statx, dir, AT("c"), 0, 0x7ff, AT(buffer));
	succeed(readlinkat, dir, AT("c"), AT(buffer), 64);
	succeed(renameat2, dir, AT("b"), dir, AT("a"), 0);
	succeed(renameat2, dir, AT("c"), dir, AT("b"), 0);
	succeed(getdents64, dir, AT(buffer), sizeof(buffer));
	succeed(fstatfs, fd, AT(buffer));
	succeed(unlinkat, dir, AT("a"), 0);
	succeed(unlinkat, dir, AT("b"), 0);
	succeed(close, fd);
	succeed(close, dir);
	succeed(unlinkat, AT_FDCWD, AT(DIRECTORY), AT_REMOVEDIR);

	read_from("/proc/self/stat");
	read_from("/proc/self/maps");
	read_from("/proc/uptime");
	read_from("/proc/sys/kernel/ostype");
}

static void use_memory(void)
{
	const size_t page = getpagesize();
	long at = succeed(mmap, 0, 4 * page, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);

	succeed(mprotect, at + page, page, PROT_READ);
	succeed(madvise, at, page, MADV_DONTNEED);
	succeed(mincore, at, 4 * page, AT(buffer));
	succeed(munmap, succeed(mremap, at, page, 8 * page, MREMAP_MAYMOVE), 8 * page);
	succeed(munmap, at + page, 3 * page);
}

static void use_events(void)
{
	struct itimerspec later = { .it_value.tv_sec = 100 };
	int epoll = succeed(epoll_create1, 0), timer = succeed(timerfd_create, CLOCK_MONOTONIC);
	sigset_t signals;
	int ends[2];

	succeed(pipe2, AT(ends), 0);
	succeed(epoll_ctl, epoll, EPOLL_CTL_ADD, ends[0], AT(&(struct epoll_event){ EPOLLIN }));
	succeed(write, ends[1], AT(buffer), 100);
	succeed(epoll_pwait, epoll, AT(buffer), 1, 0);
	succeed(read, ends[0], AT(buffer), 100);
	succeed(timerfd_settime, timer, 0, AT(&later));
	succeed(futex, AT(buffer), FUTEX_WAKE, 1);
	succeed(nanosleep, AT(&(struct timespec){ .tv_nsec = 1000 }));

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR2);
	succeed(rt_sigprocmask, SIG_BLOCK, AT(&signals), 0, 8);
	succeed(kill, getpid(), SIGUSR2);
	succeed(rt_sigtimedwait, AT(&signals), AT(buffer), 0, 8);
	succeed(getrusage, 0, AT(buffer));
	succeed(sysinfo, AT(buffer));
	succeed(getrandom, AT(buffer), 64, 4 /* GRND_INSECURE */);
	must(!close(epoll) && !close(timer) && !close(ends[0]) && !close(ends[1]));
}

static void use_internet(int type)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int server = succeed(socket, AF_INET, type), client = succeed(socket, AF_INET, type), peer;
	socklen_t size = sizeof(address);

	succeed(bind, server, AT(&address), size);
	succeed(getsockname, server, AT(&address), AT(&size));
	if (type == SOCK_STREAM)
		succeed(listen, server, 1);
	succeed(connect, client, AT(&address), size);
	peer = type == SOCK_STREAM ? succeed(accept4, server) : succeed(dup, server);
	succeed(sendto, client, AT(buffer), 1000);
	succeed(recvfrom, peer, AT(buffer), 1000);
	succeed(shutdown, client, SHUT_RDWR);
	must(!close(server) && !close(client) && !close(peer));
}

static void use_sockets(void)
{
	struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
	} request = { { sizeof(request), RTM_GETLINK, NLM_F_REQUEST }, { .ifi_index = 1 } };
	int netlink = succeed(socket, AF_NETLINK, SOCK_RAW, NETLINK_ROUTE), ends[2];

	succeed(sendto, netlink, AT(&request), sizeof(request));
	succeed(recvfrom, netlink, AT(buffer), sizeof(buffer));
	succeed(socketpair, AF_UNIX, SOCK_STREAM, 0, AT(ends));
	succeed(write, ends[0], AT(buffer), 100);
	succeed(read, ends[1], AT(buffer), 100);
	must(!close(netlink) && !close(ends[0]) && !close(ends[1]));
	use_internet(SOCK_DGRAM);
	use_internet(SOCK_STREAM);
}

static void use_a_map(void)
{
	union bpf_attr create = {
		.map_type = BPF_MAP_TYPE_HASH,
		.key_size = 7,
		.value_size = 8,
		.max_entries = 4,
	};
	int map = succeed(bpf, BPF_MAP_CREATE, AT(&create), sizeof(create));
	union bpf_attr element = { .map_fd = map, .key = AT("a key!"), .value = AT(buffer) };

	succeed(bpf, BPF_MAP_UPDATE_ELEM, AT(&element), sizeof(element));
	succeed(bpf, BPF_MAP_LOOKUP_ELEM, AT(&element), sizeof(element));
	close(map);
}

/* Run jf_leaves's functions and then all the system calls above. jf_leaves must be loaded. */
void make_varied_calls(void)
{
	int leaves = succeed(openat, AT_FDCWD, AT(LEAVES), O_WRONLY);

	succeed(write, leaves, AT("9"), 1);
	close(leaves);
	use_files();
	use_memory();
	use_events();
	use_sockets();
	use_a_map();
}
