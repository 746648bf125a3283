/* Sums vectors of several lengths over all ranks, and checks every element. */
#include <mpi.h>
#include <stdio.h>

enum { MOST = 1 << 15 };

int main(int argc, char **argv) {
    static long own[MOST], sums[MOST];
    int rank, ranks;
    long wrong = 0, checked = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int length = 1; length <= MOST; length *= 8) {
        for (int n = 0; n < length; n++) own[n] = (rank + 1L) * (n + length);
        MPI_Allreduce(own, sums, length, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        for (int n = 0; n < length; n++, checked++) wrong += sums[n] != ranks * (ranks + 1L) / 2 * (n + length);
    }
    printf("rank %d of %d: %ld sums, %ld wrong\n", rank, ranks, checked, wrong);
    MPI_Finalize();
    return wrong != 0;
}
