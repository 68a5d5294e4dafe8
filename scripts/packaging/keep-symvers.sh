#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# keep-symvers.sh DIR: DKMS deletes its build tree, but other modules need this file.
exec install -D -m 644 Module.symvers "$1/Module.symvers"
