package io.muster.testkit;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** Makes the kit's own threads. Their names tell the deadlock detector that they make no calls. */
final class KitThreads {
  private KitThreads() {}

  static ThreadFactory named(String job) {
    return body -> {
      Thread thread = new Thread(body, "muster-testkit-" + job);
      thread.setDaemon(true);
      return thread;
    };
  }

  static Executor oneEach(String job) {
    return body -> named(job).newThread(body).start();
  }
}
