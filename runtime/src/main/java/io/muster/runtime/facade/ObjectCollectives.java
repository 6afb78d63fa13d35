package io.muster.runtime.facade;

import io.muster.MusterException;
import io.muster.TaskFailedException;
import io.muster.runtime.collective.Blocks;
import io.muster.runtime.collective.Call;
import io.muster.runtime.collective.CombiningTree;
import io.muster.runtime.collective.Distribution;
import io.muster.runtime.collective.Schedule;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One collective over objects, as two over slices: first the lengths, then the encoded bytes. */
final class ObjectCollectives {
  private static final int NOBODY = -1;

  private final CollectiveCalls comm;
  private final Call call;
  private final int root;
  private final int rank;
  private final int size;

  ObjectCollectives(CollectiveCalls comm, Call call, int root) {
    this.comm = comm;
    this.call = call;
    this.root = root;
    this.rank = comm.rank();
    this.size = comm.size();
  }

  <T> T broadcast(@Nullable T value) {
    return decode(spread(rank == root ? comm.rankRun.encode(value) : new byte[0], root));
  }

  private byte[] spread(byte[] own, int from) {
    int[] length = {own.length};
    run(s -> Distribution.broadcast(s, Span.of(length), from));
    byte[] bytes = rank == from ? own : new byte[length[0]];
    run(s -> Distribution.broadcast(s, Span.ofObject(bytes), from));
    return bytes;
  }

  /** To the root, or to everyone if there is none. */
  <T> List<T> gather(T value) {
    Span own = Span.ofObject(comm.rankRun.encode(value));
    int[] lengths = new int[size];
    run(
        s ->
            Distribution.allGather(
                s, Span.of(new int[] {own.length()}), Span.of(lengths), Blocks.even(size, size)));
    Blocks blocks = blocks(lengths);
    boolean wanted = root == Signature.NO_ROOT || root == rank;
    Span all = Span.allocate(ElementType.OBJECT, wanted ? blocks.start(size) : 0);
    if (root == Signature.NO_ROOT) {
      run(s -> Distribution.allGather(s, own, all, blocks));
    } else {
      run(s -> Distribution.gather(s, own, all, blocks, root));
    }
    return wanted ? decodeAll(all, blocks) : new ArrayList<>();
  }

  <T> T scatter(@Nullable List<T> values) {
    int[] lengths = new int[size];
    Span all = rank == root ? encodeAll(values, lengths) : Span.EMPTY;
    run(s -> Distribution.broadcast(s, Span.of(lengths), root));
    Blocks blocks = blocks(lengths);
    byte[] own = new byte[lengths[rank]];
    run(s -> Distribution.scatter(s, all, Span.ofObject(own), blocks, root));
    return decode(own);
  }

  <T> List<T> allToAll(List<T> values) {
    int[] sentLengths = new int[size];
    int[] receivedLengths = new int[size];
    Span out = encodeAll(values, sentLengths);
    run(s -> Distribution.allToAll(s, Span.of(sentLengths), Span.of(receivedLengths)));
    Blocks sent = blocks(sentLengths);
    Blocks received = blocks(receivedLengths);
    Span in = Span.allocate(ElementType.OBJECT, received.start(size));
    run(s -> Distribution.allToAll(s, out, sent, in, received));
    return decodeAll(in, received);
  }

  /** Up the {@link CombiningTree} to rank 0, whose result everyone gets. */
  <T> T allReduce(T value, BinaryOperator<T> op) {
    // On a copy, since the op may change its first argument.
    byte[] sum = comm.rankRun.encode(value);
    boolean paired = rank < 2 * CombiningTree.pairs(size);
    sum = climb(sum, paired ? rank | 1 : NOBODY, paired ? rank & ~1 : NOBODY, op);
    int leaf = paired ? rank / 2 : rank - CombiningTree.pairs(size);
    for (int bit = 1; bit < CombiningTree.leaves(size); bit *= 2) {
      int left = leaf & -(2 * bit);
      sum =
          climb(sum, CombiningTree.rankOf(size, left + bit), CombiningTree.rankOf(size, left), op);
    }
    return decode(spread(sum, 0));
  }

  private <T> byte[] climb(byte[] sum, int from, int to, BinaryOperator<T> op) {
    int[] length = {sum.length};
    run(s -> Distribution.pass(s, Span.of(length), from, to));
    byte[] other = rank == to ? new byte[length[0]] : sum;
    run(s -> Distribution.pass(s, Span.ofObject(other), from, to));
    try {
      return rank == to ? comm.rankRun.encode(op.apply(decode(sum), decode(other))) : sum;
    } catch (Throwable thrown) {
      throw abandon(
          new TaskFailedException("the op of allReduceObject threw on rank " + rank, thrown));
    }
  }

  private Span encodeAll(@Nullable List<?> values, int[] lengths) {
    if (values == null || values.size() != size) {
      throw new IllegalArgumentException(
          "%s needs one value for each of %d ranks, but got %s"
              .formatted(call, size, values == null ? null : values.size()));
    }
    List<byte[]> encoded = values.stream().map(comm.rankRun::encode).toList();
    Arrays.setAll(lengths, i -> encoded.get(i).length);
    Blocks blocks = blocks(lengths);
    byte[] all = new byte[blocks.start(size)];
    for (int i = 0; i < size; i++) {
      System.arraycopy(encoded.get(i), 0, all, blocks.start(i), lengths[i]);
    }
    return Span.ofObject(all);
  }

  private <T> List<T> decodeAll(Span all, Blocks blocks) {
    List<T> values = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      values.add(
          decode(Arrays.copyOfRange((byte[]) all.array(), blocks.start(i), blocks.start(i + 1))));
    }
    return values;
  }

  @SuppressWarnings({
    "unchecked",
    "NullAway",
    "TypeParameterUnusedInFormals"
  }) // Members agree on T.
  private <T> T decode(byte[] bytes) {
    return (T) comm.rankRun.decode(bytes);
  }

  private Blocks blocks(int[] lengths) {
    long total = Arrays.stream(lengths).asLongStream().sum();
    if (total > Integer.MAX_VALUE - 8) {
      throw abandon(
          new MusterException(
              "the objects of %s come to %d bytes, and the limit is 2 GiB".formatted(call, total)));
    }
    return Blocks.counted(size, lengths, (int) total);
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
