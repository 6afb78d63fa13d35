package io.muster.actors.barrier;

import io.muster.runtime.barrier.BarrierMessage.ToOwner;
import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.barrier.BarrierState.Effect;
import io.muster.runtime.event.Driver;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * The actor of one reduction barrier, in the JVM that owns the barrier. It feeds each {@code
 * Arrive} to the barrier's state, which runs the reducer, and hands the resulting {@code Trigger}s
 * to the transport.
 */
final class BarrierActor {
  private BarrierActor() {}

  sealed interface Command {}

  record From(int rank, ToOwner message) implements Command {}

  record Stop() implements Command {}

  /**
   * The barrier's state cannot be rebuilt, so a failure ends the node instead of restarting this
   * actor.
   */
  static Behavior<Command> create(BarrierOwner.Spec spec, Consumer<Throwable> onFatal) {
    return Behaviors.receiveMessage(
        command -> {
          if (!(command instanceof From from)) {
            return Behaviors.stopped();
          }
          try {
            apply(spec, spec.barrierState().on(from.rank(), from.message()));
          } catch (Throwable fatal) {
            onFatal.accept(fatal);
          }
          return Behaviors.same();
        });
  }

  private static void apply(BarrierOwner.Spec spec, List<Effect> effects) {
    Driver driver = spec.scope().driver();
    driver.lock();
    try {
      spec.effects().accept(effects);
    } finally {
      driver.unlock();
    }
  }
}
