package io.muster.runtime.facade;

import io.muster.Op;
import io.muster.Slice;
import io.muster.runtime.collective.Blocks;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.Distribution;
import io.muster.runtime.collective.Reductions;
import io.muster.runtime.collective.Schedule;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A collective call whose arguments have been checked: its signature, and the algorithm that writes
 * its instructions. Each static method here checks the arguments of one collective.
 *
 * @param in the call's input, which with {@code out} is all the user's memory that the call uses.
 *     It is null if the signature does not decide the instructions, which then cannot be kept for a
 *     later call.
 */
record CollectiveCall(
    CollectiveKind kind,
    long signature,
    @Nullable Span in,
    Span out,
    @Nullable Reduction op,
    Consumer<Schedule> algorithm) {
  static final CollectiveCall BARRIER = meeting(CollectiveKind.BARRIER, 0);

  CollectiveCall(CollectiveKind kind, long signature, Consumer<Schedule> algorithm) {
    this(kind, signature, null, Span.EMPTY, null, algorithm);
  }

  void writeTo(Schedule schedule) {
    if (in == null || !schedule.recall(signature, in, out, op)) {
      algorithm.accept(schedule);
    }
  }

  /** A call that only makes sure that all members are in it, with the same {@code argument}. */
  static CollectiveCall meeting(CollectiveKind kind, int argument) {
    long signature = Signature.of(kind, Signature.NO_ROOT, null, null, argument);
    return new CollectiveCall(kind, signature, Span.EMPTY, Span.EMPTY, null, Distribution::barrier);
  }

  static CollectiveCall broadcast(Facade f, Slice data, int root) {
    Span span = isRoot(f, root) ? Facade.span(data) : Facade.span(data).writable();
    return of(
        CollectiveKind.BROADCAST,
        root,
        null,
        span,
        span,
        span.length(),
        s -> Distribution.broadcast(s, span, root));
  }

  static CollectiveCall reduce(Facade f, Slice data, Op op, int root) {
    Span span = isRoot(f, root) ? Facade.span(data).writable() : Facade.span(data);
    Reduction with = Facade.reduction(op).fitting(span.type());
    return of(
        CollectiveKind.REDUCE,
        root,
        with,
        span,
        span,
        span.length(),
        s -> Reductions.reduce(s, span, with, root));
  }

  static CollectiveCall allReduce(Facade f, Slice in, Slice out, Op op) {
    Span to = Facade.span(out).writable();
    Span from = in == out ? to : f.apart(Facade.span(in), to);
    checkFit(from, to, 1);
    Reduction with = Facade.reduction(op).fitting(to.type());
    return of(
        CollectiveKind.ALL_REDUCE,
        Signature.NO_ROOT,
        with,
        from,
        to,
        to.length(),
        s -> Reductions.allReduce(s, from, to, with));
  }

  static CollectiveCall reduceScatter(Facade f, Slice data, Slice into, Op op) {
    Span to = Facade.span(into).writable();
    Span from = f.apart(Facade.span(data), to);
    checkFit(to, from, f.endpoint.size());
    Reduction with = Facade.reduction(op).fitting(to.type());
    return of(
        CollectiveKind.REDUCE_SCATTER,
        Signature.NO_ROOT,
        with,
        from,
        to,
        from.length(),
        s ->
            Reductions.reduceScatter(
                s, from, to, Blocks.even(f.endpoint.size(), from.length()), with));
  }

  static CollectiveCall reduceScatter(Facade f, Slice data, Slice into, Op op, int[] counts) {
    Span to = Facade.span(into).writable();
    Span from = f.apart(Facade.span(data), to);
    Blocks blocks = countedBlocks(f, to, from, counts);
    Reduction with = Facade.reduction(op).fitting(to.type());
    return counted(
        CollectiveKind.REDUCE_SCATTER_COUNTED,
        Signature.NO_ROOT,
        with,
        from,
        Arrays.hashCode(counts),
        s -> Reductions.reduceScatter(s, from, to, blocks, with));
  }

  static CollectiveCall scan(CollectiveKind kind, Slice data, Op op) {
    Span span = Facade.span(data).writable();
    Reduction with = Facade.reduction(op).fitting(span.type());
    return of(
        kind,
        Signature.NO_ROOT,
        with,
        span,
        span,
        span.length(),
        s -> Reductions.scan(s, span, with, kind == CollectiveKind.EXCLUSIVE_SCAN));
  }

  static CollectiveCall gather(Facade f, Slice data, @Nullable Slice into, int root) {
    Span to = isRoot(f, root) ? Facade.span(into).writable() : Span.EMPTY;
    Span from = f.apart(Facade.span(data), to);
    Blocks blocks = equalBlocks(f, from, isRoot(f, root) ? to : null);
    return of(
        CollectiveKind.GATHER,
        root,
        null,
        from,
        to,
        from.length(),
        s -> Distribution.gather(s, from, to, blocks, root));
  }

  static CollectiveCall gather(
      Facade f, Slice data, @Nullable Slice into, int root, int @Nullable [] counts) {
    Span to = isRoot(f, root) ? Facade.span(into).writable() : Span.EMPTY;
    Span from = f.apart(Facade.span(data), to);
    Blocks own = isRoot(f, root) ? countedBlocks(f, from, to, counts) : null;
    return counted(
        CollectiveKind.GATHER_COUNTED,
        root,
        null,
        from,
        0,
        s ->
            Distribution.withRootsBlocks(
                s,
                own,
                root,
                from.length(),
                blocks -> Distribution.gather(s, from, to, blocks, root)));
  }

  static CollectiveCall scatter(Facade f, @Nullable Slice data, Slice into, int root) {
    Span to = Facade.span(into).writable();
    Span from = isRoot(f, root) ? f.apart(Facade.span(data), to) : Span.EMPTY;
    Blocks blocks = equalBlocks(f, to, isRoot(f, root) ? from : null);
    return of(
        CollectiveKind.SCATTER,
        root,
        null,
        from,
        to,
        to.length(),
        s -> Distribution.scatter(s, from, to, blocks, root));
  }

  static CollectiveCall scatter(
      Facade f, @Nullable Slice data, Slice into, int root, int @Nullable [] counts) {
    Span to = Facade.span(into).writable();
    Span from = isRoot(f, root) ? f.apart(Facade.span(data), to) : Span.EMPTY;
    Blocks own = isRoot(f, root) ? countedBlocks(f, to, from, counts) : null;
    return counted(
        CollectiveKind.SCATTER_COUNTED,
        root,
        null,
        to,
        0,
        s ->
            Distribution.withRootsBlocks(
                s,
                own,
                root,
                to.length(),
                blocks -> Distribution.scatter(s, from, to, blocks, root)));
  }

  static CollectiveCall allGather(Facade f, Slice data, Slice into) {
    Span to = Facade.span(into).writable();
    Span from = f.apart(Facade.span(data), to);
    Blocks blocks = equalBlocks(f, from, to);
    return of(
        CollectiveKind.ALL_GATHER,
        Signature.NO_ROOT,
        null,
        from,
        to,
        from.length(),
        s -> Distribution.allGather(s, from, to, blocks));
  }

  static CollectiveCall allGather(Facade f, Slice data, Slice into, int[] counts) {
    Span to = Facade.span(into).writable();
    Span from = f.apart(Facade.span(data), to);
    Blocks blocks = countedBlocks(f, from, to, counts);
    return counted(
        CollectiveKind.ALL_GATHER_COUNTED,
        Signature.NO_ROOT,
        null,
        from,
        Arrays.hashCode(counts),
        s -> Distribution.allGather(s, from, to, blocks));
  }

  static CollectiveCall allToAll(Facade f, Slice data, Slice into) {
    Span to = Facade.span(into).writable();
    Span from = f.apart(Facade.span(data), to);
    checkFit(from, to, 1);
    if (from.length() % f.endpoint.size() != 0) {
      throw new IllegalArgumentException(
          "%s does not divide into equal blocks for %s ranks".formatted(from, f.endpoint.size()));
    }
    return of(
        CollectiveKind.ALL_TO_ALL,
        Signature.NO_ROOT,
        null,
        from,
        to,
        from.length(),
        s -> Distribution.allToAll(s, from, to));
  }

  static CollectiveCall allToAll(
      Facade f, Slice data, int[] sendCounts, Slice into, int[] receiveCounts) {
    Span to = Facade.span(into).writable();
    Span from = f.apart(Facade.span(data), to);
    checkType(from, to);
    Blocks sent =
        Blocks.counted(f.endpoint.size(), Facade.required(sendCounts, "sendCounts"), from.length());
    Blocks received =
        Blocks.counted(
            f.endpoint.size(), Facade.required(receiveCounts, "receiveCounts"), to.length());
    checkOwnCount(f, received, sent.count(f.endpoint.rank()));
    return counted(
        CollectiveKind.ALL_TO_ALL_COUNTED,
        Signature.NO_ROOT,
        null,
        from,
        0,
        s -> Distribution.allToAll(s, from, sent, to, received));
  }

  private static CollectiveCall of(
      CollectiveKind kind,
      int root,
      @Nullable Reduction op,
      Span in,
      Span out,
      int length,
      Consumer<Schedule> algorithm) {
    long signature = signature(kind, root, op, in == Span.EMPTY ? out : in, length);
    return new CollectiveCall(kind, signature, in, out, op, algorithm);
  }

  private static CollectiveCall counted(
      CollectiveKind kind,
      int root,
      @Nullable Reduction op,
      Span typed,
      int countsHash,
      Consumer<Schedule> algorithm) {
    return new CollectiveCall(kind, signature(kind, root, op, typed, countsHash), algorithm);
  }

  private static long signature(
      CollectiveKind kind, int root, @Nullable Reduction op, Span typed, int length) {
    return Signature.of(kind, root, op == null ? null : op.operator(), typed.type(), length);
  }

  static boolean isRoot(Facade f, int root) {
    return f.member(root, "the root") == f.endpoint.rank();
  }

  private static Blocks equalBlocks(Facade f, Span part, @Nullable Span whole) {
    long total = (long) part.length() * f.endpoint.size();
    if (whole != null) {
      checkFit(part, whole, f.endpoint.size());
    } else if (total > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "no slice holds %s blocks of %s".formatted(f.endpoint.size(), part));
    }
    return Blocks.even(f.endpoint.size(), (int) total);
  }

  private static Blocks countedBlocks(Facade f, Span part, Span whole, int @Nullable [] counts) {
    checkType(part, whole);
    Blocks blocks =
        Blocks.counted(f.endpoint.size(), Facade.required(counts, "counts"), whole.length());
    checkOwnCount(f, blocks, part.length());
    return blocks;
  }

  private static void checkOwnCount(Facade f, Blocks blocks, int length) {
    int rank = f.endpoint.rank();
    if (blocks.count(rank) != length) {
      throw new IllegalArgumentException(
          "the count for rank %s is %s, but its own part has %s elements"
              .formatted(rank, blocks.count(rank), length));
    }
  }

  private static void checkFit(Span part, Span whole, int times) {
    checkType(part, whole);
    long needed = (long) part.length() * times;
    if (needed != whole.length()) {
      throw new IllegalArgumentException(
          "with a slice of %s, this call needs the other to have %s elements, not %s"
              .formatted(part, needed, whole.length()));
    }
  }

  private static void checkType(Span one, Span other) {
    if (one.type() != other.type()) {
      throw new IllegalArgumentException(
          "the slices of this call are of %s and of %s".formatted(one.type(), other.type()));
    }
  }
}
