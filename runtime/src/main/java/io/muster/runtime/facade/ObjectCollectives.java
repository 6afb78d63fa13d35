package io.muster.runtime.facade;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.collective.Blocks;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.CombiningTree;
import io.muster.runtime.collective.Distribution;
import io.muster.runtime.collective.Schedule;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.OutOfHeapException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.LongToIntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one collective over objects as several collectives over slices. The members first
 * exchange the sizes of the encoded objects, and then the bytes. If large objects hold large
 * arrays, their {@linkplain Pieces#arrayTable array tables} are exchanged in between. Each such
 * array then moves straight from the sender's array into the one that the receiver returns.
 *
 * <p>A member that runs out of heap has a <em>shortage</em>, which it sends in place of a size. So
 * every member throws at the same point, and the communicator stays usable. For large objects, the
 * members also exchange their shortages after making room and after decoding. Small objects skip
 * those two rounds.
 */
final class ObjectCollectives {
  private static final int NOBODY = -1;
  private static final int LARGE_BYTES = 64 << 10;

  private final CommunicatorFacade comm;
  private final CollectiveKind kind;
  private final int root;
  private final int rank;
  private final int size;

  /**
   * The first shortage that this member has met or heard of, or 0. It is the complement of the rank
   * and the bytes packed together, so it is negative, unlike any size.
   */
  private long shortage;

  private @Nullable Throwable shortageCause;

  /**
   * Runs one collective over slices. {@code measure} turns each member's size into the length of
   * its block, so the same route moves the array tables and then the values.
   */
  private interface Route {
    void run(Span out, Span into, LongToIntFunction measure);
  }

  ObjectCollectives(CommunicatorFacade comm, CollectiveKind kind, int root) {
    this.comm = comm;
    this.kind = kind;
    this.root = root;
    this.rank = comm.rank();
    this.size = comm.size();
  }

  <T> T broadcast(@Nullable T value) {
    return spread(rank == root ? encode(value) : Pieces.EMPTY, root);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // Members agree on T.
  private <T> T spread(Pieces own, int from) {
    long[] sizes = {sizeOf(own)};
    run(s -> Distribution.broadcast(s, Span.of(sizes), from));
    boolean large = isLarge(sizes);
    List<Pieces> in =
        move(
            List.of(own),
            sizes,
            rank == from ? 0 : NOBODY,
            own,
            sizes,
            (out, into, measure) -> run(s -> Distribution.broadcast(s, into, from)));
    return this.<T>decodeAll(in, large).get(0);
  }

  /** Gathers at the root, or at every member if the call has no root. */
  <T> List<T> gather(T value) {
    Pieces own = encode(value);
    long[] sizes = allGather(sizeOf(own));
    boolean large = isLarge(sizes);
    checkTotal(sizes);
    boolean wanted = root == Signature.NO_ROOT || root == rank;
    Route route =
        (out, into, measure) -> {
          Blocks blocks = blocks(sizes, measure);
          if (root == Signature.NO_ROOT) {
            run(s -> Distribution.allGather(s, out, into, blocks));
          } else {
            run(s -> Distribution.gather(s, out, into, blocks, root));
          }
        };
    return decodeAll(
        move(List.of(own), wanted ? sizes : new long[0], wanted ? rank : NOBODY, own, sizes, route),
        large);
  }

  <T> T scatter(@Nullable List<T> values) {
    List<Pieces> all = rank == root ? encodeAll(values) : List.of();
    long[] sizes = new long[size];
    if (rank == root) {
      Arrays.setAll(sizes, i -> sizeOf(all.get(i)));
    }
    run(s -> Distribution.broadcast(s, Span.of(sizes), root));
    boolean large = isLarge(sizes);
    checkTotal(sizes);
    List<Pieces> in =
        move(
            all,
            new long[] {sizes[rank]},
            rank == root ? 0 : NOBODY,
            rank == root ? all.get(rank) : Pieces.EMPTY,
            sizes,
            (out, into, measure) -> {
              Blocks blocks = blocks(sizes, measure);
              run(s -> Distribution.scatter(s, out, into, blocks, root));
            });
    return this.<T>decodeAll(in, large).get(0);
  }

  <T> List<T> allToAll(List<T> values) {
    List<Pieces> parts = encodeAll(values);
    long[] sent = parts.stream().mapToLong(this::sizeOf).toArray();
    // Each size goes with its sender's total, so that all members know whether the call is large.
    long total = shortage != 0 ? shortage : sumOf(sent);
    long[] told = new long[2 * size];
    long[] heard = new long[2 * size];
    Arrays.setAll(told, i -> i % 2 == 0 ? sent[i / 2] : total);
    run(s -> Distribution.allToAll(s, Span.of(told), Span.of(heard)));
    long[] received = column(heard, 0);
    long[] totals = column(heard, 1);
    boolean large = isLarge(totals);
    checkTotal(sent);
    checkTotal(received);
    List<Pieces> in =
        move(
            parts,
            received,
            rank,
            parts.get(rank),
            totals,
            (out, into, measure) -> {
              Blocks outgoing = blocks(sent, measure);
              Blocks incoming = blocks(received, measure);
              run(s -> Distribution.allToAll(s, out, outgoing, into, incoming));
            });
    parts.clear();
    return decodeAll(in, large);
  }

  /**
   * Makes room for the values that this member receives, moves all values, and returns the received
   * ones.
   *
   * @param coming the sizes of the values that this member receives
   * @param ownIndex the index of this member's {@code own} value among them, or {@link #NOBODY}.
   *     That value needs no room, and is copied onto itself.
   * @param agreed sizes that cover the whole call, and that are the same on every member
   */
  private List<Pieces> move(
      List<Pieces> out, long[] coming, int ownIndex, Pieces own, long[] agreed, Route route) {
    boolean large = isLarge(agreed);
    List<Pieces> tables = new ArrayList<>(0);
    if (large && tableBytesOf(sumOf(agreed)) > 0) {
      for (int i = 0; i < coming.length; i++) {
        tables.add(i == ownIndex ? tableOf(own) : Pieces.allocate(tableBytesOf(coming[i])));
      }
      route.run(
          spanOf(out.stream().map(ObjectCollectives::tableOf).toList()),
          spanOf(tables),
          ObjectCollectives::tableBytesOf);
    }
    List<Pieces> in = allocate(coming, tables, ownIndex, own);
    confirm(large);
    route.run(spanOf(out), spanOf(in), ObjectCollectives::lengthOf);
    return in;
  }

  private long[] column(long[] pairs, int which) {
    long[] column = new long[size];
    Arrays.setAll(column, i -> pairs[2 * i + which]);
    return column;
  }

  /**
   * Combines the values up the {@link CombiningTree} to rank 0, which then broadcasts the result or
   * a shortage.
   */
  <T> T allReduce(T value, BinaryOperator<T> op) {
    // The op works on a decoded copy, since it may change its first argument.
    Pieces sum = encode(value);
    boolean paired = rank < 2 * CombiningTree.pairs(size);
    sum = climb(sum, paired ? rank | 1 : NOBODY, paired ? rank & ~1 : NOBODY, op);
    int leaf = paired ? rank / 2 : rank - CombiningTree.pairs(size);
    for (int bit = 1; bit < CombiningTree.leaves(size); bit *= 2) {
      int left = leaf & -(2 * bit);
      sum =
          climb(sum, CombiningTree.rankOf(size, left + bit), CombiningTree.rankOf(size, left), op);
    }
    return spread(sum, 0);
  }

  /**
   * One level of the tree: {@code from} sends its partial result to {@code to}, which combines the
   * two. Every member makes the same four collective calls, whether or not it has a part in them.
   */
  private <T> Pieces climb(Pieces sum, int from, int to, BinaryOperator<T> op) {
    long[] length = {sizeOf(sum)};
    run(s -> Distribution.pass(s, Span.of(length), from, to));
    hear(length);
    long[] coming = {Math.max(0, length[0])};
    boolean large = lengthOf(coming[0]) > LARGE_BYTES;
    Pieces table = rank != to ? tableOf(sum) : Pieces.allocate(tableBytesOf(coming[0]));
    boolean tabled = large && tableBytesOf(coming[0]) > 0;
    run(
        s ->
            Distribution.pass(
                s, Span.ofObject(table), tabled ? from : NOBODY, tabled ? to : NOBODY));
    List<Pieces> other =
        rank != to
            ? List.of(sum)
            : allocate(coming, tabled ? List.of(table) : List.of(), NOBODY, sum);
    if (other.isEmpty() && !large) {
      // For a small object there is no round in which to report a shortage, so revoke instead.
      throw abandon(shortageException());
    }
    long[] answer = {large ? shortage : Math.min(0, length[0])};
    run(s -> Distribution.pass(s, Span.of(answer), large ? to : NOBODY, large ? from : NOBODY));
    hear(answer);
    boolean moves = answer[0] == 0;
    run(s -> Distribution.pass(s, spanOf(other), moves ? from : NOBODY, moves ? to : NOBODY));
    if (rank != to || shortage != 0) {
      return rank == from || shortage != 0 ? Pieces.EMPTY : sum;
    }
    try {
      return encode(op.apply(decode(sum), decode(other.get(0))));
    } catch (OutOfHeapException e) {
      note(e.bytes(), e.getCause());
      return Pieces.EMPTY;
    } catch (Throwable thrown) {
      throw abandon(
          new TaskFailedException("the op of allReduceObject threw on rank " + rank, thrown));
    }
  }

  private Pieces encode(@Nullable Object value) {
    return encodeBy(() -> Values.lend(comm.rankRun, value));
  }

  private Pieces encodeBy(Supplier<Pieces> encoder) {
    try {
      return shortage != 0 ? Pieces.EMPTY : encoder.get();
    } catch (OutOfHeapException e) {
      note(e.bytes(), e.getCause());
      return Pieces.EMPTY;
    }
  }

  private List<Pieces> encodeAll(@Nullable List<?> values) {
    if (values == null || values.size() != size) {
      throw new IllegalArgumentException(
          "%s needs one value for each of %s ranks, but got %s"
              .formatted(kind, size, values == null ? null : values.size()));
    }
    List<Pieces> encoded = new ArrayList<>(size);
    // The arrays are copied, not lent: a list that computes its elements may refill one array.
    values.forEach(value -> encoded.add(encodeBy(() -> comm.rankRun.encodeValue(value))));
    return encoded;
  }

  /**
   * Allocates room for values of these sizes, laid out by their array tables if there are any. If
   * the heap runs out, it notes the shortage and returns an empty list.
   */
  private List<Pieces> allocate(long[] sizes, List<Pieces> tables, int ownIndex, Pieces own) {
    List<Pieces> parts = new ArrayList<>(sizes.length);
    try {
      for (int i = 0; i < sizes.length; i++) {
        byte[] table = tables.isEmpty() ? Pieces.NO_ARRAYS : tables.get(i).toArray();
        parts.add(i == ownIndex ? own : Pieces.allocate(lengthOf(sizes[i]), table, true));
      }
    } catch (OutOfMemoryError e) {
      parts.clear();
      note(totalLength(sizes) - (ownIndex == NOBODY ? 0 : own.length()), e);
    }
    return parts;
  }

  /** Throws unless every member has made room. */
  private void confirm(boolean large) {
    if (large) {
      hear(allGather(shortage));
    }
    if (shortage != 0) {
      throw large ? shortageException() : abandon(shortageException());
    }
  }

  /** Decodes the values. Each part is dropped as soon as it is decoded, to save heap. */
  private <T> List<T> decodeAll(List<Pieces> parts, boolean large) {
    List<T> values = new ArrayList<>(parts.size());
    RuntimeException refusal = null;
    try {
      for (int i = 0; i < parts.size(); i++) {
        values.add(decode(parts.set(i, Pieces.EMPTY)));
      }
    } catch (OutOfHeapException e) {
      values.clear();
      note(e.bytes(), e.getCause());
    } catch (RuntimeException e) {
      refusal = e;
    }
    if (large) {
      hear(allGather(shortage));
    }
    if (refusal != null || shortage != 0) {
      throw refusal != null ? refusal : shortageException();
    }
    return values;
  }

  @SuppressWarnings({
    "unchecked",
    "NullAway",
    "TypeParameterUnusedInFormals"
  }) // Members agree on T.
  private <T> T decode(Pieces bytes) {
    return (T) comm.rankRun.decode(bytes);
  }

  /**
   * Returns a value's <em>size</em>: its length in the lower half, and the length of its array
   * table in the upper half. After a shortage, returns the shortage instead.
   */
  private long sizeOf(Pieces value) {
    return shortage != 0 ? shortage : (long) value.arrayTable().length << 32 | value.length();
  }

  private static int lengthOf(long size) {
    return (int) size;
  }

  private static int tableBytesOf(long size) {
    return (int) (size >> 32);
  }

  /** Adds sizes up, half by half. Each half stops at the largest int. */
  private static long sumOf(long[] sizes) {
    long tableBytes = 0;
    for (long size : sizes) {
      tableBytes += tableBytesOf(size);
    }
    return Math.min(tableBytes, Integer.MAX_VALUE) << 32
        | Math.min(totalLength(sizes), Integer.MAX_VALUE);
  }

  private static long totalLength(long[] sizes) {
    long total = 0;
    for (long size : sizes) {
      total += lengthOf(size);
    }
    return total;
  }

  private static Pieces tableOf(Pieces value) {
    return Pieces.of(value.arrayTable());
  }

  /**
   * Tells whether the call counts as large, or throws if one of the sizes is a shortage. Every
   * member must pass the same sizes.
   */
  private boolean isLarge(long[] sizes) {
    hear(sizes);
    if (shortage != 0) {
      throw shortageException();
    }
    return totalLength(sizes) > LARGE_BYTES;
  }

  private void note(long bytes, @Nullable Throwable cause) {
    if (shortage == 0) {
      shortage = ~((long) rank << 32 | bytes);
      shortageCause = cause;
    }
  }

  private void hear(long[] sizes) {
    for (long heard : sizes) {
      shortage = shortage == 0 && heard < 0 ? heard : shortage;
    }
  }

  private OutOfHeapException shortageException() {
    String holder = comm.endpoint.nameOf((int) (~shortage >> 32));
    return new OutOfHeapException(holder, ~shortage & 0xffffffffL, shortageCause);
  }

  private long[] allGather(long own) {
    long[] all = new long[size];
    run(
        s ->
            Distribution.allGather(
                s, Span.of(new long[] {own}), Span.of(all), Blocks.even(size, size)));
    return all;
  }

  private static Span spanOf(List<Pieces> parts) {
    return Span.ofObject(parts.size() == 1 ? parts.get(0) : Pieces.concat(parts));
  }

  private void checkTotal(long[] sizes) {
    long total = totalLength(sizes);
    if (total > Pieces.MAX_BYTES) {
      throw abandon(
          new MusterException(
              "the objects of %s come to %s bytes, and the limit is 2 GiB".formatted(kind, total)));
    }
  }

  private Blocks blocks(long[] sizes, LongToIntFunction measure) {
    int[] counts = new int[size];
    int total = 0;
    for (int i = 0; i < size; i++) {
      counts[i] = measure.applyAsInt(sizes[i]);
      total += counts[i];
    }
    return Blocks.counted(size, counts, total);
  }

  /** Revokes the communicator, since the other members would wait for this member in vain. */
  private RuntimeException abandon(RuntimeException cause) {
    comm.locked(() -> comm.endpoint.revoke(cause));
    return cause;
  }

  private void run(Consumer<Schedule> algorithm) {
    comm.run(new CollectiveCall(kind, Signature.of(kind, root, null, null, 0), algorithm));
  }
}
