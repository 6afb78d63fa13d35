/*
 * The C twin of Wide.java and WideCalls.java: times the rows in its arguments, one after another.
 *
 *   mpirun -n 2 wide CALL:TYPE:OP:BYTES...
 */
#include <string.h>

#include "support.h"

#define WORLD MPI_COMM_WORLD
#define NONE MPI_STATUS_IGNORE

enum { BURST = 64, BATCHES = 5, TAG = 0 };
static const double USE_SECONDS = 0.25, BATCH_SECONDS = 0.01;

static int rank, ranks, peer, root, count, width, *counts, *offsets;
static char *out, *in, *all, *all_out;
static MPI_Datatype type, out_layout, in_layout;
static MPI_Op op, custom;
static MPI_Request request, requests[2 * BURST];
static MPI_Win window;

/* Where the peer's memory lies in the window. */
static MPI_Aint at;

/* The memory of one row, which is freed after it. */
static void **owned;
static int owned_count;

/* Written to, or every page would be the kernel's one page of zeros. */
static char *zeros(size_t elements) {
  owned = require_memory(realloc(owned, (owned_count + 1) * sizeof *owned));
  char *memory = owned[owned_count++] = allocate(elements, width);
  explicit_bzero(memory, elements * width);
  return memory;
}

static int next_root(void) { return root = root + 1 == ranks ? 0 : root + 1; }
static void finish_request(void) { MPI_Wait(&request, NONE); }

static void send_plain(void) { MPI_Send(out, count, type, peer, TAG, WORLD); }
static void ssend(void) { MPI_Ssend(out, count, type, peer, TAG, WORLD); }
static void receive(void) { MPI_Recv(in, count, type, peer, TAG, WORLD, NONE); }
static void receive_any(void) { MPI_Recv(in, count, type, MPI_ANY_SOURCE, TAG, WORLD, NONE); }

static void receive_probed(void) {
  MPI_Status status;
  MPI_Probe(peer, TAG, WORLD, &status);
  MPI_Recv(in, count, type, status.MPI_SOURCE, TAG, WORLD, NONE);
}

static void receive_new(void) {
  MPI_Status status;
  int length;
  MPI_Probe(peer, TAG, WORLD, &status);
  MPI_Get_count(&status, type, &length);
  void *array = allocate(length, width);
  MPI_Recv(array, length, type, peer, TAG, WORLD, NONE);
  free(array);
}

static void by_turns(void (*sending)(void), void (*receiving)(void)) {
  (rank < peer ? sending : receiving)();
  (rank < peer ? receiving : sending)();
}

static void roundTrip(void) { by_turns(send_plain, receive); }
static void synchronous(void) { by_turns(ssend, receive); }
static void anySource(void) { by_turns(send_plain, receive_any); }
static void probe(void) { by_turns(send_plain, receive_probed); }
static void receiveArray(void) { by_turns(send_plain, receive_new); }

static void sendReceive(void) {
  MPI_Sendrecv(out, count, type, peer, TAG, in, count, type, peer, TAG, WORLD, NONE);
}

static void at_once(int messages, int tags) {
  for (int i = 0; i < messages; i++) {
    char *target = in + (size_t)i * count * width;
    MPI_Irecv(target, count, type, peer, i % tags, WORLD, &requests[i]);
  }
  for (int i = 0; i < messages; i++) {
    MPI_Isend(out, count, type, peer, i % tags, WORLD, &requests[messages + i]);
  }
  MPI_Waitall(2 * messages, requests, MPI_STATUSES_IGNORE);
}

static void burst(void) { at_once(BURST, 1); }
static void fourAsync(void) { at_once(2, 2); }

static void planned(void) {
  MPI_Startall(2, requests);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void laid_out(void) {
  MPI_Sendrecv(MPI_BOTTOM, 1, out_layout, peer, TAG, MPI_BOTTOM, 1, in_layout, peer, TAG, WORLD, NONE);
}

/* Blocks of memory that were allocated one by one. */
static MPI_Datatype separate(int blocks, int length) {
  MPI_Datatype made;
  MPI_Aint *addresses = allocate(blocks, sizeof *addresses);
  for (int i = 0; i < blocks; i++) MPI_Get_address(zeros(length), &addresses[i]);
  MPI_Type_create_hindexed_block(blocks, length, addresses, type, &made);
  free(addresses);
  return made;
}

static MPI_Datatype layout(const char *name) {
  MPI_Datatype inner = MPI_DATATYPE_NULL, made;
  if (!strcmp(name, "strided")) {
    MPI_Type_vector(count, 1, 10, type, &inner);
  } else if (!strcmp(name, "indexed")) {
    int *places = allocate(count, sizeof *places);
    for (int i = 0; i < count; i++) places[i] = 10 * i + i % 7;
    MPI_Type_create_indexed_block(count, 1, places, type, &inner);
    free(places);
  } else if (!strcmp(name, "box")) {
    int sizes[] = {count / 20, 12, 4}, lengths[] = {count / 20, 10, 2}, starts[] = {0, 1, 1};
    MPI_Type_create_subarray(3, sizes, lengths, starts, MPI_ORDER_C, type, &inner);
  }
  if (inner == MPI_DATATYPE_NULL) {
    made = strcmp(name, "rows") ? separate(count / 30, 30) : separate(count / 3, 3);
  } else {
    MPI_Aint address;
    MPI_Get_address(zeros(10 * (size_t)count), &address);
    MPI_Type_create_hindexed_block(1, 1, &address, inner, &made);
    MPI_Type_free(&inner);
  }
  MPI_Type_commit(&made);
  return made;
}

static void duplicate(void) {
  MPI_Comm made;
  MPI_Comm_dup(WORLD, &made);
  MPI_Comm_free(&made);
}

static void split(void) {
  MPI_Comm made;
  MPI_Comm_split(WORLD, rank % 2, 0, &made);
  MPI_Comm_free(&made);
}

static void *in_place_at_root(void) { return next_root() == rank ? MPI_IN_PLACE : in; }

static void barrier(void) { MPI_Barrier(WORLD); }
static void barrierAsync(void) { MPI_Ibarrier(WORLD, &request), finish_request(); }
static void maxIndex(void) { MPI_Allreduce(MPI_IN_PLACE, all, count, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD); }
static void broadcast(void) { MPI_Bcast(in, count, type, next_root(), WORLD); }
static void broadcastAsync(void) { MPI_Ibcast(in, count, type, next_root(), WORLD, &request), finish_request(); }

static void reduce(void) {
  void *from = in_place_at_root();
  MPI_Reduce(from, rank == root ? in : NULL, count, type, op, root, WORLD);
}

static void reduceAsync(void) {
  void *from = in_place_at_root();
  MPI_Ireduce(from, rank == root ? in : NULL, count, type, op, root, WORLD, &request), finish_request();
}

static void allReduce(void) { MPI_Allreduce(MPI_IN_PLACE, in, count, type, op, WORLD); }
static void allReduceAsync(void) { MPI_Iallreduce(MPI_IN_PLACE, in, count, type, op, WORLD, &request), finish_request(); }
static void gather(void) { MPI_Gather(out, count, type, all, count, type, next_root(), WORLD); }
static void gatherAsync(void) { MPI_Igather(out, count, type, all, count, type, next_root(), WORLD, &request), finish_request(); }
static void gatherCounted(void) { MPI_Gatherv(out, count, type, all, counts, offsets, type, next_root(), WORLD); }
static void scatter(void) { MPI_Scatter(all, count, type, in, count, type, next_root(), WORLD); }
static void scatterAsync(void) { MPI_Iscatter(all, count, type, in, count, type, next_root(), WORLD, &request), finish_request(); }
static void scatterCounted(void) { MPI_Scatterv(all, counts, offsets, type, in, count, type, next_root(), WORLD); }
static void allGather(void) { MPI_Allgather(out, count, type, all, count, type, WORLD); }
static void allGatherAsync(void) { MPI_Iallgather(out, count, type, all, count, type, WORLD, &request), finish_request(); }
static void allGatherCounted(void) { MPI_Allgatherv(out, count, type, all, counts, offsets, type, WORLD); }
static void allToAll(void) { MPI_Alltoall(all_out, count, type, all, count, type, WORLD); }
static void allToAllAsync(void) { MPI_Ialltoall(all_out, count, type, all, count, type, WORLD, &request), finish_request(); }
static void allToAllCounted(void) { MPI_Alltoallv(all_out, counts, offsets, type, all, counts, offsets, type, WORLD); }
static void reduceScatter(void) { MPI_Reduce_scatter_block(all, in, count, type, op, WORLD); }
static void reduceScatterAsync(void) { MPI_Ireduce_scatter_block(all, in, count, type, op, WORLD, &request), finish_request(); }
static void reduceScatterCounted(void) { MPI_Reduce_scatter(all, in, counts, type, op, WORLD); }
static void scan(void) { MPI_Scan(MPI_IN_PLACE, in, count, type, op, WORLD); }
static void scanAsync(void) { MPI_Iscan(MPI_IN_PLACE, in, count, type, op, WORLD, &request), finish_request(); }
static void exclusiveScan(void) { MPI_Exscan(MPI_IN_PLACE, in, count, type, op, WORLD); }

static void flush(void) { MPI_Win_flush(peer, window); }
static void put(void) { MPI_Put(out, count, type, peer, at, count, type, window), flush(); }
static void get(void) { MPI_Get(in, count, type, peer, at, count, type, window), flush(); }
static void accumulate(void) { MPI_Accumulate(out, count, type, peer, at, count, type, op, window), flush(); }
static void getAndAccumulate(void) { MPI_Get_accumulate(out, count, type, in, count, type, peer, at, count, type, op, window), flush(); }
static void fetchAndOp(void) { MPI_Fetch_and_op(out, in, type, peer, at, op, window), flush(); }
static void compareAndExchange(void) { MPI_Compare_and_swap(out, all, in, type, peer, at, window), flush(); }
static void lock(void) { MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window), MPI_Win_unlock(peer, window); }
static void fence(void) { MPI_Win_fence(0, window); }

/* What a call needs beside its arrays. */
typedef enum { NOTHING, LAYOUTS, REQUESTS, WINDOW, LOCKED_WINDOW, DYNAMIC_WINDOW } needs;

#define ROW(call) {#call, call, NOTHING}
#define ACCESS(call) {#call, call, LOCKED_WINDOW}
#define ON_ARRAY(call) {#call "OnArray", call, DYNAMIC_WINDOW}

static const struct {
  const char *name;
  void (*call)(void);
  needs needs;
} CALLS[] = {
    ROW(roundTrip), ROW(synchronous), ROW(anySource), ROW(probe), ROW(receiveArray), ROW(burst),
    ROW(sendReceive), ROW(fourAsync), {"planned", planned, REQUESTS},
    {"strided", laid_out, LAYOUTS}, {"indexed", laid_out, LAYOUTS}, {"rows", laid_out, LAYOUTS},
    {"box", laid_out, LAYOUTS}, {"concat", laid_out, LAYOUTS}, {"direct", sendReceive, NOTHING},
    ROW(duplicate), ROW(split), ROW(barrier), ROW(barrierAsync), {"scalar", allReduce, NOTHING},
    ROW(maxIndex), ROW(broadcast), ROW(broadcastAsync), ROW(reduce), ROW(reduceAsync),
    ROW(allReduce), ROW(allReduceAsync), ROW(gather), ROW(gatherAsync), ROW(gatherCounted),
    ROW(scatter), ROW(scatterAsync), ROW(scatterCounted), ROW(allGather), ROW(allGatherAsync),
    ROW(allGatherCounted), ROW(allToAll), ROW(allToAllAsync), ROW(allToAllCounted),
    ROW(reduceScatter), ROW(reduceScatterAsync), ROW(reduceScatterCounted), ROW(scan),
    ROW(scanAsync), ROW(exclusiveScan), ACCESS(put), ACCESS(get), ACCESS(accumulate),
    ACCESS(getAndAccumulate), ACCESS(fetchAndOp), ACCESS(compareAndExchange),
    ON_ARRAY(put), ON_ARRAY(get), ON_ARRAY(accumulate), ON_ARRAY(fetchAndOp),
    {"lock", lock, WINDOW}, {"fence", fence, WINDOW}};

static void add_twice(void *left, void *right, int *length, MPI_Datatype *unused) {
  for (int i = 0; i < *length; i++) ((double *)right)[i] = ((double *)left)[i] + 2 * ((double *)right)[i];
}

/* Returns the index of a name in a list that ends with null. */
static int find(const char *name, const char *const *names) {
  for (int i = 0; names[i]; i++) {
    if (!strcmp(name, names[i])) return i;
  }
  fail("a row names an unknown type or op");
}

static double batch(void (*call)(void), long long times) {
  double seconds = -MPI_Wtime();
  for (long long i = 0; i < times; i++) call();
  seconds += MPI_Wtime() + 1e-9;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
  return seconds;
}

static int ascending(const void *a, const void *b) {
  return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double time_micros(void (*call)(void)) {
  long long times = 1;
  for (double used = 0; used < USE_SECONDS;) {
    double seconds = batch(call, times), fitting = times * BATCH_SECONDS / seconds;
    used += seconds;
    times = fitting < 1 ? 1 : fitting > 4 * times ? 4 * times : (long long)fitting;
  }
  double seconds[BATCHES];
  for (int i = 0; i < BATCHES; i++) seconds[i] = batch(call, times);
  qsort(seconds, BATCHES, sizeof *seconds, ascending);
  return seconds[BATCHES / 2] * 1e6 / times;
}

/* The program's own memory in a dynamic window, as Window.attach makes it. */
static void attach_array(void) {
  void *array = zeros(count);
  MPI_Aint own;
  MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
  MPI_Win_attach(window, array, (MPI_Aint)count * width);
  MPI_Get_address(array, &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, peer, TAG, &at, 1, MPI_AINT, peer, TAG, WORLD, MPI_STATUS_IGNORE);
}

static double run(const char *name, void (*call)(void), needs needs) {
  void *memory;
  if (needs == LAYOUTS) out_layout = layout(name), in_layout = layout(name);
  if (needs == REQUESTS) {
    MPI_Recv_init(in, count, type, peer, TAG, WORLD, &requests[0]);
    MPI_Send_init(out, count, type, peer, TAG, WORLD, &requests[1]);
  }
  at = 0;
  if (needs == DYNAMIC_WINDOW) attach_array();
  else if (needs >= WINDOW) MPI_Win_allocate((MPI_Aint)count * width, width, MPI_INFO_NULL, WORLD, &memory, &window);
  if (needs >= LOCKED_WINDOW) MPI_Win_lock_all(0, window);
  double micros = time_micros(call);
  if (needs >= LOCKED_WINDOW) MPI_Win_unlock_all(window);
  if (needs >= WINDOW) MPI_Win_free(&window);
  if (needs == REQUESTS) MPI_Request_free(&requests[0]), MPI_Request_free(&requests[1]);
  if (needs == LAYOUTS) MPI_Type_free(&out_layout), MPI_Type_free(&in_layout);
  return micros;
}

static double time_row(const char *row) {
  char name[32], type_name[16], op_name[16];
  int bytes;
  if (sscanf(row, "%31[^:]:%15[^:]:%15[^:]:%d", name, type_name, op_name, &bytes) != 4) fail(row);
  const char *const type_names[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double", NULL};
  const char *const op_names[] = {"SUM", "PRODUCT", "MIN", "MAX", "AND", "OR", "XOR", "custom", NULL};
  MPI_Datatype types[] = {MPI_C_BOOL, MPI_INT8_T, MPI_UINT16_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_FLOAT, MPI_DOUBLE};
  type = types[find(type_name, type_names)];
  MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, type == MPI_C_BOOL ? MPI_LAND : MPI_BAND, MPI_BOR, MPI_BXOR, custom};
  op = ops[find(op_name, op_names)];
  MPI_Type_size(type, &width);
  count = bytes / width;
  root = 0;
  for (int i = 0; i < ranks; i++) counts[i] = count, offsets[i] = i * count;
  out = zeros(count);
  in = zeros((size_t)count * (strcmp(name, "burst") ? 2 : BURST));
  all = zeros((size_t)count * ranks);
  all_out = zeros((size_t)count * ranks);
  for (size_t i = 0; i < sizeof CALLS / sizeof *CALLS; i++) {
    if (!strcmp(name, CALLS[i].name)) {
      double micros = run(name, CALLS[i].call, CALLS[i].needs);
      while (owned_count > 0) free(owned[--owned_count]);
      return micros;
    }
  }
  fail(row);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  if (ranks % 2) fail("usage: mpirun -n EVEN wide CALL:TYPE:OP:BYTES...");
  peer = rank ^ 1;
  counts = allocate(ranks, sizeof *counts);
  offsets = allocate(ranks, sizeof *offsets);
  MPI_Op_create(add_twice, 0, &custom);
  for (int i = 1; i < argc; i++) {
    double micros = time_row(argv[i]);
    if (rank == 0) printf("row %s %g\n", argv[i], micros);
  }
  return MPI_Finalize();
}
