package io.muster.actors.membership;

import io.muster.actors.spec.Contact;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Looks for proof of death among the job's processes on this machine. Only the membership actor may
 * call it.
 */
final class ProcessWatch {
  private final long pauseNanos;

  /** The JVMs whose processes this one has seen running, and so would see end. */
  private final Map<Integer, Long> pids = new HashMap<>();

  private long awakeNanos = System.nanoTime();

  ProcessWatch(Duration silence) {
    this.pauseNanos = silence.toNanos() * 2 / 3;
  }

  void watch(Contact peer) {
    if (Machine.isRunning(peer.pid())) {
      pids.put(peer.jvm(), peer.pid());
    }
  }

  void forget(int jvm) {
    pids.remove(jvm);
  }

  /**
   * Returns the JVMs whose processes have ended.
   *
   * <p>If this JVM has been paused, the others may have evicted it, finished the job and exited. It
   * must not take those exits for deaths and go on alone, so after a long pause it forgets the
   * processes that it knew.
   */
  List<Integer> ended() {
    long now = System.nanoTime();
    if (now - awakeNanos > pauseNanos) {
      pids.clear();
    }
    awakeNanos = now;
    return pids.entrySet().stream()
        .filter(each -> !Machine.isRunning(each.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }
}
