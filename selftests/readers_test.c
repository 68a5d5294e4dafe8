// SPDX-License-Identifier: GPL-2.0
/*
 * However large a file in jitframe's debugfs directory is, reading it takes only a few pages of
 * kernel memory.  A reader that waits in the kernel can be killed at once.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <bpf/btf.h>

#include "lib/api.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"

#define MAX_TEXT	(64 << 20)
#define FEW_PAGES	(2 * getpagesize())

/*
 * A read() that has room for everything returns all that is in seq_file's buffer, which grows to
 * hold the longest record.  So the largest read shows how much kernel memory the reader took.
 */
struct reading {
	int fd;
	char *text;
	size_t size;
	ssize_t largest;
};

static struct reading start_reading(const char *path)
{
	struct reading reading = { open(path, O_RDONLY), calloc(1, MAX_TEXT + 1) };

	must(reading.fd >= 0 && reading.text);
	return reading;
}

/* Read at most @most bytes with one system call.  Returns false at the end of the file. */
static bool read_some(struct reading *reading, size_t most)
{
	ssize_t size = read(reading->fd, reading->text + reading->size, most);

	must(size >= 0);
	reading->size += size;
	reading->largest = size > reading->largest ? size : reading->largest;
	return size;
}

static void finish_reading(struct reading *reading)
{
	while (read_some(reading, MAX_TEXT - reading->size))
		continue;
	close(reading->fd);
}

static char *repeated(const char *part, size_t times)
{
	char *text = calloc(times * strlen(part) + 1, 1), *end = text;

	must(text);
	while (times--)
		end = stpcpy(end, part);
	return text;
}

/*
 * Load a program of @count instructions, whose line info gives them the lines 1 to @count of the
 * file @path.  Returns the program's file descriptor.
 */
static int load_with_lines(unsigned int count, const char *path)
{
	struct bpf_line_info *lines = calloc(count, sizeof(*lines));
	struct bpf_insn *insns = calloc(count, sizeof(*insns));
	struct btf *btf = btf__new_empty();
	struct bpf_func_info function = {};
	unsigned int i;
	int type, name, fd;

	LIBBPF_OPTS(bpf_prog_load_opts, options,
		    .func_info = &function, .func_info_cnt = 1,
		    .func_info_rec_size = sizeof(function),
		    .line_info = lines, .line_info_cnt = count,
		    .line_info_rec_size = sizeof(*lines));

	must(lines && insns && btf);
	type = btf__add_func_proto(btf, btf__add_int(btf, "int", sizeof(int), BTF_INT_SIGNED));
	function.type_id = btf__add_func(btf, "many_lines", BTF_FUNC_STATIC, type);
	name = btf__add_str(btf, path);
	must(name > 0 && !btf__load_into_kernel(btf));
	options.prog_btf_fd = btf__fd(btf);
	for (i = 0; i < count; i++) {
		insns[i] = INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 1);
		lines[i] = (struct bpf_line_info){ i, name, 0, (i + 1) << 10 };
	}
	insns[count - 1] = INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
	fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, "many_lines", "GPL", insns, count,
			   &options);
	must(fd >= 0);
	btf__free(btf);
	return fd;
}

/* Load and free a program that has the lines 1 to @count of the file @path. */
static void keep_lines(unsigned int count, const char *path)
{
	int fd = load_with_lines(count, path);
	long deaths = read_stat("deaths");

	close(fd);
	must(eventually(PATIENCE, read_stat("deaths") > deaths && read_stat("lines_bytes")));
}

/*
 * @text is the contents of the lines file.  Count the records after its header that are, in order,
 * the lines 1, 2, 3... of the source file @name.
 */
static unsigned int count_lines_of(char *text, const char *name)
{
	unsigned int count = 0, number;
	char *line;
	int length;

	strsep(&text, "\n");
	while ((line = strsep(&text, "\n")) &&
	       sscanf(line, "%*u %*x %u 0 %n", &number, &length) == 1 && number == count + 1 &&
	       !strcmp(line + length, name))
		count++;
	return count;
}

CASE(lines_of_a_long_program_take_a_few_pages)
{
	const char *path = repeated("dir/", 1000);
	struct reading reading;

	/* 256 KiB is room for the lines of only one program of this size. */
	load("jitframe", "lines=256");
	keep_lines(8000, path);
	reading = start_reading(LINES);
	while (reading.size < 6000)
		ASSERT_TRUE(read_some(&reading, 6000 - reading.size));
	/* This evicts the first program's lines, but the open reader must still get them all. */
	keep_lines(8000, "other.c");
	finish_reading(&reading);
	EXPECT_LE(reading.largest, FEW_PAGES);
	EXPECT_EQ(count_lines_of(reading.text, path), 8000);
}

CASE(lines_of_a_file_with_a_long_name_take_a_few_pages)
{
	struct reading reading;

	load("jitframe", "");
	/*
	 * jitframe prints a long name in chunks.  A length that is a power of two makes the name
	 * end exactly where a chunk ends.
	 */
	keep_lines(3, repeated("a ", 1 << 14));
	reading = start_reading(LINES);
	finish_reading(&reading);
	EXPECT_LE(reading.largest, FEW_PAGES);
	EXPECT_EQ(count_lines_of(reading.text, repeated("a\\040", 1 << 14)), 3);
}

CASE(a_layout_with_the_most_rows_takes_a_few_pages_and_stays_whole)
{
	static struct jitframe_row rows[JITFRAME_MAX_ROWS];
	struct reading reading;
	struct jfa_call call;
	unsigned int i;
	char *line;

	open_api();
	for (i = 0; i < ARRAY_SIZE(rows); i++)
		rows[i] = (struct jitframe_row)SP_ROW(4 * i, 16 + 16 * (i % 2));
	call = with_rows(0, rows, ARRAY_SIZE(rows));
	call.size = 4 * ARRAY_SIZE(rows);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);

	reading = start_reading(LAYOUTS);
	while (!contains(reading.text, " test_code\n"))
		ASSERT_TRUE(read_some(&reading, 100));
	ASSERT_EQ(api(JFA_UNREGISTER, &call), 0);
	call = valid(0);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	finish_reading(&reading);

	EXPECT_LE(reading.largest, FEW_PAGES);
	EXPECT_EQ(count_of(reading.text, " test_code\n"), 1);
	line = strchr(strstr(reading.text, " test_code\n"), '\n') + 1;
	for (i = 0; i < ARRAY_SIZE(rows); i++, line = strchr(line, '\n') + 1) {
		char expected[64];
		int length = sprintf(expected, "\t+0x%04x cfa=sp+%d ", rows[i].offset, rows[i].cfa);

		ASSERT_EQ(strncmp(line, expected, length), 0);
	}
	EXPECT_NE(*line, '\t');
	EXPECT_EQ(api(JFA_UNREGISTER, &call), 0);
}

static double cpu_seconds_of(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	must(!clock_getcpuclockid(pid, &clock) && !clock_gettime(clock, &time));
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* lseek() on a seq_file formats all the text that it skips: here 120 MB, in one system call. */
CASE(a_seek_ends_when_the_reader_is_killed)
{
	pid_t pid;
	int fd;

	load("jitframe", "");
	keep_lines(30000, repeated("dir/", 1000));
	fd = open(LINES, O_RDONLY);
	pid = must_fork();
	if (!pid)
		_exit(lseek(fd, 1 << 30, SEEK_SET) < 0);
	ASSERT_TRUE(eventually(PATIENCE, cpu_seconds_of(pid) > 0.1));
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
	/* We share the child's file position, which moves only if the seek ran to its end. */
	EXPECT_EQ(lseek(fd, 0, SEEK_CUR), 0);
	close(fd);
}

static uint64_t mutex;

static void hold_mutex(void)
{
	target("hold %" PRIx64, mutex);
}

/* Start a process that holds the kernel's mutex @name until target("wake"). */
static pid_t start_holder(const char *name)
{
	mutex = symbol_address(name);
	must(mutex);
	load("jf_target", "");
	return start_sleeper(hold_mutex, "jft_hold");
}

/*
 * Start a process that reads @path.  Returns true if it blocks in the kernel, and SIGKILL ends it.
 */
static bool waits_and_dies(const char *path)
{
	pid_t pid = must_fork();
	int status;

	if (!pid) {
		read_file(path);
		_exit(0);
	}
	must(eventually(PATIENCE, contains(read_proc(pid, "stat"), ") D ")));
	usleep(200000);
	must(!kill(pid, SIGKILL));
	if (eventually(10, waitpid(pid, &status, WNOHANG) == pid) && WIFSIGNALED(status))
		return true;
	printf("# the reader of %s didn't block, or SIGKILL didn't end it\n", path);
	return false;
}

CASE(a_reader_that_waits_for_an_audit_can_be_killed)
{
	pid_t holder;

	load("jitframe", "");
	holder = start_holder("kprobe_mutex");
	EXPECT_TRUE(waits_and_dies(FEATURES));
	/* The first reader's audit is still blocked, and this second reader waits behind it. */
	EXPECT_TRUE(waits_and_dies(FEATURES));
	target("wake");
	reap(holder);
	EXPECT_TRUE(feature_is("bpf-classic", "proven"));
}

CASE(a_reader_that_waits_for_the_worker_can_be_killed)
{
	const char *const files[] = { REGIONS, LAYOUTS, HISTORY, LINES, DISPUTES, STATS };
	struct jfa_call call;
	unsigned int i;
	pid_t holder;

	open_api();
	holder = start_holder("text_mutex");
	/* A worker analyses large BPF code, and blocks on text_mutex when it copies the code. */
	call = with_rows(0, NULL, 0);
	call.size = 16384;
	call.code = JITFRAME_CODE_BPF_PROG;
	EXPECT_EQ(api(JFA_REGISTER, &call), 0);
	for (i = 0; i < ARRAY_SIZE(files); i++)
		EXPECT_TRUE(waits_and_dies(files[i]));
	target("wake");
	reap(holder);
	EXPECT_FALSE(contains(read_file(LAYOUTS), "unknown pending"));
	EXPECT_EQ(api(JFA_UNREGISTER, &call), 0);
}

CASE_OF(patching, a_reader_that_waits_for_livepatch_can_be_killed)
{
	pid_t holder;

	load("jitframe", "");
	holder = start_holder("klp_mutex");
	EXPECT_TRUE(waits_and_dies(BLOCKERS));
	EXPECT_TRUE(!access(STACKS, F_OK) && waits_and_dies(STACKS));
	target("wake");
	reap(holder);
}

TEST_HARNESS_MAIN
