package io.muster.mpi.core;

import io.muster.mpi.core.Transfer.Started;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of an intercommunicator, in which data goes from each group to the other. Each
 * block goes straight to the rank that needs it, and a rank that gets a reduction's result holds
 * the operands of the whole other group and folds them in rank order. Every method only starts its
 * call.
 */
public final class InterCollectives {
  private final Context hidden;
  private final int remoteSize;

  /** {@code hidden} is a duplicate of the intercommunicator that nothing else uses. */
  public InterCollectives(Context hidden) {
    this.hidden = hidden;
    this.remoteSize = hidden.remoteMembers().size();
  }

  /**
   * Sends block r to rank r of the other group, and receives block r from it. Either may be null.
   */
  public Started withAll(@Nullable IntFunction<Data> data, @Nullable IntFunction<Data> into) {
    Legs legs = new Legs();
    for (int rank = 0; rank < remoteSize; rank++) {
      if (into != null) {
        legs.receive(into.apply(rank), rank, 0);
      }
      if (data != null) {
        legs.send(data.apply(rank), rank, 0);
      }
    }
    return legs.start(hidden);
  }

  public Started toRoot(Data data, int root) {
    return new Legs().send(data, checkRoot(root), 0).start(hidden);
  }

  public Started fromRoot(Data into, int root) {
    return new Legs().receive(into, checkRoot(root), 0).start(hidden);
  }

  /**
   * Reduces the other group's operands into {@code into}. It also sends {@code data} to each rank
   * of that group, unless {@code data} is null.
   */
  public Started reduce(@Nullable Data data, Data into, Reducer reducer) {
    Combiner combiner = Elementwise.combiner(reducer, into.type());
    Data room = Data.allocate(Data.toLength((long) into.count() * remoteSize), into.type());
    Blocks operands = Blocks.equal(room, into.count());
    return withAll(data == null ? null : rank -> data, operands::of)
        .then(() -> Folds.fold(operands, remoteSize, combiner).copyTo(into));
  }

  /**
   * Reduces the other group's operands, and keeps this rank's block of the result. {@code data} has
   * one block for each rank of this rank's own group.
   */
  public Started reduceScatter(Blocks data, Data into, Reducer reducer) {
    Data operand = data.all(hidden.size());
    Data whole = Data.allocate(operand.count(), operand.type());
    long before = 0;
    for (int rank = 0; rank < hidden.rank(); rank++) {
      before += data.of(rank).count();
    }
    Data own = whole.items(before, into.count());
    return reduce(operand, whole, reducer).then(() -> own.copyTo(into));
  }

  private int checkRoot(int root) {
    if (root < 0 || root >= remoteSize) {
      throw ErrorClass.ROOT.error("the other group, of %s, has no root %s", remoteSize, root);
    }
    return root;
  }
}
