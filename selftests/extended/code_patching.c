// SPDX-License-Identifier: GPL-2.0-only
/*
 * One CPU patches code as Linux does, by way of an int3, while another runs it.
 * Once the patch is done, that int3 must be gone for both.
 */
#include <cpuid.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "lib/expect.h"

#define INT3	0xcc
#define NOP	0x90
#define RET	0xc3

#define PATCHES		60000
/* A busy host gets through fewer. */
#define LIMIT_NS	(5 * NSEC_PER_SEC)

static _Atomic uint8_t *code;
static atomic_uint version;	/* odd during a patch */
static atomic_uint tried;	/* the version that the code last ran in */
static atomic_uint traps;
static atomic_bool done;

static void count_trap(int signal)
{
	traps++;
}

static bool code_traps(void)
{
	unsigned int before = traps;

	/* A CPU must serialise before it runs what another has written. */
	__get_cpuid_max(0, NULL);
	((void (*)(void))code)();
	return traps != before;
}

static void *patch(void *unused)
{
	uint64_t end = now_ns() + LIMIT_NS;

	use_cpu(1);
	for (int i = 0; i < PATCHES && now_ns() < end; i++) {
		version++;
		*code = INT3;
		for (int pause = i % 2000; pause; pause--)
			asm volatile("");
		*code = NOP;
		version++;
		while (tried != version)
			;
	}
	done = true;
	return NULL;
}

TEST(leaves_no_int3)
{
	unsigned int stale = 0;
	pthread_t patcher;

	code = mmap(NULL, 2, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, code);
	signal(SIGTRAP, count_trap);
	code[0] = INT3;
	code[1] = RET;
	ASSERT_TRUE(code_traps());
	code[0] = NOP;

	must_0(pthread_create(&patcher, NULL, patch, NULL));
	use_cpu(0);
	while (!done) {
		unsigned int seen = version;

		stale += code_traps() && seen % 2 == 0 && seen == version;
		tried = seen;
	}
	must_0(pthread_join(patcher, NULL));
	TH_LOG("%u patches, %u traps", version / 2, traps);
	EXPECT_EQ(0, stale);
}

TEST_HARNESS_MAIN
