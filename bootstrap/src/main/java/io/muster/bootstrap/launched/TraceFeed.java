package io.muster.bootstrap.launched;

import io.muster.actors.node.Node;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromJvm;
import io.muster.runtime.status.TraceEvent;
import java.util.List;

/**
 * Sends the node's timeline to the launcher as it grows, so a kill loses only the last moment. It
 * waits until each batch has been written, so events pile up only in the node's bounded buffer.
 */
final class TraceFeed {
  private static final long PERIOD_MILLIS = 100;
  private static final int BATCH_EVENTS = 4096;

  private final Node node;
  private final ControlConnection line;
  private volatile boolean finished;

  private TraceFeed(Node node, ControlConnection line) {
    this.node = node;
    this.line = line;
  }

  static TraceFeed start(Node node, ControlConnection line) {
    TraceFeed feed = new TraceFeed(node, line);
    DaemonThreads.start(
        "trace",
        () -> {
          while (!feed.finished) {
            Thread.sleep(PERIOD_MILLIS);
            feed.forward();
          }
        });
    return feed;
  }

  void finish() {
    finished = true;
    forward();
  }

  private synchronized void forward() {
    List<TraceEvent> events = node.drainTrace();
    for (int from = 0; from < events.size(); from += BATCH_EVENTS) {
      int to = Math.min(events.size(), from + BATCH_EVENTS);
      line.send(new FromJvm.Trace(events.subList(from, to)));
      line.flush(AgentConnection.TIMEOUT);
    }
  }
}
