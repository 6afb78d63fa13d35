package io.muster.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.pattern.Patterns;
import org.jspecify.annotations.Nullable;

/**
 * One JVM's notices, of which there are a few for each death. They are kept until a probe is asked
 * for, so that a kit without probes needs no ActorSystem of its own. Thread-safe.
 */
final class NoticeLog {
  private static final Duration FLUSH_LIMIT = Duration.ofMinutes(1);

  private final List<Notice> early = new ArrayList<>();
  private @Nullable TestProbe<Notice> probe;

  synchronized void add(Notice notice) {
    if (probe == null) {
      early.add(notice);
    } else {
      probe.ref().tell(notice);
    }
  }

  synchronized TestProbe<Notice> probe(ActorSystem<?> system) {
    if (probe == null) {
      probe = TestProbe.create(Notice.class, system);
      early.forEach(probe.ref()::tell);
      early.clear();
    }
    return probe;
  }

  /** Waits until the probe holds every notice so far, and so can be read without its system. */
  synchronized void flush() {
    if (probe != null) {
      Patterns.ask(Adapter.toClassic(probe.ref()), new Identify("flush"), FLUSH_LIMIT)
          .toCompletableFuture()
          .join();
    }
  }
}
