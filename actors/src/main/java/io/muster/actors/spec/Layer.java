package io.muster.actors.spec;

import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.japi.function.Function;
import org.jspecify.annotations.Nullable;

/** One child of the {@code NodeActor}: how it starts, how it is asked to stop, and its address. */
public final class Layer<T> {
  private final String name;
  private final T stop;
  private final Function<ActorContext<T>, Behavior<T>> setup;
  private volatile @Nullable ActorRef<T> actor;

  /** The layer has started when {@code setup} returns, and failed to if it throws. */
  public Layer(String name, T stop, Function<ActorContext<T>, Behavior<T>> setup) {
    this.name = name;
    this.stop = stop;
    this.setup = setup;
  }

  /** Any thread may call it. Before the layer starts and after it stops, nothing happens. */
  public void tell(T message) {
    ActorRef<T> current = actor;
    if (current != null) {
      current.tell(message);
    }
  }

  public String name() {
    return name;
  }

  public ActorRef<T> spawn(ActorContext<?> parent, Runnable started) {
    Behavior<T> behavior =
        Behaviors.setup(
            context -> {
              actor = context.getSelf();
              Behavior<T> running = setup.apply(context);
              started.run();
              return running;
            });
    ActorRef<T> spawned = parent.spawn(behavior, name);
    actor = spawned;
    return spawned;
  }

  public void askToStop() {
    tell(stop);
  }
}
