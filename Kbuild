# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# A kernel that this directory was grafted into reads this, not the Makefile.

obj-y += driver/ selftests/kmod/
