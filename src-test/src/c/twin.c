/*
 * The C twin of `muster bench`, for MPI: the same cases, the same method and the same CSV.
 * Sampler.java explains the method; only its wait for the JIT compiler has no counterpart here.
 *
 *   twin MEASURE_MS MAX_WARMUP_MS CASE...
 *
 * A case is barrier, fetch-and-op, or NAME:BYTES for roundtrip, allreduce, get, put, accumulate,
 * halo, write, write-interleaved or write-unsynced. Only this side has the last.
 */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "grid_cases.h"

enum {
  BATCH_NANOS = 5000,
  ROUND_NANOS = 10000000,
  MIN_SAMPLES = 10,
  MAX_SAMPLES = 1 << 17,
  WARM_CALLS = 20000,
  SLOW_CALL_NANOS = 100000,
};

typedef long long nanos;
typedef void (*call)(void);
typedef struct {
  int batch, samples_per_round;
} pace;

static int rank, ranks, length;
static double *out, *in;
static nanos measure_nanos, max_warm_up_nanos, samples[MAX_SAMPLES];

static void fail(const char *what, const char *detail) {
  fprintf(stderr, "twin: %s: %s\n", what, detail);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static nanos now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static nanos min(nanos a, nanos b) { return a < b ? a : b; }
static nanos max(nanos a, nanos b) { return a > b ? a : b; }

static void round_trip(void) {
  if (rank == 0) {
    MPI_Send(out, length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(in, length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (rank == 1) {
    MPI_Recv(in, length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(in, length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
}

static void barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void all_reduce(void) {
  MPI_Allreduce(out, in, length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* After one call, element i of `in` must be factor * (i + 1). */
static void check(const char *name, call operation, double factor) {
  memset(in, 0, length * sizeof *in);
  barrier();
  operation();
  barrier();
  for (int i = 0; i < length; i++) {
    if (in[i] != factor * (i + 1.0)) fail("wrong data", name);
  }
}

/* Takes samples `from` up to `to`, and returns how long the slowest rank took. */
static nanos run_round(call operation, int batch, int from, int to) {
  barrier();
  nanos start = now(), last = start;
  for (int i = from; i < to; i++) {
    for (int k = 0; k < batch; k++) operation();
    nanos time = now();
    samples[i] = time - last;
    last = time;
  }
  nanos spent = last - start;
  MPI_Allreduce(MPI_IN_PLACE, &spent, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
  return spent;
}

static pace warm_up(call operation) {
  pace next = {1, 1};
  nanos batch_nanos = max(BATCH_NANOS, 2 * measure_nanos / MAX_SAMPLES), spent = 0;
  long long calls = 0;
  nanos fastest = LLONG_MAX;
  for (int warm = 0; !warm && spent < max_warm_up_nanos;) {
    nanos took = run_round(operation, next.batch, 0, next.samples_per_round);
    long long made = (long long)next.batch * next.samples_per_round;
    nanos call_nanos = max(1, took / made);
    spent += took;
    calls += made;
    warm = spent >= measure_nanos / 2 && (calls >= WARM_CALLS || call_nanos >= SLOW_CALL_NANOS);

    fastest = min(fastest, call_nanos);
    next.batch = (batch_nanos + fastest - 1) / fastest;
    next.samples_per_round =
        min(max(1, ROUND_NANOS / (next.batch * call_nanos)), 4LL * next.samples_per_round);
  }
  return next;
}

static int ascending(const void *a, const void *b) {
  nanos x = *(const nanos *)a, y = *(const nanos *)b;
  return (x > y) - (x < y);
}

static void measure(const char *name, int bytes, call operation) {
  pace fixed = warm_up(operation);
  int count = 0;
  for (nanos spent = 0; (spent < measure_nanos || count < MIN_SAMPLES) && count < MAX_SAMPLES;) {
    int more = min(fixed.samples_per_round, MAX_SAMPLES - count);
    spent += run_round(operation, fixed.batch, count, count + more);
    count += more;
  }

  qsort(samples, count, sizeof *samples, ascending);
  double figures[] = {(samples[(count - 1) / 2] + samples[count / 2]) / 2.0,
                      samples[(99LL * count + 99) / 100 - 1]};
  MPI_Allreduce(MPI_IN_PLACE, figures, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("%s,%d,%d,%.4f,%.4f,,%d,%d\n", name, bytes, ranks, figures[0] / fixed.batch / 1e3,
           figures[1] / fixed.batch / 1e3, count, fixed.batch);
  }
}

static void measure_messages(const char *name, int bytes, call operation, double factor) {
  length = bytes / sizeof(double);
  out = malloc(bytes + 1);
  in = malloc(bytes + 1);
  if (!out || !in) fail("out of memory", name);
  for (int i = 0; i < length; i++) out[i] = (rank + 1.0) * (i + 1.0);

  check(name, operation, factor);
  measure(name, bytes, operation);
  check(name, operation, factor);
  free(out);
  free(in);
}

/* Rank 0 acts on rank 1's `in`, which is attached to a dynamic window, and awaits each call. */

static MPI_Win window;
static MPI_Aint target;

static void get(void) {
  if (rank != 0) return;
  MPI_Get(in, length, MPI_DOUBLE, 1, target, length, MPI_DOUBLE, window);
  MPI_Win_flush(1, window);
}

static void put(void) {
  if (rank != 0) return;
  MPI_Put(in, length, MPI_DOUBLE, 1, target, length, MPI_DOUBLE, window);
  MPI_Win_flush(1, window);
}

static void accumulate(void) {
  if (rank != 0) return;
  MPI_Accumulate(in, length, MPI_DOUBLE, 1, target, length, MPI_DOUBLE, MPI_SUM, window);
  MPI_Win_flush(1, window);
}

static void fetch_and_op(void) {
  if (rank != 0) return;
  long long before;
  MPI_Fetch_and_op(in, &before, MPI_LONG_LONG, 1, target, MPI_SUM, window);
  MPI_Win_flush(1, window);
}

/* After the first call, both ranks must hold what only `source` did. */
static void measure_window(const char *name, int bytes, call operation, int source) {
  length = max(1, bytes / sizeof *in);
  in = calloc(length, sizeof *in);
  if (!in) fail("out of memory", name);
  for (int i = 0; rank == source && i < length; i++) in[i] = i + 1.0;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_attach(window, in, length * sizeof *in);
  MPI_Get_address(in, &target);
  MPI_Bcast(&target, 1, MPI_AINT, 1, MPI_COMM_WORLD);
  MPI_Win_lock_all(0, window);

  operation();
  barrier();
  MPI_Win_sync(window);
  for (int i = 0; rank <= 1 && i < length; i++) {
    if (in[i] != i + 1.0) fail("wrong data", name);
  }
  measure(name, bytes, operation);

  MPI_Win_unlock_all(window);
  MPI_Win_detach(window, in);
  MPI_Win_free(&window);
  free(in);
}

static void measure_halo(int bytes) {
  if (!plan_halo(bytes)) fail("out of memory", "halo");
  if (!halo_is_right()) fail("wrong data", "halo");
  measure("halo", bytes, exchange_halo);
  if (!halo_is_right()) fail("wrong data", "halo");
  free_halo();
}

static void measure_write(const char *name, int bytes, int along, call operation) {
  if (!plan_write(bytes, along)) fail("out of memory", name);
  measure(name, bytes, operation);
  if (!file_is_right()) fail("wrong data", name);
  free_write();
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc < 4 || ranks < 2) fail("usage", "mpirun -n 2 twin MEASURE_MS MAX_WARMUP_MS CASE...");
  measure_nanos = atoll(argv[1]) * 1000000;
  max_warm_up_nanos = atoll(argv[2]) * 1000000;

  if (rank == 0) puts("benchmark,bytes,ranks,median_us,p99_us,allocated_bytes,samples,batch");
  for (int i = 3; i < argc; i++) {
    int bytes = 0;
    if (strcmp(argv[i], "barrier") == 0) {
      measure_messages("barrier", 0, barrier, 0);
    } else if (sscanf(argv[i], "roundtrip:%d", &bytes) == 1 && bytes > 0) {
      measure_messages("roundtrip", bytes, round_trip, rank <= 1);
    } else if (sscanf(argv[i], "allreduce:%d", &bytes) == 1 && bytes > 0) {
      measure_messages("allreduce", bytes, all_reduce, ranks * (ranks + 1.0) / 2);
    } else if (sscanf(argv[i], "get:%d", &bytes) == 1 && bytes >= 8) {
      measure_window("get", bytes, get, 1);
    } else if (sscanf(argv[i], "put:%d", &bytes) == 1 && bytes >= 8) {
      measure_window("put", bytes, put, 0);
    } else if (sscanf(argv[i], "accumulate:%d", &bytes) == 1 && bytes >= 8) {
      measure_window("accumulate", bytes, accumulate, 0);
    } else if (strcmp(argv[i], "fetch-and-op") == 0) {
      measure_window("fetch-and-op", 0, fetch_and_op, 0);
    } else if (sscanf(argv[i], "halo:%d", &bytes) == 1 && bytes >= 8) {
      measure_halo(bytes);
    } else if (sscanf(argv[i], "write:%d", &bytes) == 1 && bytes >= 8) {
      measure_write("write", bytes, 0, write_and_replace);
    } else if (sscanf(argv[i], "write-interleaved:%d", &bytes) == 1 && bytes >= 8) {
      measure_write("write-interleaved", bytes, 2, write_and_replace);
    } else if (sscanf(argv[i], "write-unsynced:%d", &bytes) == 1 && bytes >= 8) {
      measure_write("write-unsynced", bytes, 0, write_in_place);
    } else {
      fail("unknown case", argv[i]);
    }
  }
  return MPI_Finalize();
}
