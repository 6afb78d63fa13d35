package io.muster.runtime.facade;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.collective.Blocks;
import io.muster.runtime.collective.Call;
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
import org.jspecify.annotations.Nullable;

/**
 * One collective over objects, as several over slices: first the sizes, then the encoded bytes.
 *
 * <p>A member that runs out of heap sends word of that in place of a size, so every member throws
 * at the same step and the communicator stays in use. For large objects the members also compare
 * notes after making room and after decoding. Small ones are spared those rounds.
 */
final class ObjectCollectives {
  private static final int NOBODY = -1;
  private static final int LARGE_BYTES = 64 << 10;

  private final CollectiveCalls comm;
  private final Call call;
  private final int root;
  private final int rank;
  private final int size;

  /** The first shortage that this member has met or heard of: ~(rank, bytes), so negative; or 0. */
  private long shortage;

  private @Nullable Throwable shortageCause;

  ObjectCollectives(CollectiveCalls comm, Call call, int root) {
    this.comm = comm;
    this.call = call;
    this.root = root;
    this.rank = comm.rank();
    this.size = comm.size();
  }

  <T> T broadcast(@Nullable T value) {
    return spread(rank == root ? encode(value) : Pieces.EMPTY, root);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // Members agree on T.
  private <T> T spread(Pieces own, int from) {
    long[] length = {sizeOf(own)};
    run(s -> Distribution.broadcast(s, Span.of(length), from));
    boolean large = isLarge(length);
    List<Pieces> parts = rank == from ? new ArrayList<>(List.of(own)) : allocate(length);
    confirm(large);
    run(s -> Distribution.broadcast(s, spanOf(parts), from));
    return this.<T>decodeAll(parts, large).get(0);
  }

  /** To the root, or to everyone if there is none. */
  <T> List<T> gather(T value) {
    Pieces own = encode(value);
    long[] lengths = allGather(sizeOf(own));
    boolean large = isLarge(lengths);
    Blocks blocks = blocks(lengths);
    boolean wanted = root == Signature.NO_ROOT || root == rank;
    lengths[rank] = 0;
    List<Pieces> parts = allocate(wanted ? lengths : new long[0]);
    confirm(large);
    if (wanted) {
      // Its own block is then copied onto itself.
      parts.set(rank, own);
    }
    if (root == Signature.NO_ROOT) {
      run(s -> Distribution.allGather(s, Span.ofObject(own), spanOf(parts), blocks));
    } else {
      run(s -> Distribution.gather(s, Span.ofObject(own), spanOf(parts), blocks, root));
    }
    return decodeAll(parts, large);
  }

  <T> T scatter(@Nullable List<T> values) {
    List<Pieces> all = rank == root ? encodeAll(values) : List.of();
    long[] lengths = new long[size];
    if (rank == root) {
      Arrays.setAll(lengths, i -> sizeOf(all.get(i)));
    }
    run(s -> Distribution.broadcast(s, Span.of(lengths), root));
    boolean large = isLarge(lengths);
    Blocks blocks = blocks(lengths);
    List<Pieces> own =
        rank == root ? new ArrayList<>(List.of(all.get(rank))) : allocate(lengths[rank]);
    confirm(large);
    run(s -> Distribution.scatter(s, spanOf(all), spanOf(own), blocks, root));
    return this.<T>decodeAll(own, large).get(0);
  }

  <T> List<T> allToAll(List<T> values) {
    List<Pieces> out = encodeAll(values);
    // Each size goes with its sender's total, so that all members know whether the call is large.
    long total = shortage != 0 ? shortage : out.stream().mapToLong(Pieces::length).sum();
    long[] told = new long[2 * size];
    long[] heard = new long[2 * size];
    Arrays.setAll(told, i -> i % 2 == 0 ? out.get(i / 2).length() : total);
    run(s -> Distribution.allToAll(s, Span.of(told), Span.of(heard)));
    boolean large = isLarge(column(heard, 1));
    Blocks sent = blocks(column(told, 0));
    long[] lengths = column(heard, 0);
    Blocks received = blocks(lengths);
    lengths[rank] = 0;
    List<Pieces> in = allocate(lengths);
    confirm(large);
    in.set(rank, out.get(rank));
    run(s -> Distribution.allToAll(s, spanOf(out), sent, spanOf(in), received));
    out.clear();
    return decodeAll(in, large);
  }

  private long[] column(long[] pairs, int which) {
    long[] column = new long[size];
    Arrays.setAll(column, i -> pairs[2 * i + which]);
    return column;
  }

  /** Up the {@link CombiningTree} to rank 0, whose result, or shortage, everyone gets. */
  <T> T allReduce(T value, BinaryOperator<T> op) {
    // On a copy, since the op may change its first argument.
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

  /** Every member makes the same three calls, whether or not it has a part in them. */
  private <T> Pieces climb(Pieces sum, int from, int to, BinaryOperator<T> op) {
    long[] length = {sizeOf(sum)};
    run(s -> Distribution.pass(s, Span.of(length), from, to));
    hear(length);
    boolean large = length[0] > LARGE_BYTES;
    List<Pieces> other = rank != to ? List.of(sum) : allocate(Math.max(0, length[0]), large);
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
    try {
      return shortage != 0 ? Pieces.EMPTY : comm.rankRun.encodeValue(value);
    } catch (OutOfHeapException e) {
      note(e.bytes(), e.getCause());
      return Pieces.EMPTY;
    }
  }

  private List<Pieces> encodeAll(@Nullable List<?> values) {
    if (values == null || values.size() != size) {
      throw new IllegalArgumentException(
          "%s needs one value for each of %d ranks, but got %s"
              .formatted(call, size, values == null ? null : values.size()));
    }
    List<Pieces> encoded = new ArrayList<>(size);
    values.forEach(value -> encoded.add(encode(value)));
    return encoded;
  }

  /** Returns room for values of these sizes; or nothing, having noted the shortage. */
  private List<Pieces> allocate(long... lengths) {
    List<Pieces> parts = new ArrayList<>(lengths.length);
    try {
      for (long length : lengths) {
        parts.add(Pieces.allocate((int) length));
      }
    } catch (OutOfMemoryError e) {
      parts.clear();
      note(Arrays.stream(lengths).sum(), e);
    }
    return parts;
  }

  /** A member with no room for even a small object has no round in which to say so. */
  private List<Pieces> allocate(long length, boolean large) {
    List<Pieces> parts = allocate(length);
    if (parts.isEmpty() && !large) {
      throw abandon(shortageException());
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

  /** Frees each part once it is decoded. */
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

  private long sizeOf(Pieces value) {
    return shortage != 0 ? shortage : value.length();
  }

  /** For sizes that every member has heard alike. Throws if one is a shortage. */
  private boolean isLarge(long[] lengths) {
    hear(lengths);
    if (shortage != 0) {
      throw shortageException();
    }
    return Arrays.stream(lengths).sum() > LARGE_BYTES;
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

  private Blocks blocks(long[] lengths) {
    long total = Arrays.stream(lengths).sum();
    if (total > Pieces.MAX_BYTES) {
      throw abandon(
          new MusterException(
              "the objects of %s come to %d bytes, and the limit is 2 GiB".formatted(call, total)));
    }
    int[] counts = new int[size];
    Arrays.setAll(counts, i -> (int) lengths[i]);
    return Blocks.counted(size, counts, (int) total);
  }

  /** The other members would wait for this one in vain. */
  private RuntimeException abandon(RuntimeException cause) {
    comm.locked(() -> comm.endpoint.revoke(cause));
    return cause;
  }

  private void run(Consumer<Schedule> algorithm) {
    comm.run(new CollectivePlan(call, Signature.of(call, root, null, null, 0), algorithm));
  }
}
