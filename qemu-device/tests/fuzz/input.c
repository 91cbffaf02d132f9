// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "tests/fuzz/input.h"

#define STEP	64U

static struct {
	const u8 *at;
	size_t in_step, after_step;
	int muted;
} input;

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	input.at = data;
	input.in_step = 0;
	input.after_step = MIN(size, MAX_STEPS * STEP);
	fuzz_one();
	return 0;
}

void end_step(void)
{
	input.at += input.in_step;
	input.in_step = 0;
}

bool next_step(void)
{
	end_step();
	input.in_step = MIN(input.after_step, STEP);
	input.after_step -= input.in_step;
	return input.in_step;
}

void choose_usually(bool on)
{
	input.muted += on ? 1 : -1;
}

u64 any(size_t size)
{
	u64 value = 0;

	for (size_t i = 0; i < size && input.in_step && !input.muted; i++, input.in_step--)
		value |= (u64)*input.at++ << 8 * i;
	return value;
}

u32 pick(u32 count)
{
	return any(count <= 0x100 ? 1 : count <= 0x10000 ? 2 : 4) % count;
}

bool sometimes(void)
{
	return any(1) >= 0xc0;
}

bool rarely(void)
{
	return any(1) >= 0xfa;
}

u64 mostly(u64 plausible)
{
	if (!rarely())
		return plausible;
	switch (pick(5)) {
	case 0:
		return plausible + 1;
	case 1:
		return plausible - 1;
	case 2:
		return -(u64)pick(16);
	case 3:
		return plausible ^ 1ULL << pick(64);
	default:
		return 1ULL << pick(64);
	}
}

bool scribble(void *data, size_t size)
{
	if (!size || any(1) < 0xf0)
		return false;
	do {
		u8 *byte = data + pick(size);

		*byte = pick(2) ? pick(256) : pick(16);
	} while (pick(2));
	return true;
}

struct dice {
	u64 seed, rolls;
};

static u32 roll(struct dice *dice, u32 count)
{
	return ronic_choose(dice->seed, dice->rolls++) % count;
}

/* New steps are random, or copies of the one that they follow. */
static size_t insert_steps(struct dice *dice, u8 *data, size_t steps, size_t most)
{
	size_t wanted = 1 + roll(dice, roll(dice, 4) ? 2 : 16);
	size_t count = MIN(wanted, most - steps), place = roll(dice, steps + 1);
	bool copies = place && !roll(dice, 4);
	u8 *gap = data + place * STEP;

	memmove(gap + count * STEP, gap, (steps - place) * STEP);
	for (u8 *at = gap; at < gap + count * STEP; at++)
		*at = copies ? *(at - STEP) : roll(dice, 256);
	return steps + count;
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max, unsigned int seed)
{
	size_t steps = MIN(size, max) / STEP, most = MIN(max / STEP, MAX_STEPS);
	struct dice dice = { seed };
	u32 how = roll(&dice, 8), reach;
	u8 *step;

	if (steps > most)
		return most * STEP;
	if (!steps || (how < 2 && steps < most))
		return insert_steps(&dice, data, steps, most) * STEP;

	step = data + roll(&dice, steps) * STEP;
	if (how < 4 && steps > 1) {
		memmove(step, step + STEP, data + --steps * STEP - step);
		return steps * STEP;
	}
	/* Most steps use only their first bytes. The extremes choose the rare. */
	reach = STEP >> roll(&dice, 3);
	step += roll(&dice, reach);
	*step = how == 4 ? 0 : how == 5 ? 0xff - roll(&dice, 8) : roll(&dice, 256);
	return steps * STEP;
}

/* The first steps of one input, and the last of another. */
size_t LLVMFuzzerCustomCrossOver(const u8 *a, size_t a_size, const u8 *b, size_t b_size,
				 u8 *out, size_t max, unsigned int seed)
{
	struct dice dice = { seed };
	size_t head = roll(&dice, MIN(a_size, max) / STEP + 1) * STEP;
	size_t tail = roll(&dice, MIN(b_size, max - head) / STEP + 1) * STEP;

	memcpy(out, a, head);
	memcpy(out + head, b + b_size - tail, tail);
	return head + tail;
}
