package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.launcher.JobSpec;
import io.muster.bootstrap.launcher.Launcher;
import io.muster.bootstrap.process.Console;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The command's process, which ends either by its own verdict or by a signal. */
final class Invocation {
  private final Console console = new Console();
  private volatile @Nullable Launcher launcher;
  private volatile boolean signalled;

  private Invocation() {}

  static Invocation open() {
    Invocation invocation = new Invocation();
    Runtime.getRuntime().addShutdownHook(new Thread(invocation::onShutdown, "muster-signal"));
    return invocation;
  }

  int launch(JobSpec plan, Cache cache) throws IOException, InterruptedException {
    Launcher created = new Launcher(plan, cache, console);
    launcher = created;
    return created.run(Main.class.getName());
  }

  int fail(int status, @Nullable String message) {
    if (!signalled) {
      console.say(String.valueOf(message));
    }
    return status;
  }

  /** Exits with this status, unless a signal came first: the JVM then exits with the signal's. */
  void exit(int status) throws InterruptedException {
    launcher = null;
    console.finish(Duration.ofDays(1));
    if (!signalled) {
      System.exit(status);
    }
  }

  private void onShutdown() {
    signalled = true;
    Launcher running = launcher;
    try {
      if (running != null) {
        running.stop();
        console.finish(Duration.ofSeconds(1));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
