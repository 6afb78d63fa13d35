package io.muster.runtime.facade;

import io.muster.Communicator;
import io.muster.Rank;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.run.Crash;
import io.muster.runtime.run.RankRun;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A {@link Rank} in the hands of one program or one task. */
public final class RankFacade implements Rank, Handle {
  private final RankRun rankRun;
  private final Consumer<RankRun> crash;
  private volatile Communicator world;

  RankFacade(Endpoint endpoint, boolean ofTask, Consumer<RankRun> crash) {
    this.rankRun = RankRun.of(endpoint);
    this.crash = crash;
    this.world = new CommunicatorFacade(endpoint, ofTask, repaired -> world = repaired);
  }

  public RankRun rankRun() {
    return rankRun;
  }

  @Override
  public Communicator world() {
    return (Communicator) rankRun.engine().host().expose(rankRun, world);
  }

  @Override
  public int id() {
    return rankRun.id();
  }

  @Override
  public <T> T local(Class<T> key, Supplier<T> create) {
    return rankRun
        .localRank()
        .local(Facade.required(key, "key"), Facade.required(create, "create"));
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
