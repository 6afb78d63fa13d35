package io.muster.actors.membership;

import com.typesafe.config.Config;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceDelegate;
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
    return () -> new Held(factory.createExecutorService(), hush);
  }

  private record Held(ExecutorService executor, Hush hush) implements ExecutorServiceDelegate {
    @Override
    public void execute(Runnable task) {
      executor.execute(hush.hold(task));
    }
  }
}
