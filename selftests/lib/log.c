// SPDX-License-Identifier: GPL-2.0
/* Reading the kernel's log, through /dev/kmsg. */
#include <fcntl.h>

#include "files.h"
#include "log.h"

static int log_fd = -1;

/* Skip all the messages that the kernel has logged so far. */
void log_mark(void)
{
	if (log_fd < 0)
		log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	must(lseek(log_fd, 0, SEEK_END) == 0);
}

/* Return the messages logged since the last call of log_mark() or of this function. */
char *log_since_mark(void)
{
	return read_all(log_fd);
}
