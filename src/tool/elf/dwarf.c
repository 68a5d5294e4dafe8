// SPDX-License-Identifier: GPL-2.0
/*
 * Generate the DWARF 4 sections of an export.  Each region (range of generated code) gets
 * call-frame information, translated from its unwind rows, and a line table if it has source lines.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "tool/base/print.h"
#include "tool/elf/dwarf.h"

enum { ABBREV_UNIT = 1, ABBREV_FUNCTION };

#define WORD		8

#define put_bytes(to, ...)						\
({									\
	const uint8_t list[] = { __VA_ARGS__ };				\
									\
	fwrite(list, 1, sizeof(list), (to)->file);			\
})

static void put_fixed(struct bytes *to, uint64_t value, unsigned int size)
{
	for (; size; size--, value >>= 8)
		put_bytes(to, value);
}

/*
 * Append @value as signed LEB128.  For a value that isn't negative, the bytes are also valid as
 * unsigned LEB128, so this serves for both.
 */
static void put_leb(struct bytes *to, int64_t value)
{
	for (; value < -64 || value >= 64; value >>= 7)
		put_bytes(to, value | 0x80);
	put_bytes(to, value & 0x7f);
}

static void put_string(struct bytes *to, const char *text)
{
	put_name(to->file, text);
	put_bytes(to, 0);
}

/* Append the 32-bit length of @part and then its contents to @to, and free @part. */
static void put_part(struct bytes *to, struct bytes *part)
{
	bytes_close(part);
	put_fixed(to, part->size, 4);
	fwrite(part->data, 1, part->size, to->file);
	free(part->data);
}

static void put_frame_entry(struct bytes *frame, struct bytes *entry)
{
	while ((ftell(entry->file) + 4) % WORD)
		put_bytes(entry, DW_CFA_nop);
	put_part(frame, entry);
}

/* Append the one CIE (common information entry), which every FDE refers to. */
static void put_common_entry(struct bytes *frame, const struct jf_cpu *cpu)
{
	struct bytes entry;

	bytes_open(&entry);
	put_fixed(&entry, UINT32_MAX, 4);
	put_bytes(&entry, 1, '\0', 1);	/* version, augmentation, code alignment */
	put_leb(&entry, -WORD);
	put_bytes(&entry, cpu->dwarf_pc);
	put_frame_entry(frame, &entry);
}

/*
 * Append a rule saying that the caller's register @column has the value of @expression, which a
 * debugger evaluates with the CFA already on the DWARF stack.  Frees @expression.
 */
static void put_expression(struct bytes *entry, int column, struct bytes *expression)
{
	bytes_close(expression);
	put_bytes(entry, DW_CFA_val_expression, column, expression->size);
	fwrite(expression->data, 1, expression->size, entry->file);
	free(expression->data);
}

static void put_constant(struct bytes *expression, uint64_t value)
{
	put_bytes(expression, DW_OP_const8u);
	put_fixed(expression, value, WORD);
}

static void put_register(struct bytes *expression, int column)
{
	if (column <= DW_OP_breg31 - DW_OP_breg0)
		put_bytes(expression, DW_OP_breg0 + column, 0);
	else
		put_bytes(expression, DW_OP_bregx, column, 0);
}

/*
 * Append a rule saying that the caller's register @column is the return address at @place.  On
 * arm64 the rule also removes any pointer-authentication signature, because a debugger that is
 * attached to a kernel may not know which bits the signature occupies.
 */
static void put_place(struct bytes *entry, const struct table *table, int column,
		      const struct place *place)
{
	struct bytes expression;

	if (!table->cpu->dwarf_link) {
		put_bytes(entry, DW_CFA_offset | column, -place->offset / WORD);
		return;
	}
	bytes_open(&expression);
	if (place->reg) {
		put_register(&expression, place->reg->dwarf);
	} else {
		put_bytes(&expression, DW_OP_consts);
		put_leb(&expression, place->offset);
		put_bytes(&expression, DW_OP_plus, DW_OP_deref);
	}
	put_constant(&expression, table->signature_bits);
	put_bytes(&expression, DW_OP_or);
	put_expression(entry, column, &expression);
}

/*
 * Append the rule for the caller's pc in a detour: code, such as a kprobe's buffer, that was
 * entered by a jump from row->origin and so has no return address.  A debugger subtracts 1 from a
 * caller's pc before looking it up, so give the address of the interrupted instruction plus 1.
 */
static void put_origin(struct bytes *entry, const struct jf_cpu *cpu, const struct region *region,
		       const struct row *row)
{
	struct bytes expression;

	bytes_open(&expression);
	if (row->entry == ENTRY_DETOUR) {
		put_constant(&expression, row->origin + 1);
	} else {
		put_constant(&expression, row->origin + 1 - (region->start + row->offset));
		put_register(&expression, cpu->dwarf_pc);
		put_bytes(&expression, DW_OP_plus);
	}
	put_expression(entry, cpu->dwarf_pc, &expression);
}

static void put_rules(struct bytes *entry, const struct table *table, const struct region *region,
		      const struct row *row)
{
	const struct jf_cpu *cpu = table->cpu;
	const int frame_pointer = cpu->bases[JITFRAME_BP].dwarf;

	put_bytes(entry, DW_CFA_def_cfa, row->base->dwarf);
	put_leb(entry, row->cfa);
	if (row->bp) {
		put_bytes(entry, DW_CFA_offset | frame_pointer);
		put_leb(entry, -row->bp / WORD);
	} else {
		put_bytes(entry, DW_CFA_same_value, frame_pointer);
	}

	if (row->nr_returns)
		put_place(entry, table, cpu->dwarf_pc, row->returns);
	else
		put_origin(entry, cpu, region, row);
	/*
	 * On arm64, a traced function that called this code is still at its entry, where a debugger
	 * looks for that function's return address in the link register.  So restore the link
	 * register from the row's outermost return address.
	 */
	if (cpu->dwarf_link && row->nr_returns)
		put_place(entry, table, cpu->dwarf_link, &row->returns[row->nr_returns - 1]);
	else if (cpu->dwarf_link)
		put_bytes(entry, DW_CFA_same_value, cpu->dwarf_link);
}

/*
 * Append an FDE (frame description entry) for each run of known rows in @region.  Code whose row is
 * unknown gets no FDE.
 */
static void put_frames(struct bytes *frame, const struct table *table, const struct region *region)
{
	const struct row *end = region->rows + region->nr_rows, *first, *last, *row;
	struct bytes entry;

	for (first = region->rows; first < end; first = last + 1) {
		last = first;
		if (first->unknown)
			continue;
		while (last + 1 < end && !last[1].unknown)
			last++;

		bytes_open(&entry);
		put_fixed(&entry, 0, 4);
		put_fixed(&entry, region->start + first->offset, WORD);
		put_fixed(&entry, row_end(region, last) - first->offset, WORD);
		for (row = first; row <= last; row++) {
			if (row > first) {
				put_bytes(&entry, DW_CFA_advance_loc4);
				put_fixed(&entry, row->offset - row[-1].offset, 4);
			}
			put_rules(&entry, table, region, row);
		}
		put_frame_entry(frame, &entry);
	}
}

/*
 * Return the number of @file in the line table, counting from 1.  A file that isn't yet among the
 * *@count in *@files is appended there and to the line table's @header.
 */
static size_t file_number(struct bytes *header, const char ***files, size_t *count,
			  const char *file)
{
	size_t i;

	for (i = 0; i < *count; i++)
		if (!strcmp((*files)[i], file))
			return i + 1;
	*append(*files, *count) = file;
	put_string(header, file);
	put_bytes(header, 0, 0, 0);	/* directory, time, size */
	return *count;
}

static void put_lines(struct bytes *to, const struct region *region)
{
	const struct program *program = &region->program;
	struct bytes unit, header, steps;
	struct line last = { .number = 1 };
	const char **files = NULL;
	size_t nr_files = 0, i;

	bytes_open(&header);
	/*
	 * minimum_instruction_length, maximum_operations_per_instruction, default_is_stmt,
	 * line_base and line_range.  The last two are for special opcodes, which we don't use.
	 */
	put_bytes(&header, 1, 1, 1, 0, 1);
	/* opcode_base, standard_opcode_lengths, and an empty list of include_directories. */
	put_bytes(&header, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0);

	bytes_open(&steps);
	put_bytes(&steps, 0, 1 + WORD, DW_LNE_set_address);
	put_fixed(&steps, region->start, WORD);
	for (i = 0; i < program->nr_lines; last = program->lines[i++]) {
		const struct line *line = &program->lines[i];

		put_bytes(&steps, DW_LNS_set_file);
		put_leb(&steps, file_number(&header, &files, &nr_files, line->file));
		put_bytes(&steps, DW_LNS_advance_pc);
		put_leb(&steps, line->offset - last.offset);
		put_bytes(&steps, DW_LNS_advance_line);
		put_leb(&steps, (int64_t)line->number - last.number);
		put_bytes(&steps, DW_LNS_copy);
	}
	put_bytes(&steps, DW_LNS_advance_pc);
	put_leb(&steps, region->end - region->start - last.offset);
	put_bytes(&steps, 0, 1, DW_LNE_end_sequence);
	put_bytes(&header, 0);
	bytes_close(&steps);

	bytes_open(&unit);
	put_fixed(&unit, 4, 2);
	put_part(&unit, &header);
	fwrite(steps.data, 1, steps.size, unit.file);
	put_part(to, &unit);
	free(steps.data);
	free(files);
}

static void put_abbreviations(struct bytes *abbrev)
{
	put_bytes(abbrev, ABBREV_UNIT, DW_TAG_compile_unit, true, DW_AT_name, DW_FORM_string,
		  DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data4,
		  DW_AT_language, DW_FORM_data1, DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0);
	put_bytes(abbrev, ABBREV_FUNCTION, DW_TAG_subprogram, false, DW_AT_name, DW_FORM_string,
		  DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data4,
		  DW_AT_external, DW_FORM_flag_present, 0, 0);
	put_bytes(abbrev, 0);
}

static void put_named_range(struct bytes *unit, uint8_t abbrev, const char *name,
			    const struct region *region)
{
	put_bytes(unit, abbrev);
	put_string(unit, name);
	put_fixed(unit, region->start, WORD);
	put_fixed(unit, region->end - region->start, 4);
}

/*
 * Append a compilation unit and a line table for @region.  Debuggers find a line table only through
 * a compilation unit.
 */
static void put_unit(struct dwarf *dwarf, const struct region *region)
{
	struct bytes unit;

	bytes_open(&unit);
	put_fixed(&unit, 4, 2);
	put_fixed(&unit, 0, 4);
	put_bytes(&unit, WORD);
	put_named_range(&unit, ABBREV_UNIT, region->program.lines->file, region);
	put_bytes(&unit, DW_LANG_C99);
	put_fixed(&unit, ftell(dwarf->line.file), 4);
	put_named_range(&unit, ABBREV_FUNCTION, region->name, region);
	put_bytes(&unit, 0);
	put_part(&dwarf->info, &unit);
	put_lines(&dwarf->line, region);
}

/*
 * Write the DWARF for @table's living regions.  The caller must have opened the four streams in
 * @dwarf, and called program_of() for each region.
 */
void make_dwarf(const struct table *table, struct dwarf *dwarf)
{
	size_t i;

	put_common_entry(&dwarf->frame, table->cpu);
	put_abbreviations(&dwarf->abbrev);
	for (i = 0; i < table->nr_living; i++) {
		put_frames(&dwarf->frame, table, &table->living[i]);
		if (table->living[i].program.nr_lines)
			put_unit(dwarf, &table->living[i]);
	}
}
