package io.muster.actors.threads;

import com.typesafe.config.Config;
import java.util.concurrent.ThreadFactory;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;
import org.apache.pekko.dispatch.ForkJoinExecutorConfigurator;
import org.apache.pekko.dispatch.MonitorableThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Pekko's own fork-join pool, but in a node's system a fatal error goes to the node. Pekko would
 * print it, and then stop the actors in no order.
 */
public final class SystemDispatcher extends ExecutorServiceConfigurator {
  private final ForkJoinExecutorConfigurator pool;
  private final Thread.@Nullable UncaughtExceptionHandler onFailure;

  public SystemDispatcher(Config config, DispatcherPrerequisites prerequisites) {
    super(config, prerequisites);
    pool = new ForkJoinExecutorConfigurator(config.getConfig("fork-join-executor"), prerequisites);
    onFailure =
        prerequisites
            .settings()
            .setup()
            .get(UserThreads.class)
            .map(UserThreads::onFailure)
            .orElse(null);
  }

  @Override
  public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
    return pool.createExecutorServiceFactory(
        id,
        onFailure != null && threads instanceof MonitorableThreadFactory own
            ? own.copy(
                own.name(), own.daemonic(), own.contextClassLoader(), onFailure, own.counter())
            : threads);
  }
}
