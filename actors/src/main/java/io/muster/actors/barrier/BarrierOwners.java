package io.muster.actors.barrier;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Layer;
import io.muster.actors.threads.UserDispatcher;
import io.muster.actors.threads.UserThreads;
import io.muster.runtime.barrier.BarrierMessage.ToOwner;
import io.muster.runtime.barrier.BarrierOwner;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** The {@code barriers} layer: one {@link BarrierActor} for each barrier that this JVM owns. */
public final class BarrierOwners {
  private final ProgressEngine driver;
  private final UserThreads threads;
  private final Consumer<Throwable> onFatal;
  private final Layer<Command> layer;
  private long spawned;

  public sealed interface Command {}

  private record Spawn(OwnerRef owner) implements Command {}

  private record Stop() implements Command {}

  public BarrierOwners(ProgressEngine driver, UserThreads threads, Consumer<Throwable> onFatal) {
    this.driver = driver;
    this.threads = threads;
    this.onFatal = onFatal;
    this.layer = new Layer<>("barriers", new Stop(), this::behavior);
  }

  public Layer<Command> layer() {
    return layer;
  }

  /** Call it under the lock. */
  public BarrierOwner start(BarrierOwner.Spec spec) {
    OwnerRef owner = new OwnerRef(spec);
    layer.tell(new Spawn(owner));
    return owner;
  }

  private Behavior<Command> behavior(ActorContext<Command> context) {
    return Behaviors.receiveMessage(
        command -> {
          if (!(command instanceof Spawn spawn)) {
            return Behaviors.stopped();
          }
          ActorRef<BarrierActor.Command> actor =
              context.spawn(
                  BarrierActor.create(spawn.owner().spec, onFatal),
                  String.valueOf(spawned++),
                  UserDispatcher.SELECTOR);
          driver.locked(() -> spawn.owner().connect(actor));
          return Behaviors.same();
        });
  }

  /**
   * The address of one barrier's actor. It keeps the messages that come before the actor has been
   * spawned. Guarded by the runtime's lock.
   */
  private final class OwnerRef implements BarrierOwner {
    final BarrierOwner.Spec spec;
    private final List<BarrierActor.Command> early = new ArrayList<>(0);
    private @Nullable ActorRef<BarrierActor.Command> actor;

    OwnerRef(BarrierOwner.Spec spec) {
      this.spec = spec;
    }

    void connect(ActorRef<BarrierActor.Command> spawnedActor) {
      actor = spawnedActor;
      early.forEach(spawnedActor::tell);
      early.clear();
    }

    @Override
    public void tell(int rank, ToOwner message) {
      send(new BarrierActor.From(rank, message));
    }

    @Override
    public void stop() {
      send(new BarrierActor.Stop());
    }

    /**
     * If a thread is waiting for this barrier, that thread runs the actor on the message itself,
     * which saves waking another.
     */
    private void send(BarrierActor.Command command) {
      ActorRef<BarrierActor.Command> target = actor;
      if (target == null) {
        early.add(command);
        return;
      }
      threads.divert(
          () -> target.tell(command),
          turn ->
              driver.inlineWork(spec.affinity(), () -> take(turn), () -> threads.execute(turn)));
    }
  }

  private static void take(Runnable turn) {
    try {
      turn.run();
    } catch (Exception e) {
      // Pekko clears an interrupt that comes during a turn, and throws it unchecked after it.
      if (!(e instanceof InterruptedException)) {
        throw e;
      }
      Thread.currentThread().interrupt();
    }
  }
}
