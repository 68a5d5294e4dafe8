#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# jobs.sh JOB: do one of server_test.sh's jobs in the server guest, and leave the results in the
# current directory for that script to check.  Two of the jobs crash the kernel.
# shellcheck disable=SC2317 # the jobs are called by name
set -euo pipefail
[[ $(</etc/hostname) == server && $PWD == /mnt ]] || { echo "for the server guest only"; exit 1; }

DEBUGFS=/sys/kernel/debug/jitframe
# Return probes of each kind, on functions that nginx and wrk call for every request.  bpftrace
# attaches a probe with a wildcard through a kprobe.multi link.
RETURN_PROBES='kretprobe:tcp_sendmsg, kretprobe:do_epoll_wait { @calls[probe] = count(); }
	kretprobe:tcp_v4_*rcv { @received = count(); }
	fexit:tcp_recvmsg, fexit:net_rx_action { @exits = count(); }'

# start_bpftrace PROGRAM: run PROGRAM in the background, and return when it is attached.
start_bpftrace()
{
	rm -f /tmp/traced
	bpftrace -B none -o /tmp/traced -e "$1 interval:s:1 { print(\"attached\"); }" &
	tracer=$!
	until grep -qsx attached /tmp/traced; do
		kill -0 $tracer
		sleep 1
	done
}

stop_bpftrace()
{
	kill -TERM "$tracer"
	wait "$tracer"
}

sysrq_under_fexit()
{
	start_bpftrace 'fexit:write_sysrq_trigger { @writes = count(); }'
	echo c >/proc/sysrq-trigger
}

panic_in_a_subprogram()
{
	bpftool prog loadall panic.bpf.o /sys/fs/bpf/panic autoattach
	pgrep '^jbd2/' >journal
	grep -w kjournald2 /proc/kallsyms >journal-code
	python3 panic.py
}

# profile NAME COMMAND...: attach the return probes, run COMMAND, and record the whole system.  A
# short sandboxed service runs meanwhile, and repeats a system call that its seccomp filter denies:
# the kernel doesn't run a filter for a call that it always allows.  The report is made after the
# probes have been removed.
profile()
{
	mkdir "$1"
	start_bpftrace "$RETURN_PROBES"
	jitframe list >"$1/list"
	cp $DEBUGFS/regions "$1"
	"${@:2}"
	perf record -q -o /tmp/perf.data -a -g -k mono -F 199 sh -c 'sleep 50 &
		systemd-run --quiet --wait -p SystemCallFilter=@system-service \
			-p SystemCallErrorNumber=EPERM timeout 8 perl -e "1 until chroot q(/)"
		wait'
	[[ ! -d $DEBUGFS ]] || cp $DEBUGFS/{regions,history} "$1"
	cp /proc/kallsyms "$1"
	stop_bpftrace
	cp /tmp/traced "$1"
	perf script -i /tmp/perf.data -F time,ip,sym >/tmp/samples
	cp /tmp/samples "$1"
}

observe()
{
	systemctl is-active nginx load
	jitframe --json stats | jq -e '.hook_live and .features_off == []'
	jitframe --json list >list.json
	profile jitframe true
	profile stock modprobe -r jitframe
}

# "script" gives drgn a terminal, as a user's session has.  The misspelt command must not end the
# session, and the second "load" must find the program that was loaded after the first.
debug_the_running_kernel()
{
	cat >/tmp/session <<-EOF
		execscript("/usr/share/jitframe/jitframe_drgn.py", "lod")
		execscript("/usr/share/jitframe/jitframe_drgn.py", "load")
		import os
		os.system("bpftool prog loadall panic.bpf.o /sys/fs/bpf/panic autoattach")
		os.system("python3 panic.py --only-sleep")
		execscript("/usr/share/jitframe/jitframe_drgn.py", "load")
		print(stack_trace(int(open("sleeper").read())), file=open("live", "w"), flush=True)
		os._exit(0)
	EOF
	systemctl stop load
	TERM=xterm script -qec 'drgn -s vmlinux' session.log </tmp/session >/dev/null
}

# The disk has the packages of the last release.  These are the commands of docs/install.md.
upgrade_and_purge()
{
	systemctl stop load
	cat /sys/module/jitframe/version >versions
	apt install -y ./jitframe_*.deb ./jitframe-dkms_*.deb
	modprobe -r jitframe && modprobe jitframe || return
	cat /sys/module/jitframe/version >>versions
	# shellcheck disable=SC2094 # the first "dkms" is the command
	dkms status >dkms
	jitframe verify >verified

	rmmod jitframe
	rm /etc/modules-load.d/jitframe.conf
	apt purge -y jitframe jitframe-dkms
	find / -xdev -name '*jitframe*' ! -path '/mnt/*' >left
}

"$1"
