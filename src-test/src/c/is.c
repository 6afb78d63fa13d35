/*
 * The C twin of the is example: the same buckets, sort and collectives as Is.java and
 * BucketSort.java. The problems and their answers are those of NASA's NAS Parallel Benchmarks.
 *
 *   mpirun -n 4 is S|W|A|B|C [--repeats N]
 */
#include <string.h>

#include "nas_random.h"
#include "support.h"

enum { SEED = 314159265, ROUNDS = 10, BUCKET_BITS = 10, BUCKETS = 1 << BUCKET_BITS, PROBES = 5 };

/* In round t, base + sign * (t - lag) keys are smaller than the key at this position. */
typedef struct {
  int position, base, sign, lag;
} probe;

typedef struct {
  const char *name;
  int keys, key_bits;
  probe probes[PROBES];
} problem;

static const problem PROBLEMS[] = {
    {"S", 1 << 16, 11,
     {{48427, 0, 1, 0}, {17148, 18, 1, 0}, {23627, 346, 1, 0},
      {62548, 64917, -1, 0}, {4431, 65463, -1, 0}}},
    {"W", 1 << 20, 16,
     {{357773, 1249, 1, 2}, {934767, 11698, 1, 2}, {875723, 1039987, -1, 0},
      {898999, 1043896, -1, 0}, {404505, 1048018, -1, 0}}},
    {"A", 1 << 23, 19,
     {{2112377, 104, 1, 1}, {662041, 17523, 1, 1}, {5336171, 123928, 1, 1},
      {3642833, 8288932, -1, 1}, {4250760, 8388264, -1, 1}}},
    {"B", 1 << 25, 21,
     {{41869, 33422937, -1, 0}, {812306, 10244, 1, 0}, {5102857, 59149, 1, 0},
      {18232239, 33135281, -1, 0}, {26860214, 99, 1, 0}}},
    {"C", 1 << 27, 23,
     {{44172927, 61147, 1, 0}, {72999161, 882988, 1, 0}, {74326391, 266290, 1, 0},
      {129606274, 133997595, -1, 0}, {21736814, 133525895, -1, 0}}},
};

static int rank, ranks;

/* After redistribute, the keys of this rank are at least `lowest` and less than `beyond`. */
static int lowest, beyond;

static long long sum_over_ranks(long long mine) {
  long long total;
  MPI_Allreduce(&mine, &total, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

/* Writes where each run of these lengths starts, and returns their sum. */
static int lay_out(const int *lengths, int *starts, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) {
    starts[i] = total;
    total += lengths[i];
  }
  return total;
}

/* Fills `incoming` with the keys of this rank's range of buckets, and returns their number. */
static int redistribute(const problem *p, const int *keys, int length, int *outgoing,
                        int *incoming) {
  int shift = p->key_bits - BUCKET_BITS;
  int here[BUCKETS] = {0}, everywhere[BUCKETS], next[BUCKETS];
  for (int i = 0; i < length; i++) here[keys[i] >> shift]++;
  MPI_Allreduce(here, everywhere, BUCKETS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

  int send_counts[ranks], send_starts[ranks], receive_counts[ranks], receive_starts[ranks];
  memset(send_counts, 0, sizeof send_counts);
  long long before = 0;
  lowest = beyond = 0;
  for (int bucket = 0; bucket < BUCKETS; bucket++) {
    int owner = before * ranks / p->keys;
    if (owner >= ranks) owner = ranks - 1;
    send_counts[owner] += here[bucket];
    if (owner < rank) lowest = (bucket + 1) << shift;
    if (owner <= rank) beyond = (bucket + 1) << shift;
    before += everywhere[bucket];
  }
  lay_out(here, next, BUCKETS);
  for (int i = 0; i < length; i++) outgoing[next[keys[i] >> shift]++] = keys[i];

  MPI_Alltoall(send_counts, 1, MPI_INT, receive_counts, 1, MPI_INT, MPI_COMM_WORLD);
  lay_out(send_counts, send_starts, ranks);
  int received = lay_out(receive_counts, receive_starts, ranks);
  MPI_Alltoallv(outgoing, send_counts, send_starts, MPI_INT, incoming, receive_counts,
                receive_starts, MPI_INT, MPI_COMM_WORLD);
  return received;
}

static void counting_sort(int *keys, int length, int *counts) {
  int from = lowest, to = beyond;
  memset(counts + from, 0, (to - from) * sizeof(int));
  for (int i = 0; i < length; i++) counts[keys[i]]++;
  for (int key = from, at = 0; key < to; key++) {
    for (int end = at + counts[key]; at < end; at++) keys[at] = key;
  }
}

static int count_below(const int *sorted, int length, long long key) {
  int low = 0, high = length;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static int is_ordered_across_ranks(const problem *p, const int *sorted, int length) {
  int largest = length == 0 ? 0 : sorted[length - 1], previous;
  MPI_Exscan(&largest, &previous, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) previous = 0;
  long long in_order = 0;
  for (int i = 0; i < length; i++) {
    in_order += sorted[i] >= previous;
    previous = sorted[i];
  }
  return sum_over_ranks(in_order) == p->keys;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const problem *p = NULL;
  for (size_t i = 0; argc >= 2 && i < sizeof PROBLEMS / sizeof *PROBLEMS; i++) {
    if (strcmp(argv[1], PROBLEMS[i].name) == 0) p = &PROBLEMS[i];
  }
  int repeats = argc == 4 && strcmp(argv[2], "--repeats") == 0 ? atoi(argv[3]) : argc == 2;
  if (!p || repeats < 1) fail("usage: is S|W|A|B|C [--repeats N]");

  int max_key = 1 << p->key_bits;
  block mine = block_of(p->keys, rank, ranks);
  uint64_t random = random_after(SEED, 4LL * mine.start);
  int *keys = allocate(mine.length, sizeof(int));
  for (int i = 0; i < mine.length; i++) {
    double sum = 0;
    for (int draw = 0; draw < 4; draw++) sum += random_next(&random);
    keys[i] = max_key / 4.0 * sum;
  }
  /* Room for any share: only the pages that get used take memory. */
  int *outgoing = allocate(mine.length, sizeof(int)), *sorted = allocate(p->keys, sizeof(int));
  int *counts = allocate(max_key, sizeof(int));
  /* The rounds change only these. */
  int first_keys[2 * ROUNDS + 1];
  int kept = mine.length < 2 * ROUNDS + 1 ? mine.length : 2 * ROUNDS + 1;
  memcpy(first_keys, keys, kept * sizeof(int));

  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  int length = 0, matches = 0;
  for (int done = 0; done < repeats * ROUNDS; done++) {
    int round = done % ROUNDS + 1;
    if (round == 1) memcpy(keys, first_keys, kept * sizeof(int));
    if (contains(mine, round)) keys[round - mine.start] = round;
    if (contains(mine, round + ROUNDS)) keys[round + ROUNDS - mine.start] = max_key - round;
    length = redistribute(p, keys, mine.length, outgoing, sorted);
    counting_sort(sorted, length, counts);
    for (const probe *it = p->probes; it < p->probes + PROBES; it++) {
      int held = contains(mine, it->position) ? keys[it->position - mine.start] : 0;
      long long smaller = sum_over_ranks(count_below(sorted, length, sum_over_ranks(held)));
      matches += smaller == it->base + it->sign * (round - it->lag);
    }
  }
  double seconds = MPI_Wtime() - start;

  int ordered = is_ordered_across_ranks(p, sorted, length);
  if (rank == 0) {
    printf("IS class %s, ranks %d, %.3f s\n", p->name, ranks, seconds);
    printf("%d of %d probes match; keys in order: %s\n", matches, repeats * ROUNDS * PROBES,
           ordered ? "true" : "false");
  }
  return finish(rank, matches == repeats * ROUNDS * PROBES && ordered);
}
