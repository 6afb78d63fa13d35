package io.muster.actors.threads;

import com.typesafe.config.Config;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;

/** Lets the actors that run user code have their turns on the {@link UserThreads}. */
public final class UserDispatcher extends ExecutorServiceConfigurator {
  public static final DispatcherSelector SELECTOR = DispatcherSelector.fromConfig("muster-user");

  private final UserThreads threads;

  public UserDispatcher(Config config, DispatcherPrerequisites prerequisites) {
    super(config, prerequisites);
    threads = prerequisites.settings().setup().get(UserThreads.class).orElseThrow();
  }

  @Override
  public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory unused) {
    return Borrowed::new;
  }

  /** Pekko shuts a dispatcher down whenever it has no actors, but the node owns these threads. */
  private final class Borrowed extends AbstractExecutorService {
    @Override
    public void execute(Runnable command) {
      threads.execute(command);
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return true;
    }
  }
}
