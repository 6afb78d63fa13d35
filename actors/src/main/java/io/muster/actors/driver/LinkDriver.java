package io.muster.actors.driver;

import io.muster.DeadlockException;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.actors.worker.UserThread;
import io.muster.actors.worker.WorkerPool;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Work;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.Wait;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one place where state that actors own is shared with other threads.
 *
 * <p>Handing a message to another thread costs far more than moving it, so a rank's thread takes
 * this lock, writes to the link itself and, while it waits, polls the links and runs the protocols
 * itself. When no thread does, the {@link ProgressThread} takes over. Actors take the same lock to
 * act on the {@link Engine}. User code never runs while it is held.
 *
 * <p>Every touch of a link's memory happens under this lock, through the engine's transport. So
 * once the transport has dropped a link under the lock, no thread can reach that memory again.
 */
public final class LinkDriver implements Driver {
  /** How many frames of a JVM's mail to itself the sender delivers before it leaves the rest. */
  private static final int MAX_SELF_FRAMES = 16;

  /** A spin-wait hint delays the reply that it waits for, so the first polls go without. */
  private static final int EAGER_POLLS = 128;

  private static final long PAUSE_NANOS = 100_000;
  private static final long STALL_NANOS = 300_000;

  /** A pause up to this long is not worth sleeping through. */
  private static final long LINGER_LIMIT_NANOS = 1_000_000;

  private final Mutex lock = new Mutex();
  private final Queue<Runnable> posted = new ConcurrentLinkedQueue<>();
  private final ArrayDeque<Errand> errands = new ArrayDeque<>();
  private final Patience patience = new Patience();
  private final ProgressThread progress = new ProgressThread(this);
  private final Consumer<Throwable> onFatal;
  private final WorkerPool workers;

  @SuppressWarnings("NullAway.Init") // Set by drive() before any other call.
  private Engine engine;

  /** Threads that are polling, whether or not they hold the lock just now. */
  private int pollers;

  private volatile boolean anyPosted;
  private volatile boolean failed;
  private volatile Runnable onStall = () -> {};

  /** User code that a waiting thread with the same affinity runs itself. */
  private record Errand(Object affinity, Runnable here, Runnable elsewhere) {}

  /** {@code onFatal} hears once of a protocol or a link that threw. */
  public LinkDriver(WorkerPool workers, Consumer<Throwable> onFatal) {
    this.workers = workers;
    this.onFatal = onFatal;
  }

  public void drive(Engine driven) {
    engine = driven;
  }

  /** Sets what a waiting thread does now and then, without the lock, while nothing comes. */
  public void onStall(Runnable action) {
    onStall = action;
  }

  public Engine engine() {
    return engine;
  }

  public ProgressThread progress() {
    return progress;
  }

  public Patience patience() {
    return patience;
  }

  /** Frees the lock with nothing left to deliver, as {@link #poll} leaves it when nothing moved. */
  void release() {
    lock.unlock();
  }

  @Override
  public void lock() {
    lock.lock();
  }

  @Override
  public void unlock() {
    try {
      // An inner holder may be in the midst of a protocol's step.
      if (!lock.isReentered()) {
        deliverToSelf();
        leaveOutput();
        runErrands(null);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Makes sure that someone pushes on what this thread has left unsent or undelivered. */
  private void leaveOutput() {
    if (pollers == 0 && (engine.transport().hasLocalMail() || engine.transport().backlog() > 0)) {
      progress.notice();
    }
  }

  private void deliverToSelf() {
    try {
      for (int frames = 0; frames < MAX_SELF_FRAMES; frames++) {
        runPosted();
        if (failed || !engine.transport().pollSelf()) {
          return;
        }
      }
      runPosted();
    } catch (Throwable fatal) {
      fail(fatal);
    }
  }

  /** Polls every link once; tells whether anything moved. */
  public boolean poll() {
    try {
      boolean moved = runPosted();
      moved |= !failed && engine.transport().poll();
      return runPosted() || moved;
    } catch (Throwable fatal) {
      fail(fatal);
      return false;
    }
  }

  /** Polls, then sees to the user code that came of it; tells whether anything happened. */
  boolean advance(@Nullable Object affinity) {
    boolean moved = poll();
    return runErrands(affinity) || moved;
  }

  private boolean runPosted() {
    if (!anyPosted) {
      return false;
    }
    anyPosted = false;
    for (Runnable action; (action = posted.poll()) != null; ) {
      // Should it throw, the next poll goes on with the rest.
      anyPosted = true;
      action.run();
      anyPosted = false;
    }
    return true;
  }

  /** A protocol or a link threw, so this JVM's state cannot be trusted. Any thread may call it. */
  public void fail(Throwable cause) {
    if (!failed) {
      failed = true;
      onFatal.accept(cause);
    }
  }

  public boolean hasFailed() {
    return failed;
  }

  int pollers() {
    return pollers;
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
    if (awaitable.isSettled()) {
      return;
    }
    long start = timeoutNanos == FOREVER ? 0 : System.nanoTime();
    UserThread worker =
        Thread.currentThread() instanceof UserThread own && own.isWorking() ? own : null;
    if (worker != null) {
      workers.onBlock(worker, interruptible);
    }
    try {
      if (!spin(awaitable, start, timeoutNanos, interruptible)) {
        sleep(awaitable, start, timeoutNanos, interruptible);
      }
    } finally {
      if (worker != null) {
        workers.onResume(worker);
      }
    }
  }

  /** Polls until the wait is over, or until it is time to sleep; tells which. */
  private boolean spin(Awaitable awaitable, long start, long timeoutNanos, boolean interruptible) {
    Object affinity = timeoutNanos == FOREVER ? awaitable.affinity() : null;
    boolean patient = pollers < patience.maxPollers();
    pollers++;
    try {
      long idleSince = 0;
      for (int idle = 0; ; idle++) {
        progress.countPoll();
        boolean moved = advance(affinity);
        // Beside another poller, traffic is no sign that this thread's wait is about to end.
        moved &= pollers == 1;
        if (moved) {
          idle = 0;
        }
        if (awaitable.isSettled()) {
          return true;
        }
        if (!patient
            || (timeoutNanos != FOREVER && System.nanoTime() - start >= timeoutNanos)
            || (interruptible && Thread.currentThread().isInterrupted())) {
          return false;
        }
        if (moved || (idle < patience.spins() && pollers == 1)) {
          idleSince = 0;
          if (idle >= EAGER_POLLS || lock.isWanted()) {
            breathe();
          }
          continue;
        }
        idleSince = idleSince == 0 ? System.nanoTime() : idleSince;
        if (!idle(awaitable, idleSince)) {
          return false;
        }
      }
    } finally {
      pollers--;
    }
  }

  /** Gives up the lock and the core for a moment, or tells by false that it is time to sleep. */
  private boolean idle(Awaitable awaitable, long idleSince) {
    long now = System.nanoTime();
    if (patience.isSpent(idleSince, now, pollers)) {
      return false;
    }
    lock.unlock();
    if (now - idleSince > STALL_NANOS) {
      onStall.run();
    }
    if (!awaitable.isSettled()) {
      patience.yieldCore(now);
    }
    lock();
    return true;
  }

  /** Lets a thread that wants the lock have it. */
  void breathe() {
    if (!lock.isWanted()) {
      Thread.onSpinWait();
      return;
    }
    lock.unlock();
    Thread.yield();
    lock();
  }

  /** Lets other threads have both the lock and the core. */
  void yieldCore(long now) {
    lock.unlock();
    patience.yieldCore(now);
    lock();
  }

  private void sleep(Awaitable awaitable, long start, long timeoutNanos, boolean interruptible) {
    Thread thread = Thread.currentThread();
    boolean timed = timeoutNanos != FOREVER;
    Wait wait =
        engine
            .waits()
            .begin(
                awaitable,
                thread instanceof UserThread own ? own.scope() : null,
                timed || !interruptible);
    Runnable undo = awaitable.wakeOnSettling(thread);
    handOver();
    boolean interrupted = false;
    String deadlock;
    unlock();
    try {
      onStall.run();
      while (!awaitable.isSettled() && !wait.isReleased()) {
        interrupted |= Thread.interrupted();
        long left = timed ? timeoutNanos - (System.nanoTime() - start) : FOREVER;
        if ((interrupted && interruptible) || left <= 0) {
          break;
        } else if (timed) {
          LockSupport.parkNanos(awaitable, left);
        } else {
          LockSupport.park(awaitable);
        }
      }
    } finally {
      lock();
      undo.run();
      deadlock = wait.verdict();
      engine.waits().end(wait);
      if (interrupted) {
        thread.interrupt();
      }
    }
    if (deadlock != null) {
      throw new DeadlockException(deadlock);
    }
    if (!awaitable.isSettled()) {
      String call = awaitable.need().call();
      throw interrupted
          ? new WaitInterruptedException("interrupted while waiting for " + call)
          : new WaitTimeoutException(
              "still waiting for %s after %d ms".formatted(call, timeoutNanos / 1_000_000));
    }
  }

  /** Call it under the lock when this thread will not poll for a while, and something may come. */
  public void handOver() {
    if (pollers == 0) {
      progress.takeOver();
    }
  }

  @Override
  public void pause(BooleanSupplier until, long timeoutNanos) {
    if (until.getAsBoolean()) {
      return;
    }
    long start = System.nanoTime();
    pollers++;
    try {
      for (int idle = 0; ; idle++) {
        progress.countPoll();
        idle = advance(null) ? 0 : idle;
        long now = System.nanoTime();
        if (until.getAsBoolean()
            || now - start >= timeoutNanos
            || Thread.currentThread().isInterrupted()) {
          return;
        }
        if (idle <= patience.spins() && pollers == 1) {
          breathe();
        } else if (!patience.isSpent(start, now, 1)) {
          yieldCore(now);
        } else if (timeoutNanos <= LINGER_LIMIT_NANOS) {
          return;
        } else {
          lock.unlock();
          LockSupport.parkNanos(PAUSE_NANOS);
          lock();
        }
      }
    } finally {
      pollers--;
    }
  }

  @Override
  public void nudge() {
    if (lock.tryLock()) {
      try {
        poll();
      } finally {
        unlock();
      }
    }
  }

  @Override
  public void post(Runnable action) {
    posted.add(action);
    anyPosted = true;
    if (!lock.isHeldByCaller()) {
      progress.wake();
      if (!progress.isRunning()) {
        nudge();
      }
    }
  }

  @Override
  public void offload(Work work) {
    Object affinity = work.affinity();
    if (affinity == null) {
      workers.add(work);
      return;
    }
    Runnable here =
        () -> {
          try {
            work.run();
          } finally {
            locked(work::finish);
          }
        };
    errand(affinity, here, () -> workers.add(work));
  }

  /**
   * Call it under the lock. {@code here} runs without the lock, if this thread waits for something
   * of that affinity; otherwise {@code elsewhere} runs before the lock is freed.
   */
  public void errand(Object affinity, Runnable here, Runnable elsewhere) {
    errands.add(new Errand(affinity, here, elsewhere));
  }

  private boolean runErrands(@Nullable Object affinity) {
    if (errands.isEmpty()) {
      return false;
    }
    Errand own = null;
    for (Errand errand; (errand = errands.poll()) != null; ) {
      if (own == null && errand.affinity() == affinity) {
        own = errand;
      } else {
        errand.elsewhere().run();
      }
    }
    if (own == null) {
      return false;
    }
    // The progress thread must feel free to take over, should the user's code take long.
    pollers--;
    leaveOutput();
    lock.unlock();
    try {
      own.here().run();
    } finally {
      lock();
      pollers++;
    }
    return true;
  }

  @Override
  public boolean onWorker() {
    return Thread.currentThread() instanceof UserThread own && own.isWorking();
  }
}
