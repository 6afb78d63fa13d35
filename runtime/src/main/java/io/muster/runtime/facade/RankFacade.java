package io.muster.runtime.facade;

import io.muster.Communicator;
import io.muster.Rank;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.run.Crash;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.status.Tracer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Rank} in the hands of one program or one task. */
public final class RankFacade implements Rank, Handle {
  private final RankRun rankRun;
  private final boolean ofTask;
  private final Consumer<RankRun> crash;
  private volatile @Nullable Communicator world;
  private @Nullable Object attachment;

  /** Makes the rank of a program. Its world is opened when the program first asks for it. */
  RankFacade(RankRun rankRun, Consumer<RankRun> crash) {
    this.rankRun = rankRun;
    this.crash = crash;
    this.ofTask = false;
  }

  /** Makes the rank of a task. Its world is the communicator on which the task was submitted. */
  RankFacade(Endpoint endpoint, Consumer<RankRun> crash) {
    this.rankRun = RankRun.of(endpoint);
    this.crash = crash;
    this.ofTask = true;
    this.world = worldOn(endpoint);
  }

  private Communicator worldOn(Endpoint endpoint) {
    CommunicatorFacade facade =
        new CommunicatorFacade(endpoint, ofTask, repaired -> world = repaired);
    // A program's world is not a task's, even if a task is the first to ask for it.
    facade.ofTask &= ofTask;
    return facade;
  }

  private Communicator currentWorld() {
    Communicator current = world;
    return current != null ? current : rankRun.driver().lockedGet(this::openWorld);
  }

  private Communicator openWorld() {
    Communicator current = world;
    if (current == null) {
      current = worldOn(rankRun.world());
      world = current;
    }
    return current;
  }

  @Override
  public Span span(String name) {
    Facade.required(name, "name");
    Tracer tracer = rankRun.engine().tracer();
    if (!tracer.isOn()) {
      return () -> {};
    }
    long start = tracer.now();
    AtomicBoolean closed = new AtomicBoolean();
    return () -> {
      if (!closed.getAndSet(true)) {
        tracer.stretch(rankRun.id(), name, start);
      }
    };
  }

  public RankRun rankRun() {
    return rankRun;
  }

  /**
   * Returns the object that a higher layer keeps for the life of this program or task, and makes
   * that object on the first call.
   */
  public synchronized <T> T attachment(Class<T> type, Function<RankRun, T> create) {
    if (attachment == null) {
      attachment = create.apply(rankRun);
    }
    return type.cast(attachment);
  }

  public boolean isOfTask() {
    return ofTask;
  }

  /** Tells whether the program has communicated since this was last asked. */
  public boolean takeCommunicated() {
    return !ofTask
        && rankRun
            .driver()
            .lockedGet(
                () -> {
                  boolean communicated = rankRun.hasCommunicated;
                  rankRun.hasCommunicated = false;
                  return communicated;
                });
  }

  public Handles handles() {
    return new CommunicatorHandles(rankRun, null, List.of());
  }

  /** Revokes the world, and all this rank's other communicators, which derive from it. */
  public void revokeAll() {
    rankRun.driver().locked(() -> rankRun.communicators().revokeAll(oldest()));
  }

  /**
   * Returns the oldest communicator that {@link #revokeAll} may revoke, or null for all. A task's
   * world is the communicator on which it was submitted, and the program's older communicators are
   * not the task's to revoke.
   */
  private @Nullable Endpoint oldest() {
    return ofTask ? ((Facade) currentWorld()).endpoint : null;
  }

  /** Sets whether a revocation of the world, by any member, leads to {@link #revokeAll}. */
  public void revokeAllWithWorld(boolean on) {
    Endpoint endpoint = on ? ((Facade) currentWorld()).endpoint : null;
    rankRun.driver().locked(() -> rankRun.communicators().revokeAllWith(endpoint, oldest()));
  }

  @Override
  public Communicator world() {
    return (Communicator) rankRun.engine().host().expose(rankRun, currentWorld());
  }

  @Override
  public int id() {
    return rankRun.id();
  }

  @Override
  public <T> T local(Class<T> key, Supplier<T> create) {
    return rankRun.local(Facade.required(key, "key"), Facade.required(create, "create"));
  }

  @Override
  public boolean isSpawned() {
    return rankRun.isSpawned();
  }

  @Override
  public void crash() {
    crash.accept(rankRun);
    throw new Crash(id());
  }

  @Override
  public String toString() {
    return "Rank " + id();
  }
}
