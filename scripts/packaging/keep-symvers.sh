#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# keep-symvers.sh DIR: copy Module.symvers to DIR.  DKMS runs this after it has built jitframe.
# DKMS then deletes its build tree, but a module that calls jitframe's API needs the file to link.
exec install -D -m 644 Module.symvers "$1/Module.symvers"
