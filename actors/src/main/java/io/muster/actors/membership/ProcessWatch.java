package io.muster.actors.membership;

import io.muster.actors.spec.Contact;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * Looks for proof of death among the job's processes on this machine. Only the membership actor may
 * call it, but for {@link #lookForKills}.
 */
final class ProcessWatch {
  private final SigkillDetector sigkillDetector;
  private final long pauseNanos;

  /** The JVMs whose processes this one has seen running, and so would see end. */
  private final Map<Integer, Long> pids = new HashMap<>();

  private final Set<Integer> watched = new HashSet<>();
  private long awakeNanos = System.nanoTime();

  /** {@code onKilled} hears of a JVM that has been sent SIGKILL, on the thread that looked. */
  ProcessWatch(Duration silence, IntConsumer onKilled) {
    this.sigkillDetector = new SigkillDetector(onKilled);
    this.pauseNanos = silence.toNanos() * 2 / 3;
  }

  void watch(Contact peer) {
    if (Machine.isRunning(peer.pid()) && watched.add(peer.jvm())) {
      pids.put(peer.jvm(), peer.pid());
      sigkillDetector.watch(peer.jvm(), peer.pid());
    }
  }

  void forget(int jvm) {
    watched.remove(jvm);
    pids.remove(jvm);
    sigkillDetector.forget(jvm);
  }

  void forgetAll() {
    List.copyOf(watched).forEach(this::forget);
  }

  void lookForKills() {
    sigkillDetector.look();
  }

  /**
   * Returns the JVMs whose end this one may take as proof without a launcher. The others may have
   * gone on without a JVM that stood still, and ended since. It must not take that for their death
   * and go on alone, so after a pause it needs a majority or another's proof.
   */
  Set<Integer> inSight() {
    long now = System.nanoTime();
    if (now - awakeNanos > pauseNanos) {
      pids.clear();
    }
    awakeNanos = now;
    return Set.copyOf(pids.keySet());
  }

  boolean hasEnded(int jvm) {
    Long pid = pids.get(jvm);
    return pid != null && !Machine.isRunning(pid);
  }
}
