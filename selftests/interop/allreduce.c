// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * An MPI all-reduce of vectors from one word to 1 MiB, checked by every rank.
 */
#include <mpi.h>
#include <stdio.h>

#define MAX_WORDS	(1 << 18)
#define ROUNDS		3

static unsigned int mine[MAX_WORDS], sum[MAX_WORDS];
static int rank, ranks;

/* No two rounds leave the same word in one place, so a stale one shows. */
static unsigned int word(int owner, int round, int i)
{
	return (owner + 1U) * (round * MAX_WORDS + i + 1U);
}

static void reduce(int round, int words)
{
	for (int i = 0; i < words; i++)
		mine[i] = word(rank, round, i);

	MPI_Allreduce(mine, sum, words, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);

	for (int i = 0; i < words; i++) {
		unsigned int expected = 0;

		for (int owner = 0; owner < ranks; owner++)
			expected += word(owner, round, i);
		if (sum[i] == expected)
			continue;
		fprintf(stderr, "rank %d: word %d of %d is %#x, not %#x\n",
			rank, i, words, sum[i], expected);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
}

int main(int argc, char **argv)
{
	int round = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);

	for (int words = 1; words <= MAX_WORDS; words *= 8)
		for (int i = 0; i < ROUNDS; i++)
			reduce(round++, words);

	MPI_Barrier(MPI_COMM_WORLD);
	if (!rank)
		printf("%d ranks agree\n", ranks);
	return MPI_Finalize();
}
