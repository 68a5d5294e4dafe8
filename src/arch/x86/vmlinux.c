// SPDX-License-Identifier: GPL-2.0
#include <arch/compat.h>

bool jf_touches_vmlinux(unsigned long start, unsigned long last)
{
	return start < __START_KERNEL_map + KERNEL_IMAGE_SIZE && last >= __START_KERNEL_map;
}
