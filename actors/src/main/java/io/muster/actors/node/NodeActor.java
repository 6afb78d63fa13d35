package io.muster.actors.node;

import io.muster.actors.spec.Layer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.Terminated;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * The root of the actor tree. Its children are called layers. It starts them first to last and
 * stops them last to first, one at a time, so a layer outlives everything that uses it. Pekko would
 * stop them all at once.
 *
 * <p>A failed start and a layer's failure unwind the same way as a stop. Layers hold state that
 * cannot be rebuilt, so none is ever restarted.
 */
public final class NodeActor {
  public sealed interface Command {}

  public record Stop() implements Command {}

  private record Started() implements Command {}

  private record Overdue(int layer) implements Command {}

  /** Hears how the tree fares, on the node actor's thread. */
  public interface Observer {
    void onStarted();

    /** Comes before the layers that are left are stopped. */
    void onFailure(String layer, @Nullable Throwable cause);

    /** A layer has ended before its deadline, on request or by failing. */
    default void onLayerStopped(String layer) {}

    /** {@code late} names the layers that missed their deadline, and may still be running. */
    void onStopped(List<String> late);
  }

  private final ActorContext<Command> context;

  private final List<Layer<?>> layers;
  private final Duration deadline;
  private final Observer observer;

  /** The layers spawned and not yet given up, with null for those that have ended. */
  private final List<@Nullable ActorRef<?>> spawned = new ArrayList<>();

  private final List<String> late = new ArrayList<>();
  private boolean stopping;

  private NodeActor(
      ActorContext<Command> context, List<Layer<?>> layers, Duration deadline, Observer observer) {

    this.context = context;

    this.layers = layers;
    this.deadline = deadline;
    this.observer = observer;
  }

  /** Each layer has {@code deadline} to stop. */
  public static Behavior<Command> create(
      List<Layer<?>> layers, Duration deadline, Observer observer) {
    return Behaviors.setup(context -> new NodeActor(context, layers, deadline, observer).start());
  }

  private Behavior<Command> start() {
    startNext();
    return Behaviors.receive(Command.class)
        .onMessage(Started.class, started -> stopping ? Behaviors.same() : startNext())
        .onMessage(Stop.class, stop -> beginStop())
        .onMessage(Overdue.class, this::onOverdue)
        .onSignal(Terminated.class, this::onTerminated)
        .onSignal(PostStop.class, stopped -> onPostStop())
        .build();
  }

  private Behavior<Command> startNext() {
    if (spawned.size() == layers.size()) {
      observer.onStarted();
    } else {
      ActorRef<Command> self = context.getSelf();
      ActorRef<?> layer = layers.get(spawned.size()).spawn(context, () -> self.tell(new Started()));
      context.watch(layer);
      spawned.add(layer);
    }
    return Behaviors.same();
  }

  private Behavior<Command> onTerminated(Terminated ended) {
    int layer = spawned.indexOf(ended.getRef());
    if (layer < 0) {
      return Behaviors.same();
    }
    spawned.set(layer, null);
    observer.onLayerStopped(layers.get(layer).name());
    if (!stopping) {
      observer.onFailure(
          layers.get(layer).name(), ended instanceof ChildFailed failed ? failed.getCause() : null);
      return beginStop();
    }
    return layer == spawned.size() - 1 ? stopNext() : Behaviors.same();
  }

  private Behavior<Command> onOverdue(Overdue overdue) {
    if (overdue.layer() != spawned.size() - 1) {
      return Behaviors.same();
    }
    late.add(layers.get(overdue.layer()).name());
    spawned.set(overdue.layer(), null);
    return stopNext();
  }

  /** Pekko terminates the whole system when one of its own threads meets a fatal error. */
  private Behavior<Command> onPostStop() {
    if (!stopping) {
      observer.onFailure("node", new IllegalStateException("its ActorSystem was terminated"));
    }
    if (!spawned.isEmpty()) {
      observer.onStopped(List.copyOf(late));
    }
    return Behaviors.same();
  }

  private Behavior<Command> beginStop() {
    if (stopping) {
      return Behaviors.same();
    }
    stopping = true;
    return stopNext();
  }

  private Behavior<Command> stopNext() {
    while (!spawned.isEmpty() && spawned.get(spawned.size() - 1) == null) {
      spawned.remove(spawned.size() - 1);
    }
    if (spawned.isEmpty()) {
      observer.onStopped(List.copyOf(late));
      return Behaviors.stopped();
    }
    layers.get(spawned.size() - 1).askToStop();
    context.scheduleOnce(deadline, context.getSelf(), new Overdue(spawned.size() - 1));
    return Behaviors.same();
  }
}
