package io.muster.actors.rank;

import io.muster.actors.spec.Layer;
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

  private record Child(ActorRef<RankActor.Command> actor, Executions executions) {}

  private final ActorContext<Command> context;
  private final RankActor.Runner runner;
  private final Executor threads;
  private final StartedRanks started;
  private final Map<Integer, Child> bySlot = new HashMap<>();
  private final BitSet retired = new BitSet();
  private boolean stopping;

  private Ranks(
      ActorContext<Command> context,
      RankActor.Runner runner,
      Executor threads,
      StartedRanks started) {
    this.context = context;
    this.runner = runner;
    this.threads = threads;
    this.started = started;
  }

  public static Layer<Command> layer(
      RankActor.Runner runner, Executor threads, StartedRanks started) {
    return new Layer<>(
        "ranks",
        new Stop(),
        context -> {
          Ranks ranks = new Ranks(context, runner, threads, started);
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
      Child rank = bySlot.computeIfAbsent(slot, this::spawn);
      rank.actor().tell(message.command());
      if (message.command() instanceof RankActor.Start) {
        started.add(slot, rank.executions());
      } else if (message.command() instanceof RankActor.Drain) {
        started.remove(slot);
        retired.set(slot);
        bySlot.remove(slot);
      }
    }
    return Behaviors.same();
  }

  private Child spawn(int slot) {
    Executions executions = new Executions(runner, threads);
    ActorRef<RankActor.Command> rank =
        context.spawn(RankActor.create(runner, executions), String.valueOf(slot));
    context.watch(rank);
    return new Child(rank, executions);
  }

  private Behavior<Command> onStop() {
    stopping = true;
    bySlot.values().forEach(rank -> rank.actor().tell(new RankActor.Drain()));
    return stopIfDrained();
  }

  private Behavior<Command> stopIfDrained() {
    return stopping && context.getChildren().isEmpty() ? Behaviors.stopped() : Behaviors.same();
  }
}
