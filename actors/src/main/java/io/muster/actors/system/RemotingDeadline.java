package io.muster.actors.system;

import java.time.Duration;
import org.apache.pekko.actor.PoisonPill;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * Bounds the time that Pekko's remoting takes to stop. A system ends only after its streams have,
 * and now and then one never does, which would leave the cluster's port bound.
 */
final class RemotingDeadline {
  private static final Duration LIMIT = Duration.ofSeconds(1);

  /**
   * Pekko's actor that waits for the streams to end. Once it has been stopped, the system goes on
   * to stop the streams' actors like any others.
   */
  static final String TERMINATOR = "/system/remoting-terminator";

  private RemotingDeadline() {}

  /** The limit counts from the end of the system's guardian. */
  static void setOn(ActorSystem<?> system) {
    system.systemActorOf(watcher(), "remoting-deadline", Props.empty());
  }

  private static Behavior<Object> watcher() {
    return Behaviors.setup(
        context -> {
          context.watchWith(context.getSystem(), "the guardian has ended");
          return Behaviors.receiveMessage(ended -> countDown());
        });
  }

  private static Behavior<Object> countDown() {
    return Behaviors.withTimers(
        timers -> {
          timers.startSingleTimer("the limit has passed", LIMIT);
          return Behaviors.receive(
              (context, passed) -> {
                context
                    .getSystem()
                    .classicSystem()
                    .actorSelection(TERMINATOR)
                    .tell(PoisonPill.getInstance(), Adapter.toClassic(context.getSelf()));
                return Behaviors.stopped();
              });
        });
  }
}
