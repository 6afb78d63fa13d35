/* What the twins of whole programs share. Block.java and Verdict.java are the other side. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* One rank's consecutive share of some items. */
typedef struct {
  int start, length;
} block;

static inline block block_of(int items, int rank, int ranks) {
  int start = (long long)items * rank / ranks, end = (long long)items * (rank + 1) / ranks;
  return (block){start, end - start};
}

static inline int contains(block share, int item) {
  return item >= share.start && item < share.start + share.length;
}

static inline _Noreturn void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

static inline void *require_memory(void *memory) {
  if (!memory) fail("out of memory");
  return memory;
}

/* One element more, since a request for no bytes may return null. */
static inline void *allocate(size_t count, size_t size) {
  return require_memory(malloc((count + 1) * size));
}

static inline void *allocate_zeros(size_t count, size_t size) {
  return require_memory(calloc(count + 1, size));
}

/* Prints the verdict on rank 0, leaves MPI, and returns the exit status. */
static inline int finish(int rank, int correct) {
  if (rank == 0) puts(correct ? "VERIFIED" : "FAILED");
  MPI_Finalize();
  return !correct;
}

#endif
