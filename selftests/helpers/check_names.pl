#!/usr/bin/perl
# SPDX-License-Identifier: GPL-2.0
#
# check_names.pl KALLSYMS REGIONS [HISTORY] <SAMPLES: check the names that perf gives to frames in
# generated code and in modules.
#
# SAMPLES is the output of "perf script -F time,ip,sym".  The other arguments are copies of
# /proc/kallsyms and of jitframe's debugfs files.  HISTORY needs a recording with "-k mono".
#
# For each kind of region, and for "module", print the number of frames and how many of them have a
# wrong name or none.  Then print each distinct mistake.
use strict;
no warnings 'portable';

my %PAGE_NAMES = ('kprobe-buffer' => 'kprobe_optinsn_page', 'kprobe-slot' => 'kprobe_insn_page');
my ($kallsyms, $regions, $history) = @ARGV;
my (@regions, %names_at, %known, %frames, %wrong, %mistakes, $time);

sub rows_of
{
	open(my $file, '<', $_[0]) or die "$_[0]: $!\n";
	return map { [split] } grep { !/^#/ } <$file>;
}

sub add_region
{
	my ($row, $born, $died) = @_;
	my ($start, $end) = map { hex } split(/-/, $row->[0]);

	push(@regions, { start => $start, end => $end, kind => $row->[1], died => $died,
			 born => $born eq '-' ? 0 : $born,
			 name => $PAGE_NAMES{$row->[1]} // $row->[-1] });
}

add_region($_, $_->[4], 'Inf') for rows_of($regions);
add_region($_, $_->[3], $_->[4]) for $history ? rows_of($history) : ();
for (rows_of($kallsyms)) {
	next if $_->[1] !~ /^[tT]$/ || $_->[2] =~ /^[\$.]/;
	my $in_module = ($_->[3] // '[bpf]') !~ /^\[(bpf|__builtin__)/;

	push(@{$names_at{hex $_->[0]}}, $in_module ? $_->[2] : ());
}
my @starts = sort { $a <=> $b } keys %names_at;

# Return the names of the module's function that contains the address, or nothing.
sub module_names
{
	my ($low, $high) = (0, scalar @starts);

	while ($high - $low > 1) {
		my $middle = ($low + $high) >> 1;

		($starts[$middle] <= $_[0] ? $low : $high) = $middle;
	}
	return $_[0] < $starts[0] ? () : @{$names_at{$starts[$low]}};
}

while (<STDIN>) {
	$time = $1 if /^ *(\d+\.\d+):/;
	my ($text, $name) = /\b(ffff[0-9a-f]{12}) (\S+)/ or next;
	my $address = hex $text;

	$known{$text} //= [grep { $_->{start} <= $address && $address < $_->{end} } @regions];
	my ($region) = grep { !$history || ($_->{born} <= $time && $time <= $_->{died}) }
		       @{$known{$text}};
	my @right = $region ? $region->{name} : module_names($address) or next;
	my $kind = $region ? $region->{kind} : 'module';

	$frames{$kind}++;
	next if grep { $_ eq $name } @right;
	$wrong{$kind}++;
	$mistakes{"$name instead of $right[0]"}++;
}
printf("%s %d frames, %d wrong\n", $_, $frames{$_}, $wrong{$_} // 0) for sort keys %frames;
print("mistake: $_\n") for sort keys %mistakes;
