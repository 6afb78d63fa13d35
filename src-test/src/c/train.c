/*
 * The C twin of the train example. It computes in the order of Train.java, so that both end with
 * the same bits if the compiler does not fuse multiplications and additions (-ffp-contract=off).
 *
 *   mpirun -n 4 train [--steps N]
 */
#include <inttypes.h>
#include <string.h>

#include "support.h"

enum { WORDS = 1 << 16, TOPICS = 16, WEIGHTS = WORDS * TOPICS, DOCUMENT_WORDS = 32 };
enum { BATCH = 256, TEST_DOCUMENTS = 10000 };
static const float RATE = 0.03125f, DECAY = 0.9999f;

typedef struct {
  int topic, words[DOCUMENT_WORDS];
} document;

static int random_of(uint64_t seed) {
  uint64_t bits = (seed + 1) * 0x9e3779b97f4a7c15u;
  return ((bits ^ bits >> 32) * 0x9e3779b97f4a7c15u) >> 33;
}

static document document_of(uint64_t number) {
  uint64_t seed = number * (DOCUMENT_WORDS + 1);
  document made = {.topic = random_of(seed) % TOPICS};
  for (int i = 0; i < DOCUMENT_WORDS; i++) {
    int word = random_of(seed + 1 + i) % WORDS;
    made.words[i] = i % 2 == 0 ? word : word - word % TOPICS + made.topic;
  }
  return made;
}

/* Fills in the scores, and returns the wrong topic with the highest one. */
static int score(const document *d, const float *restrict weights, float *restrict scores) {
  memset(scores, 0, TOPICS * sizeof(float));
  for (int i = 0; i < DOCUMENT_WORDS; i++) {
    for (int each = 0; each < TOPICS; each++) scores[each] += weights[d->words[i] * TOPICS + each];
  }
  int rival = d->topic == 0 ? 1 : 0;
  for (int each = 0; each < TOPICS; each++) {
    if (each != d->topic && scores[each] > scores[rival]) rival = each;
  }
  return rival;
}

static void add_gradient(document d, const float *weights, float *gradient) {
  float scores[TOPICS];
  int rival = score(&d, weights, scores);
  if (scores[d.topic] < scores[rival] + 1) {
    for (int i = 0; i < DOCUMENT_WORDS; i++) {
      gradient[d.words[i] * TOPICS + d.topic] -= 1;
      gradient[d.words[i] * TOPICS + rival] += 1;
    }
  }
}

static void update(float *restrict weights, float *restrict gradient) {
  for (int i = 0; i < WEIGHTS; i++) {
    weights[i] = DECAY * weights[i] - RATE * gradient[i];
    gradient[i] = 0;
  }
}

static int64_t count_right(block documents, const float *weights) {
  int64_t right = 0;
  for (int i = 0; i < documents.length; i++) {
    document d = document_of(documents.start + i);
    float scores[TOPICS];
    int rival = score(&d, weights, scores);
    right += scores[d.topic] > scores[rival];
  }
  return right;
}

static int64_t checksum(const float *weights) {
  uint64_t sum = 0;
  for (int i = 0; i < WEIGHTS; i++) {
    int32_t bits;
    memcpy(&bits, &weights[i], sizeof bits);
    sum = 31 * sum + bits;
  }
  return sum;
}

static int64_t over_ranks(int64_t mine, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_INT64_T, op, MPI_COMM_WORLD);
  return mine;
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int steps = argc == 1 ? 2000 : argc == 3 && strcmp(argv[1], "--steps") == 0 ? atoi(argv[2]) : 0;
  if (steps < 200) fail("usage: train [--steps N], with N at least 200");

  block mine = block_of(BATCH, rank, ranks);
  float *weights = allocate_zeros(WEIGHTS, sizeof(float));
  float *gradient = allocate_zeros(WEIGHTS, sizeof(float));

  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (uint64_t step = 0; step < (uint64_t)steps; step++) {
    for (int i = mine.start; i < mine.start + mine.length; i++) {
      add_gradient(document_of(TEST_DOCUMENTS + step * BATCH + i), weights, gradient);
    }
    MPI_Allreduce(MPI_IN_PLACE, gradient, WEIGHTS, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    update(weights, gradient);
  }
  double seconds = MPI_Wtime() - start;

  int64_t right = over_ranks(count_right(block_of(TEST_DOCUMENTS, rank, ranks), weights), MPI_SUM);
  int64_t sum = checksum(weights), least = over_ranks(sum, MPI_MIN);
  int alike = least == over_ranks(sum, MPI_MAX);
  if (rank == 0) {
    printf("train of %d steps, ranks %d, %.3f s\n", steps, ranks, seconds);
    printf("accuracy %" PRId64 " of %d\nchecksum %016" PRIx64 "\n", right, TEST_DOCUMENTS, sum);
  }
  return finish(rank, alike && right >= 0.9 * TEST_DOCUMENTS);
}
