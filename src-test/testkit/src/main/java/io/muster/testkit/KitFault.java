package io.muster.testkit;

import java.util.Objects;
import java.util.Set;

/**
 * A {@link Fault} of one kit.
 *
 * @param source the kit's call that makes it
 * @param victims the JVMs that it could put out of the job
 */
record KitFault(
    Nodes nodes, FaultSchedule schedule, String source, Set<Integer> victims, Runnable action)
    implements Fault {

  @Override
  public void now() {
    action.run();
  }

  @Override
  public void before(int rank, String call, int nth) {
    set(false, rank, call, nth);
  }

  @Override
  public void after(int rank, String call, int nth) {
    set(true, rank, call, nth);
  }

  FaultSchedule.Trigger set(boolean afterCall, int rank, String call, int nth) {
    Objects.requireNonNull(call, "call");
    if (rank < 0 || nth < 1) {
      throw new IllegalArgumentException(
          "ranks count from 0 and calls from 1, so there is no call %s of rank %s"
              .formatted(nth, rank));
    }
    nodes.checkOpen();
    FaultSchedule.Trigger trigger = new FaultSchedule.Trigger(this, afterCall, rank, call, nth);
    schedule.add(trigger);
    return trigger;
  }

  @Override
  public String toString() {
    return source;
  }
}
