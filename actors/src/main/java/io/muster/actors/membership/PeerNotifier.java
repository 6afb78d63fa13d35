package io.muster.actors.membership;

import io.muster.actors.progress.ProgressEngine;
import io.muster.runtime.membership.MembershipMessage;

/** Sends this JVM's membership messages to the peers that need them. */
final class PeerNotifier {
  /** Which of the live JVMs are told something. */
  enum Audience {
    NOBODY,
    /** Those that this one has a link to. */
    LINKED,
    EVERYONE
  }

  private final ProgressEngine driver;
  private final boolean launched;

  PeerNotifier(ProgressEngine driver, boolean launched) {
    this.driver = driver;
    this.launched = launched;
  }

  /**
   * Tells the peers that this JVM is leaving. Under a launcher, or after a job's only run, it tells
   * only the peers that it has links to. The others learn it from the launcher, or from the end of
   * the run.
   */
  void sayGoodbye() {
    boolean once = driver.lockedGet(() -> driver.engine().runs().wasOnce());
    tell(new MembershipMessage.Goodbye(), launched || once ? Audience.LINKED : Audience.EVERYONE);
  }

  void tell(MembershipMessage message, Audience audience) {
    if (audience == Audience.NOBODY) {
      return;
    }
    driver.locked(
        () -> {
          for (int jvm : driver.engine().roster().live()) {
            if (audience == Audience.EVERYONE || driver.engine().transport().isInUse(jvm)) {
              send(jvm, message);
            }
          }
        });
  }

  void send(int jvm, MembershipMessage message) {
    if (jvm != driver.engine().jvm()) {
      driver.locked(() -> driver.engine().sendControl(jvm, message));
    }
  }
}
