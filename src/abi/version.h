/* SPDX-License-Identifier: GPL-2.0 */
/* For the module, the tool and the packages. */
#define JF_VERSION "0.2.0"
