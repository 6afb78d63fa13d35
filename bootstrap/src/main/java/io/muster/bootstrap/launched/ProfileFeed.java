package io.muster.bootstrap.launched;

import io.muster.actors.node.Node;
import io.muster.actors.profile.Profiler;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromJvm;

/**
 * Profiles a node, and sends the launcher all figures so far every second and at the end. So a JVM
 * that is killed loses only its last second.
 */
final class ProfileFeed {
  private static final long SAMPLE_MILLIS = 50;
  private static final int SAMPLES_PER_REPORT = 20;

  private final Profiler profiler = new Profiler();
  private final ControlConnection line;
  private volatile boolean finished;

  private ProfileFeed(ControlConnection line) {
    this.line = line;
  }

  /** Call it before the node runs anything. */
  static ProfileFeed start(Node node, ControlConnection line) {
    ProfileFeed feed = new ProfileFeed(line);
    node.profileWith(feed.profiler);
    DaemonThreads.start("profile", feed::run);
    return feed;
  }

  private void run() throws InterruptedException {
    for (int samples = 1; !finished; samples++) {
      Thread.sleep(SAMPLE_MILLIS);
      profiler.sample();
      if (samples % SAMPLES_PER_REPORT == 0) {
        report();
      }
    }
  }

  void finish() {
    report();
    finished = true;
  }

  private synchronized void report() {
    if (!finished) {
      line.send(new FromJvm.Profile(profiler.snapshot(), profiler.pausedMillis()));
      line.flush(AgentConnection.TIMEOUT);
    }
  }
}
