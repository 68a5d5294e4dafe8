#!/usr/bin/perl
# SPDX-License-Identifier: GPL-2.0
#
# cut_stacks.pl <SAMPLES: count the kernel stacks in the output of "perf script -F time,ip,sym", and
# print each distinct outermost frame of those that are cut.
#
# A stack is whole if its outermost kernel frame is where a thread, a CPU or a system call starts.
# It may also end in the entry code of an interrupt or an exception, but only if a user-space frame
# follows.  Otherwise the interrupted kernel code is missing.
use strict;

my $START = qr/^(ret_from_fork_asm|common_startup_64|entry_SYSCALL_64\w*|
		 syscall_return_via_sysret)$/x;
my $INTERRUPT = qr/^(asm_(sysvec|exc|common)_\w+|swapgs_restore_regs_and_return_to_usermode)$/;
my ($stacks, $cut, %ends) = (0, 0);

$/ = '';
while (<STDIN>) {
	# Debian's programs have no frame pointers, so a user stack may hold any number at all.
	# Only the frames before the first user-space frame are the kernel's.
	my ($outermost, $user) = /\A.*\n(?:\s+ffff[0-9a-f]{12} (\S+).*\n)+(\s+\S)?/ or next;

	$stacks++;
	next if $outermost =~ $START || ($outermost =~ $INTERRUPT && $user);
	$cut++;
	$ends{$outermost}++;
}
print("$cut of $stacks kernel stacks are cut\n");
print("$ends{$_} end in $_\n") for sort { $ends{$b} <=> $ends{$a} } keys %ends;
