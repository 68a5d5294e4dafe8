/* SPDX-License-Identifier: GPL-2.0 */
/* jitframe's version number, which the module, the jitframe command and the packages all use. */
#define JF_VERSION "0.3.0"
