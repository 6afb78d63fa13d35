package io.muster.actors.rank;

import io.muster.actors.spec.Layer;
import io.muster.actors.threads.UserDispatcher;
import io.muster.runtime.group.Incarnation;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** The {@code ranks} layer: one {@link RankActor} for each rank of this JVM, made on first use. */
public final class Ranks {
  public sealed interface Command {}

  public record ToRank(Incarnation incarnation, RankActor.Command command) implements Command {}

  private record Stop() implements Command {}

  private final ActorContext<Command> context;
  private final RankActor.Runner runner;
  private final Executor threads;
  private final Map<Integer, ActorRef<RankActor.Command>> bySlot = new HashMap<>();
  private final BitSet retired = new BitSet();
  private boolean stopping;

  private Ranks(ActorContext<Command> context, RankActor.Runner runner, Executor threads) {
    this.context = context;
    this.runner = runner;
    this.threads = threads;
  }

  public static Layer<Command> layer(RankActor.Runner runner, Executor threads) {
    return new Layer<>(
        "ranks",
        new Stop(),
        UserDispatcher.CHAINED,
        context -> {
          Ranks ranks = new Ranks(context, runner, threads);
          return Behaviors.receive(Command.class)
              .onMessage(ToRank.class, ranks::onToRank)
              .onMessage(Stop.class, stop -> ranks.onStop())
              .onSignal(
                  ChildFailed.class,
                  failed -> {
                    throw new IllegalStateException("a rank's actor failed", failed.getCause());
                  })
              .onSignal(Terminated.class, gone -> ranks.stopIfDrained())
              .build();
        });
  }

  private Behavior<Command> onToRank(ToRank message) {
    int slot = message.incarnation().slot();
    if (!stopping && !retired.get(slot)) {
      bySlot.computeIfAbsent(slot, this::spawn).tell(message.command());
      if (message.command() instanceof RankActor.Drain) {
        retired.set(slot);
        bySlot.remove(slot);
      }
    }
    return Behaviors.same();
  }

  private ActorRef<RankActor.Command> spawn(int slot) {
    ActorRef<RankActor.Command> rank =
        context.spawn(
            RankActor.create(runner, threads), String.valueOf(slot), UserDispatcher.CHAINED);
    context.watch(rank);
    return rank;
  }

  private Behavior<Command> onStop() {
    stopping = true;
    bySlot.values().forEach(rank -> rank.tell(new RankActor.Drain()));
    return stopIfDrained();
  }

  private Behavior<Command> stopIfDrained() {
    return stopping && context.getChildren().isEmpty() ? Behaviors.stopped() : Behaviors.same();
  }
}
