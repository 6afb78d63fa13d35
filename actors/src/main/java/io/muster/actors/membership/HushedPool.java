package io.muster.actors.membership;

import com.typesafe.config.Config;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;
import org.apache.pekko.dispatch.ForkJoinExecutorConfigurator;

/** Pekko's fork-join executor, for the dispatchers that keep to the node's {@link Hush}. */
public final class HushedPool extends ExecutorServiceConfigurator {
  private final ExecutorServiceConfigurator usual;
  private final Hush hush;

  public HushedPool(Config config, DispatcherPrerequisites prerequisites) {
    super(config, prerequisites);
    usual = new ForkJoinExecutorConfigurator(config.getConfig("fork-join-executor"), prerequisites);
    hush = prerequisites.settings().setup().get(Hush.class).orElseThrow();
  }

  @Override
  public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
    ExecutorServiceFactory factory = usual.createExecutorServiceFactory(id, threads);
    return () -> new Held(factory.createExecutorService());
  }

  private final class Held extends AbstractExecutorService {
    private final ExecutorService pool;

    Held(ExecutorService pool) {
      this.pool = pool;
    }

    @Override
    public void execute(Runnable task) {
      pool.execute(hush.hold(task));
    }

    @Override
    public void shutdown() {
      pool.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
      return pool.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
      return pool.isShutdown();
    }

    @Override
    public boolean isTerminated() {
      return pool.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
      return pool.awaitTermination(timeout, unit);
    }
  }
}
