package io.muster.actors.progress;

import io.muster.actors.threads.UserThread;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Work;
import io.muster.runtime.transport.LocalCopies;
import io.muster.runtime.transport.LocalCopy;
import io.muster.runtime.transport.Station;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The lock of one rank in a JVM with several, and how that rank's threads wait. It guards all of
 * the rank's communicators and its {@link Station}.
 *
 * <p><b>Two locks.</b> A message or a collective takes only this lock ({@link #lockOwn}). Anything
 * else takes the JVM's lock first ({@link #lock}). A thread that holds only a rank's lock never
 * waits for another lock. It leaves any work for the JVM in the station, frees this lock, and comes
 * back with both. So only the holder of the JVM's lock ever waits for a second lock.
 *
 * <p><b>Waiting.</b> A waiter holds no lock ({@link WaitLoop}). It watches its rank's queue, and
 * takes the rank's lock when mail has come. If the JVM has links, the waiter also polls those
 * whenever no other thread does.
 *
 * <p><b>Who delivers.</b> Mail for a rank that waits for nothing lies in its queue until the rank's
 * next call. A rank is <em>armed</em> while it has an operation pending but no thread that polls. A
 * sender that finds the receiver armed delivers the mail itself, after freeing its own lock ({@link
 * Chores}). If the sender cannot get the receiver's lock at once, it moves on, because whoever
 * frees a rank's lock looks for such mail afterwards.
 */
final class RankDriver extends Driver implements Poller {
  private final ProgressEngine jvm;
  private final Mutex lock;
  private final Station station;
  private final LocalCopies copies;
  private final IdleStrategy idleStrategy;

  // Guarded by the lock.
  private int pending;
  private int pollers;
  private boolean hasCopied;

  /** Whether a thread has left something here that needs both locks. */
  private volatile boolean wantsJvm;

  @SuppressWarnings("NullAway") // The station does not use this driver during construction.
  RankDriver(ProgressEngine jvm) {
    super(jvm);
    this.jvm = jvm;
    lock = new Mutex(jvm::hasFailed);
    station = new Station(jvm.engine().transport(), this);
    copies = jvm.engine().transport().copies();
    idleStrategy = jvm.idleStrategy();
  }

  @Override
  public Station station() {
    return station;
  }

  @Override
  public void lock() {
    if (lock.isHeldByCaller() && !station.isWithJvm()) {
      throw new IllegalStateException("the JVM's lock must be taken before a rank's");
    }
    jvm.lock();
    lock.lock();
    if (!lock.isReentered()) {
      enterWithJvm();
    }
  }

  @Override
  public void lockOwn() {
    if (lock.isHeldByCaller() ? station.isWithJvm() : jvm.isHeldByCaller()) {
      lock();
    } else {
      lock.lock();
    }
  }

  @Override
  public void lockedIfFree(Runnable body) {
    if (lock.tryLock()) {
      jvm.lock();
      enterWithJvm();
      try {
        body.run();
      } finally {
        unlock();
      }
    }
  }

  /** Does all that has waited for the JVM's lock, and then delivers the queue. */
  private void enterWithJvm() {
    station.setWithJvm(true);
    if (wantsJvm) {
      wantsJvm = false;
    }
    try {
      station.flush();
    } catch (Throwable fatal) {
      fail(fatal);
    }
    deliver(null);
  }

  /** Delivers until there is no more mail, or until a wait is over. */
  private void deliver(@Nullable Awaitable until) {
    try {
      while (jvm.failure == null && station.deliver() && (until == null || !until.isSettled())) {
        // The loop's condition delivers the mail.
      }
    } catch (Throwable fatal) {
      fail(fatal);
    }
  }

  @Override
  public void unlock() {
    if (!lock.isHeldByCaller()) {
      // The runtime has failed, and another thread has taken the lock.
      jvm.unlock();
      return;
    }
    boolean withJvm = station.isWithJvm();
    try {
      if (lock.isReentered()) {
        lock.unlock();
      } else if (release() && !withJvm) {
        Chores.doAll(null);
      }
    } catch (VirtualMachineError e) {
      jvm.failure = e;
      throw e;
    } finally {
      if (withJvm) {
        jvm.unlock();
      }
    }
  }

  /** Frees the rank's lock, and tells whether that has left the calling thread with chores. */
  private boolean release() {
    boolean withJvm = station.isWithJvm();
    boolean chores = false;
    for (Station neighbour; (neighbour = station.takeNeglected()) != null; chores = true) {
      Chores.add(neighbour);
    }
    hasCopied |= station.takeStartedCopy();
    // If no thread of this rank stays to finish a copy, the JVM's driver must find one that will.
    boolean leavesCopy = hasCopied && pollers == 0 && copies.anyWaiting();
    hasCopied &= pollers > 0;
    boolean needsJvm = !withJvm && (leavesCopy || station.needsJvm());
    if (needsJvm) {
      wantsJvm = true;
    }
    station.setArmed(pending > 0 && pollers == 0);
    station.setWithJvm(false);
    lock.unlock();
    if ((needsJvm || station.needsDelivery()) && jvm.failure == null) {
      Chores.add(station);
      chores = true;
    }
    if (chores && withJvm) {
      jvm.onChores();
    }
    return chores;
  }

  /**
   * Does this rank's waiting work: its mail, or whatever needs both locks. The caller holds no
   * rank's lock.
   *
   * @param affinity the affinity of the caller's wait. The caller may run user code with that
   *     affinity itself.
   */
  void attend(@Nullable Object affinity) {
    if (wantsJvm) {
      lock();
      try {
        boolean unused = release();
        jvm.runOwnWork(affinity);
      } finally {
        jvm.unlock();
      }
    } else if (station.needsDelivery() && lock.tryLock()) {
      deliver(null);
      boolean unused = release();
    }
  }

  @Override
  public void await(Awaitable awaitable, long timeoutNanos) {
    await(awaitable, timeoutNanos, true);
  }

  @Override
  public void awaitUninterruptibly(Awaitable awaitable) {
    await(awaitable, FOREVER, false);
  }

  private void await(Awaitable awaitable, long timeoutNanos, boolean interruptible) {
    if (!awaitable.isSettled() && !station.isWithJvm()) {
      deliver(awaitable);
    }
    if (awaitable.isSettled()) {
      return;
    }
    long start = timeoutNanos == FOREVER ? 0 : System.nanoTime();
    // The worker pool must hear of a worker's wait, and the JVM's lock guards that pool.
    boolean polls = !station.isWithJvm() && !onWorker();
    jvm.waitLoop().tellProfile(awaitable, true);
    try {
      if (!polls || !spin(awaitable, start, timeoutNanos, interruptible)) {
        inTheJvm(awaitable, start, timeoutNanos, interruptible, !polls);
      }
    } finally {
      jvm.waitLoop().tellProfile(awaitable, false);
    }
  }

  /**
   * Waits in the JVM's {@link WaitLoop}. The rank is armed meanwhile, so senders deliver its mail.
   */
  private void inTheJvm(
      Awaitable awaitable, long start, long timeoutNanos, boolean interruptible, boolean spins) {
    boolean withJvm = station.isWithJvm();
    pending++;
    boolean chores = release();
    if (!withJvm) {
      if (chores) {
        Chores.doAll(null);
      }
      jvm.lock();
    }
    try {
      if (!awaitable.isSettled()) {
        jvm.waitLoop().await(awaitable, start, timeoutNanos, interruptible, spins);
      }
    } finally {
      if (!withJvm) {
        jvm.unlock();
      }
      relock(withJvm);
      pending--;
    }
  }

  private void relock(boolean withJvm) {
    lock.lock();
    if (withJvm) {
      enterWithJvm();
    }
  }

  /** Polls until the wait is over, and returns true, or until it is time to sleep. */
  private boolean spin(Awaitable awaitable, long start, long timeoutNanos, boolean interruptible) {
    Object affinity = WaitLoop.affinityOf(awaitable, timeoutNanos);
    pollers++;
    if (affinity != null) {
      Chores.setWaiter(this);
    }
    try {
      while (true) {
        boolean chores = release();
        boolean news;
        try {
          if (chores) {
            Chores.doAll(affinity);
          }
          news = jvm.waitLoop().watch(this, awaitable, start, timeoutNanos, interruptible);
        } finally {
          lock.lock();
        }
        deliver(awaitable);
        if (awaitable.isSettled() || !news) {
          return awaitable.isSettled();
        }
      }
    } finally {
      pollers--;
      if (affinity != null) {
        Chores.setWaiter(null);
      }
    }
  }

  /**
   * Says that a thread that polls for this rank has left to run user code (1), or is back (-1).
   * Meanwhile the thread does not count as a poller, so senders deliver the rank's mail.
   */
  void countAbsent(int change) {
    locked(
        () -> {
          pollers -= change;
          pending += change;
        });
  }

  @Override
  public boolean poll(@Nullable Object affinity, long idleNanos) {
    return station.hasMail()
        || (copies.anyWaiting() && copyPiece(affinity))
        // With other waiters around, traffic on the links may be theirs, so it is not news here.
        || (jvm.pollForRank(affinity, idleNanos) && idleStrategy.yielders() <= 1);
  }

  /** No other rank watches this rank's queue. */
  @Override
  public boolean isAlone() {
    return true;
  }

  private boolean copyPiece(@Nullable Object affinity) {
    LocalCopy copy = copies.take();
    if (copy == null) {
      return false;
    }
    Station receiver = null;
    try {
      copy.copyPiece();
      receiver = copies.giveBack(copy);
    } catch (Throwable fatal) {
      fail(fatal);
    }
    if (receiver != null) {
      Chores.add(receiver);
      Chores.doAll(affinity);
    } else {
      lock.lock();
      hasCopied = true;
      if (release()) {
        Chores.doAll(affinity);
      }
    }
    return true;
  }

  @Override
  public void pause(BooleanSupplier until, long timeoutNanos) {
    if (until.getAsBoolean()) {
      return;
    }
    pending++;
    boolean unused = release();
    try {
      jvm.pause(() -> lockedGet(until::getAsBoolean), timeoutNanos);
    } finally {
      relock(true);
      pending--;
    }
  }

  @Override
  public void countPending(int change) {
    pending += change;
  }

  @Override
  public void pollOnce() {
    if (station.hasMail() && !jvm.isHeldByCaller() && lock.tryLock()) {
      try {
        deliver(null);
      } catch (VirtualMachineError e) {
        jvm.failure = e;
        throw e;
      } finally {
        unlock();
      }
    }
    if (jvm.hasAnythingToPoll()) {
      jvm.pollOnce();
    }
  }

  @Override
  public void withJvm(Runnable action) {
    station.withJvm(action);
  }

  @Override
  public void post(Runnable action) {
    Runnable guarded = () -> locked(action);
    if (lock.isHeldByCaller()) {
      withJvm(() -> jvm.post(guarded));
    } else {
      jvm.post(guarded);
    }
  }

  @Override
  public void offload(Work work) {
    jvm.offload(work);
  }

  @Override
  public void onWithdrawn(Work work) {
    withJvm(() -> jvm.onWithdrawn(work));
  }

  @Override
  public void fail(Throwable cause) {
    jvm.fail(cause);
  }

  @Override
  public boolean onWorker() {
    return Thread.currentThread() instanceof UserThread own && own.isWorking();
  }

  /** Frees the lock if the caller still holds it, and tells whether the caller did. */
  boolean freeIfHeld() {
    boolean held = lock.isHeldByCaller();
    if (held) {
      station.setWithJvm(false);
    }
    while (lock.isHeldByCaller()) {
      lock.unlock();
    }
    return held;
  }
}
