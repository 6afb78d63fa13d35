package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import io.muster.mpi.core.Transfer.Started;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that combine data, on one intracommunicator. As with {@link Collectives}, one
 * instance blocks and another only starts its calls. Passing null for the data means MPI's "in
 * place". An op that Muster has goes straight to Muster's reductions, and a {@link Combiner} goes
 * to {@link Folds}.
 */
public final class Reductions {
  private final Context context;
  private final boolean blocking;
  private final Folds folds;

  Reductions(Context context, Collectives collectives, boolean blocking) {
    this.context = context;
    this.blocking = blocking;
    this.folds = new Folds(context, collectives, blocking);
  }

  /** Only the root uses {@code into}. */
  public Started reduce(@Nullable Data data, @Nullable Data into, Reducer reducer, int root) {
    Data result = context.isRoot(root) ? into : null;
    Data own = data != null ? data : into;
    if (own == null || (result == null && context.isRoot(root))) {
      throw ErrorClass.BUFFER.error("a reduction needs a buffer");
    }
    Combiner combiner = reducer.combiner();
    if (combiner != null) {
      return folds.reduce(own, result, combiner, root);
    }
    Op op = reducer.op(own.type());
    Slice slice = result == null ? own.slice() : primed(data, result);
    if (!blocking) {
      return Collectives.started(context.communicator().reduceAsync(slice, op, root), result);
    }
    context.communicator().reduce(slice, op, root);
    return Collectives.complete(result);
  }

  public Started allReduce(@Nullable Data data, Data into, Reducer reducer) {
    Combiner combiner = reducer.combiner();
    if (combiner != null) {
      return folds.allReduce(data != null ? data : into, into, combiner);
    }
    Communicator all = context.communicator();
    Op op = reducer.op(into.type());
    if (!blocking) {
      return Collectives.started(
          data == null
              ? all.allReduceAsync(into.slice(), op)
              : all.allReduceAsync(data.slice(), into.slice(), op),
          into);
    } else if (data == null) {
      all.allReduce(into.slice(), op);
    } else {
      all.allReduce(data.slice(), into.slice(), op);
    }
    return Collectives.complete(into);
  }

  /** The blocks lie end to end. In place, {@code into} is the start of the same buffer. */
  public Started reduceScatter(Blocks data, Data into, Reducer reducer) {
    Combiner combiner = reducer.combiner();
    if (combiner != null) {
      return folds.reduceScatter(data, into, combiner);
    }
    Communicator all = context.communicator();
    Op op = reducer.op(into.type());
    Slice source = data.all(all.size()).slice();
    int[] lengths = data.lengths(all.size());
    if (!blocking) {
      return Collectives.started(
          lengths != null
              ? all.reduceScatterAsync(source, into.slice(), op, lengths)
              : all.reduceScatterAsync(source, into.slice(), op),
          into);
    } else if (lengths != null) {
      all.reduceScatter(source, into.slice(), op, lengths);
    } else {
      all.reduceScatter(source, into.slice(), op);
    }
    return Collectives.complete(into);
  }

  /** An exclusive scan leaves rank 0's {@code into} as it is. */
  public Started scan(@Nullable Data data, Data into, Reducer reducer, boolean exclusive) {
    Data own = data != null ? data : into;
    Combiner combiner = reducer.combiner();
    if (combiner != null) {
      return folds.scan(own, into, combiner, exclusive);
    }
    Communicator all = context.communicator();
    Op op = reducer.op(into.type());
    Data result = exclusive && all.rank() == 0 ? null : into;
    Slice slice = result == null ? Data.ofArray(own.toArray()).slice() : primed(data, result);
    if (!blocking) {
      return Collectives.started(
          exclusive ? all.exclusiveScanAsync(slice, op) : all.scanAsync(slice, op), result);
    } else if (exclusive) {
      all.exclusiveScan(slice, op);
    } else {
      all.scan(slice, op);
    }
    return Collectives.complete(result);
  }

  /** Muster's reduce and scans work in place, so the result starts as this rank's operand. */
  private static Slice primed(@Nullable Data data, Data result) {
    if (data != null) {
      data.copyTo(result);
    }
    return result.slice();
  }
}
