// SPDX-License-Identifier: GPL-2.0
/*
 * against_dwarf VMLINUX [one-path]: check jf_read_ahead(), which finds the return address in
 * compiled code by reading the instructions that follow the pc.  Run it from every instruction of
 * every function in VMLINUX, and compare its answer with the compiler's DWARF call-frame
 * information.  Exit with 1 if any answer differs.
 *
 * With "one-path", one path through a function is enough even if the function has no ftrace call
 * site.  With SHOW_LOST in the environment, print each place where the lack of an answer loses a
 * caller.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiled.h"

#define MOST_SHOWN	20

static struct symbol {
	GElf_Addr start;
	GElf_Xword size;	/* 0 if the symbol isn't a function */
	const char *name;
} *symbols;
static size_t nr_symbols;

static GElf_Addr text_start, text_end;
static const u8 *code;
static struct jf_answer (*method)(const u8 *pc) = read_ahead;

static struct {
	unsigned long functions, instructions, without_dwarf;
	unsigned long verdicts[DISAGREES + 1], findings[JF_TOO_LONG + 1];
	unsigned long lost;	/* no answer, and DWARF shows that the frame record isn't set up */
} counts;

static int by_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start > b->start ? 1 : -1;
	return (a->size < b->size) - (a->size > b->size);
}

/* Fill symbols[] with the symbols that kallsyms would have, sorted by address. */
static void read_symbols(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;
	int i;

	symbols = calloc(header->sh_size / header->sh_entsize, sizeof(*symbols));
	for (i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);

		if (*name && *name != '$' && strncmp(name, ".L", 2) && symbol.st_shndx != SHN_ABS)
			symbols[nr_symbols++] = (struct symbol){
				symbol.st_value,
				GELF_ST_TYPE(symbol.st_info) == STT_FUNC ? symbol.st_size : 0,
				name,
			};
	}
	qsort(symbols, nr_symbols, sizeof(*symbols), by_start);
}

static void read_sections(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_SYMTAB) {
			read_symbols(elf, section, &header);
		} else if (!strcmp(elf_strptr(elf, names, header.sh_name), ".text")) {
			code = elf_getdata(section, NULL)->d_buf;
			text_start = header.sh_addr;
			text_end = text_start + header.sh_size;
		}
	}
	if (!code || !symbols)
		errx(2, "the file has no code, or no symbols");
}

static const u8 *code_at(GElf_Addr address)
{
	return code + (address - text_start);
}

static const u8 *code_of(const char *name)
{
	size_t i;

	for (i = 0; i < nr_symbols; i++)
		if (!strcmp(symbols[i].name, name))
			return code_at(symbols[i].start);
	return NULL;
}

/*
 * Describe vmlinux's functions in the global text.  As in the module, each ends at the next symbol.
 */
static void list_functions(void)
{
	const u8 *entry = code_of("__entry_text_start"), *entry_end = code_of("__entry_text_end");
	struct jf_function *functions = calloc(nr_symbols, sizeof(*functions)), *next = functions;
	const u8 *fentry = code_of("__fentry__");
	size_t i;

	for (i = 0; i + 1 < nr_symbols; i++) {
		if (symbols[i].start < text_start || symbols[i + 1].start > text_end ||
		    symbols[i].start == symbols[i + 1].start)
			continue;
		next->start = code_at(symbols[i].start);
		next->end = code_at(symbols[i + 1].start);
		next->is_gap = next->start >= entry && next->start < entry_end;
		next->site = tracing_site_of(next->start, next->end, fentry);
		next++;
	}
	text = (struct text){ functions, next - functions };
	text.return_thunk = code_of("__x86_return_thunk");
	text.bit_counters[0] = code_of("__sw_hweight32");
	text.bit_counters[1] = code_of("__sw_hweight64");
}

/*
 * Fill in @rule from the DWARF for @address.  Returns false if there is no DWARF, or if struct
 * call_frame can't express it.  Either result holds for all addresses up to *@end.
 */
static bool ask_dwarf(Dwarf_CFI *cfi, GElf_Addr address, struct call_frame *rule, GElf_Addr *end)
{
	Dwarf_Op room[3], *ops;
	Dwarf_Frame *frame;
	size_t count;
	int column;
	bool known;

	*end = address + 1;
	if (dwarf_cfi_addrframe(cfi, address, &frame))
		return false;
	column = dwarf_frame_info(frame, NULL, end, NULL);
	known = !dwarf_frame_cfa(frame, &ops, &count) && count == 1 && ops->atom == DW_OP_bregx;
	if (known) {
		*rule = (struct call_frame){ ops->number, ops->number2 };
		known = !dwarf_frame_register(frame, column, room, &ops, &count) &&
			(!count || ops->atom == DW_OP_call_frame_cfa);
		rule->is_saved = count;
		rule->saved_at = known && count == 2 ? ops[1].number : 0;
	}
	/*
	 * In a function that realigns the stack, the CFA is not a register plus an offset.  Only
	 * the rule for the frame pointer then shows whether the frame record is set up.
	 */
	if (!known)
		*rule = (struct call_frame){ -1 };
	rule->has_record = !dwarf_frame_register(frame, dwarf_fp, room, &ops, &count) &&
			   count && ops[count - 1].atom == DW_OP_breg0 + dwarf_fp &&
			   !ops[count - 1].number;
	free(frame);
	return known || rule->has_record;
}

/*
 * Return the answer for the instruction at @pc in @function.
 *
 * gcc moves a function's unlikely code into a symbol of its own, NAME.cold, which has no ftrace
 * call site.  In such code, the module accepts a return address on the stack from one path only if
 * that address follows a call to the symbol: see confirm_answer().  Nothing ever calls NAME.cold,
 * so there the module always requires all paths to agree, and this program must do so too.
 */
static struct jf_answer answer_at(const struct symbol *function, const u8 *pc)
{
	const struct jf_answer answer = method(pc);

	if (answer.finding == JF_ON_STACK && strstr(function->name, ".cold"))
		return read_ahead(pc);
	return answer;
}

static void check_function(Dwarf_CFI *cfi, const struct symbol *function)
{
	const GElf_Addr end = function->start + function->size;
	GElf_Addr at, known_until = 0;
	struct call_frame rule;
	bool known = false;

	counts.functions++;
	for (at = function->start; at < end; at += instruction_size(code_at(at), end - at)) {
		const struct jf_answer answer = answer_at(function, code_at(at));
		const u8 *start = code_at(function->start);
		enum verdict verdict;

		if (at >= known_until)
			known = ask_dwarf(cfi, at, &rule, &known_until);
		counts.instructions++;
		if (!known) {
			counts.without_dwarf++;
			continue;
		}
		counts.findings[answer.finding]++;
		if (answer.finding >= JF_OUTSIDE) {
			verdict = judge((struct jf_answer){ JF_WHOLE }, &rule, start, code_at(at));
			counts.lost += verdict == DISAGREES;
			if (verdict == DISAGREES && getenv("SHOW_LOST"))
				printf("lost: %s+%#lx: finding %d\n", function->name,
				       at - function->start, answer.finding);
			continue;
		}
		verdict = judge(answer, &rule, start, code_at(at));
		if (counts.verdicts[verdict]++ < MOST_SHOWN && verdict == DISAGREES)
			printf("%s+%#lx: finding %d at %d, but the CFA is r%d%+ld, and %s saved\n",
			       function->name, at - function->start, answer.finding, answer.offset,
			       rule.cfa_register, rule.cfa_offset,
			       rule.is_saved ? "the address" : "nothing");
	}
}

static void show(const char *what, unsigned long count)
{
	printf("%9lu %7.3f%% %s\n", count, 100.0 * count / counts.instructions, what);
}

int main(int argc, char **argv)
{
	int fd = argc >= 2 ? open(argv[1], O_RDONLY) : -1;
	const struct symbol *symbol;
	Dwarf_CFI *cfi;
	Dwarf *dwarf;

	if (fd < 0)
		errx(2, "usage: against_dwarf VMLINUX [one-path]");
	if (argc > 2)
		method = read_one_path;
	dwarf = dwarf_begin(fd, DWARF_C_READ);
	cfi = dwarf ? dwarf_getcfi(dwarf) : NULL;
	if (!cfi)
		errx(2, "%s has no call-frame information: %s", argv[1], dwarf_errmsg(-1));
	read_sections(dwarf_getelf(dwarf));
	list_functions();
	for (symbol = symbols; symbol < symbols + nr_symbols; symbol++)
		if (symbol->size && symbol->start >= text_start && symbol->start < text_end &&
		    strncmp(symbol->name, "__pfx_", 6) &&
		    (symbol == symbols || symbol[-1].start != symbol->start))
			check_function(cfi, symbol);

	printf("%9lu instructions in %lu functions\n", counts.instructions, counts.functions);
	show("have no DWARF", counts.without_dwarf);
	show("agree", counts.verdicts[AGREES]);
	show("agree, except for an earlier instruction that DWARF doesn't describe",
	     counts.verdicts[DWARF_IS_LATE]);
	show("disagree", counts.verdicts[DISAGREES]);
	show("of those answered have no frame record, so the stock kernel loses a caller",
	     counts.findings[JF_IN_LINK] + counts.findings[JF_ON_STACK]);
	show("have no answer: outside the functions that are read", counts.findings[JF_OUTSIDE]);
	show("have no answer: the code doesn't show its frame", counts.findings[JF_UNSETTLED]);
	show("have no answer: over the budget of bytes or paths", counts.findings[JF_TOO_LONG]);
	show("of those with no answer lose a caller as a result", counts.lost);
	return counts.verdicts[DISAGREES] || !counts.verdicts[AGREES];
}
