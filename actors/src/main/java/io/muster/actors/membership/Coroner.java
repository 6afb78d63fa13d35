package io.muster.actors.membership;

import io.muster.actors.driver.LinkDriver;
import io.muster.actors.link.Network;
import io.muster.actors.link.TransportActor;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.recovery.MembershipSignal;
import io.muster.runtime.run.Engine;
import java.util.function.IntConsumer;

/**
 * The only place that declares a JVM dead, once and for ever.
 *
 * <p>Proof needs no judgement, so the thread that has it declares the death itself. Just after a
 * kill, each hand-off to another thread can wait a whole time slice behind the kernel, which is
 * freeing the dead process. The {@link Membership} actor hears afterwards. Thread-safe.
 */
public final class Coroner {
  private final LinkDriver driver;
  private final TransportActor transport;
  private final Hush hush;
  private final IntConsumer onDeclared;
  private volatile boolean resigned;

  /** Which of the live JVMs are told something. */
  enum Audience {
    NOBODY,
    /** Those that this one has a link to. */
    LINKED,
    EVERYONE
  }

  /** {@code onDeclared} is called under the lock, and names this JVM if the others gave it up. */
  public Coroner(LinkDriver driver, TransportActor transport, Hush hush, IntConsumer onDeclared) {
    this.driver = driver;
    this.transport = transport;
    this.hush = hush;
    this.onDeclared = onDeclared;
  }

  /** {@code how} reads on from a rank's name, as in "was killed by signal 9". */
  public void declare(int jvm, String how) {
    witness(jvm, how, Audience.NOBODY);
  }

  /** This JVM has seen a process end, and tells its peers. */
  void witness(int jvm, String how, Audience audience) {
    new Inquest(Death.ofJvm(jvm, how), false, audience).open();
  }

  /** That JVM has left by its own choice, and waits for its links to be closed. */
  public void release(int jvm) {
    new Inquest(Death.ofJvm(jvm, "has left the job"), true, Audience.NOBODY).open();
  }

  /** Declares nothing from now on: a JVM that is out of the job must not go on alone. */
  void resign() {
    resigned = true;
  }

  /** Its steps are posted, since the caller may be in the midst of polling the very link. */
  private final class Inquest implements Runnable {
    private final Death death;
    private final int jvm;
    private final boolean orderly;
    private final Audience audience;
    private boolean drained;

    Inquest(Death death, boolean orderly, Audience audience) {
      this.death = death;
      this.jvm = death.jvm();
      this.orderly = orderly;
      this.audience = audience;
    }

    void open() {
      // The transport may still be waiting for that JVM after membership has stopped.
      transport.onDeparted(jvm);
      driver.lock();
      try {
        driver.post(this);
      } finally {
        driver.unlock();
      }
    }

    @Override
    public void run() {
      Engine engine = driver.engine();
      if (resigned || engine.roster().isGone(jvm)) {
        return;
      }
      if (jvm == engine.jvm()) {
        resign();
      } else if (orderly) {
        engine.strike(death, true);
        bury(jvm);
      } else if (!drained) {
        drain();
        // A goodbye that was still in the link has been posted now, and so comes first.
        driver.post(this);
        return;
      } else {
        hush.begin();
        driver.patience().expectCrowd();
        engine.strike(death, false);
        tell(new MembershipSignal.Proof(jvm, death.how()), audience);
      }
      onDeclared.accept(jvm);
    }

    private void drain() {
      drained = true;
      driver.engine().transport().sever(jvm);
      Network network = transport.network();
      if (network != null) {
        network.mute(jvm);
      }
    }
  }

  /** Closes and frees the link to a JVM that is gone. */
  void bury(int jvm) {
    Network network = transport.network();
    if (network != null) {
      driver.locked(() -> network.drop(jvm));
    }
  }

  void buryAll() {
    driver.locked(() -> driver.engine().roster().deaths().forEach(death -> bury(death.jvm())));
  }

  void tell(MembershipSignal signal, Audience audience) {
    Engine engine = driver.engine();
    Network network = transport.network();
    if (network == null || audience == Audience.NOBODY) {
      return;
    }
    driver.lock();
    try {
      for (int jvm : engine.roster().live()) {
        if (jvm != engine.jvm() && (audience == Audience.EVERYONE || network.isInUse(jvm))) {
          engine.signal(jvm, signal);
        }
      }
    } finally {
      driver.unlock();
    }
  }
}
