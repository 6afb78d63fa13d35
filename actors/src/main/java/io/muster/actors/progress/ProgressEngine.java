package io.muster.actors.progress;

import io.muster.actors.threads.UserThread;
import io.muster.actors.threads.WorkerPool;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.Work;
import io.muster.runtime.run.Engine;
import io.muster.runtime.transport.LocalCopies;
import io.muster.runtime.transport.LocalCopy;
import io.muster.runtime.transport.Station;
import io.muster.runtime.transport.Transport;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's lock, and the work that its holder does for everyone.
 *
 * <p><b>What it guards.</b> The {@link Engine}: the links, the roster and the runs. In a JVM that
 * starts with one rank it guards that rank's communicators too; with several, each rank has a
 * {@link RankDriver} of its own. Every touch of a link's memory happens under this lock, so once
 * the transport has dropped a link, no thread can reach that memory again. User code never runs
 * under it.
 *
 * <p><b>Who polls.</b> Handing a message to another thread costs far more than moving it. So a
 * sender writes to the link itself, and a waiter polls the links and runs the protocols itself,
 * taking the lock for one poll at a time ({@link WaitLoop}). When no thread waits, the {@link
 * ProgressThread} polls. Actors take the same lock to act on the engine.
 *
 * <p><b>What a holder leaves.</b> A protocol's step may leave work that must not run in the midst
 * of it: an action that was {@linkplain #post posted}, mail within this JVM, a piece of a large
 * copy, a reducer to run or a thread to wake. The outermost {@link #unlock} does that work, or
 * hands it on. A poller does it in {@link #advance}, and then only has to {@link #release} the
 * lock.
 *
 * <p><b>Failure.</b> If a step throws, the protocols' state cannot be trusted. The first cause is
 * kept, the links are no longer read, and the progress thread has every run and every wait ended.
 */
public final class ProgressEngine extends Driver {
  /**
   * How many frames of a JVM's mail to itself the sender delivers. Other threads deliver the rest.
   */
  private static final int MAX_SELF_FRAMES = 16;

  /**
   * A waiter that has had no news for this long polls every link each time. Until then the idle
   * links take turns, which is slow once the waiter yields between two turns. The limit is well
   * over the 100 µs that polling 64 sockets takes, or two ranks would keep each other in the slow
   * way.
   */
  private static final long EVERY_LINK_NANOS = 500_000;

  private final Mutex lock = new Mutex(this::hasFailed);
  private final AtomicBoolean reported = new AtomicBoolean();
  private final Queue<Runnable> posted = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> afterUnlock = new ConcurrentLinkedQueue<>();
  private final InlineWork inlineWork = new InlineWork();
  private final IdleStrategy idleStrategy = new IdleStrategy();
  private final ProgressThread progress = new ProgressThread(this);
  private final Consumer<Throwable> onFatal;
  private final WorkerPool workers;
  private final WaitLoop waitLoop;

  @SuppressWarnings("NullAway.Init") // Set by drive() before any other call.
  private Engine engine;

  /** Threads that are polling, whether or not they hold the lock just now. */
  int pollers;

  private volatile boolean anyPosted;
  private boolean anyAfterUnlock;

  /** Whether the holder of the lock has {@link Chores} to do. */
  private boolean anyChores;

  private boolean hasRankDrivers;

  /** Whether the last holder of the lock has left messages unsent or undelivered. */
  private volatile boolean anyLeftOver;

  /** The failure, once the runs have been ended for it. */
  volatile @Nullable Throwable endedBy;

  /** {@code onFatal} hears once of a protocol or a link that threw. */
  public ProgressEngine(WorkerPool workers, Consumer<Throwable> onFatal) {
    this.workers = workers;
    this.onFatal = onFatal;
    this.waitLoop = new WaitLoop(this, workers);
  }

  public void drive(Engine driven) {
    engine = driven;
  }

  public Engine engine() {
    return engine;
  }

  public ProgressThread progress() {
    return progress;
  }

  public IdleStrategy idleStrategy() {
    return idleStrategy;
  }

  WaitLoop waitLoop() {
    return waitLoop;
  }

  @Override
  public Driver forRank() {
    Chores.load();
    hasRankDrivers = true;
    return new RankDriver(this);
  }

  boolean isHeldByCaller() {
    return lock.isHeldByCaller();
  }

  void onChores() {
    anyChores = true;
  }

  /**
   * Tells whether a poll could find anything. This needs no lock. It stays false in a JVM whose
   * ranks only send to each other.
   */
  boolean hasAnythingToPoll() {
    return engine.transport().hasLinks() || anyPosted || anyLeftOver;
  }

  /** Takes the lock for one poll, unless another thread has it or wants it. */
  boolean tryLock() {
    return !lock.isWanted() && lock.isFree() && lock.tryLock();
  }

  /**
   * Polls once, and tells whether anything moved. The caller holds the lock, and counts among the
   * {@link #pollers}.
   */
  boolean pollAsWaiter(@Nullable Object affinity, long idleNanos) {
    progress.countPoll();
    return advance(affinity, idleNanos > EVERY_LINK_NANOS);
  }

  /** Polls once for a rank's thread that holds no lock, if it can. Tells whether anything moved. */
  boolean pollForRank(@Nullable Object affinity, long idleNanos) {
    if (!hasAnythingToPoll() || !tryLock()) {
      return false;
    }
    pollers++;
    try {
      return pollAsWaiter(affinity, idleNanos);
    } finally {
      pollers--;
      unlock();
    }
  }

  /**
   * Call it under the lock. Runs the user code that the caller's own wait is for, if any is due.
   */
  void runOwnWork(@Nullable Object affinity) {
    if (affinity != null && !lock.isReentered()) {
      pollers++;
      try {
        boolean unused = runInlineWork(affinity);
      } finally {
        pollers--;
      }
    }
  }

  /**
   * Frees the lock without the deliveries that {@link #unlock} makes. It is for a caller that has
   * just polled, or is about to poll again.
   */
  void release() {
    if (anyChores && lock.isHeldByCaller() && !lock.isReentered()) {
      doChores();
    }
    if (anyAfterUnlock && lock.isHeldByCaller() && !lock.isReentered()) {
      anyAfterUnlock = false;
      lock.unlock();
      runAfterUnlock();
    } else {
      lock.unlock();
    }
  }

  /**
   * Runs an action that wakes a thread, once the lock is free. A thread that was woken now would
   * find the lock taken, and might take the holder's core. Call this under the lock.
   */
  public void afterUnlock(Runnable action) {
    afterUnlock.add(action);
    anyAfterUnlock = true;
  }

  private void runAfterUnlock() {
    try {
      for (Runnable action; (action = afterUnlock.poll()) != null; ) {
        action.run();
      }
    } catch (Throwable fatal) {
      fail(fatal);
    }
  }

  @Override
  public void lock() {
    lock.lock();
  }

  @Override
  public void unlock() {
    try {
      // Only the outermost holder delivers, since an outer frame may be in the midst of a protocol.
      if (lock.isHeldByCaller() && !lock.isReentered()) {
        deliverToSelf();
        if (copyPiece()) {
          deliverToSelf();
        }
        leaveOutput();
        runInlineWork(null);
      }
    } catch (VirtualMachineError e) {
      failure = e;
      throw e;
    } finally {
      release();
    }
  }

  /** Makes sure that another thread sends or delivers what this thread has left behind. */
  private void leaveOutput() {
    boolean left = engine.transport().hasLocalMail() || engine.transport().backlog() > 0;
    if (anyLeftOver != left) {
      anyLeftOver = left;
    }
    if (left && pollers == 0) {
      progress.notice();
    }
  }

  private void deliverToSelf() {
    try {
      for (int frames = 0; frames < MAX_SELF_FRAMES; frames++) {
        runPosted();
        if (failure != null || !engine.transport().pollSelf()) {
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
    return poll(true);
  }

  private boolean poll(boolean everyLink) {
    try {
      boolean moved = runPosted();
      Transport transport = engine.transport();
      moved |= failure == null && (everyLink ? transport.poll() : transport.pollActive());
      return runPosted() || moved;
    } catch (Throwable fatal) {
      fail(fatal);
      return false;
    }
  }

  /**
   * Copies one piece of a large message, polls the links, and runs or hands on the user code that
   * has become ready. Tells whether anything happened.
   */
  boolean advance(@Nullable Object affinity, boolean everyLink) {
    boolean moved = copyPiece();
    moved |= poll(everyLink);
    moved |= runInlineWork(affinity);
    if (anyAfterUnlock) {
      release();
      lock();
      return true;
    }
    return moved;
  }

  /**
   * Copies one piece of a large message between this JVM's ranks, with the lock freed meanwhile.
   * Tells whether there was a piece to copy.
   */
  private boolean copyPiece() {
    LocalCopies copies = engine.transport().copies();
    LocalCopy copy =
        copies.anyWaiting() && inlineWork.isEmpty() && failure == null ? copies.take() : null;
    if (copy == null) {
      return false;
    }
    release();
    try {
      copy.copyPiece();
    } catch (Throwable fatal) {
      fail(fatal);
    } finally {
      lock();
    }
    try {
      Station receiver = copies.giveBack(copy);
      if (receiver != null) {
        Chores.add(receiver);
        anyChores = true;
      }
    } catch (Throwable fatal) {
      fail(fatal);
    }
    return true;
  }

  private void doChores() {
    anyChores = false;
    Chores.doAll(null);
  }

  private boolean runPosted() {
    boolean any = false;
    while ((anyChores || anyPosted) && mayRunPosted()) {
      any = true;
      if (anyChores) {
        doChores();
      } else {
        runPostedActions();
      }
    }
    return any;
  }

  /**
   * After a failure, the posted actions end the runs. They are left to the progress thread, because
   * another thread may be almost out of stack.
   */
  private boolean mayRunPosted() {
    return failure == null || progress.isCaller() || !progress.isRunning();
  }

  private void runPostedActions() {
    anyPosted = false;
    for (Runnable action; (action = posted.poll()) != null; ) {
      // If the action throws, the flag stays set, so the next poll runs the remaining actions.
      anyPosted = true;
      action.run();
      anyPosted = false;
    }
  }

  /**
   * Records the failure, and leaves the report to the progress thread, because the caller may be
   * almost out of stack.
   */
  @Override
  public void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    if (progress.isRunning()) {
      progress.wake();
    } else {
      reportFailure();
    }
  }

  /** Like {@link #fail}, but reports at once. The caller must have plenty of stack left. */
  public void failNow(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    reportFailure();
    // If the report has run out of heap, the progress thread tries again.
    progress.wake();
  }

  /**
   * Frees any lock that the thread still holds after user code has ended, and fails the runtime if
   * there was one. The caller must have plenty of stack left.
   */
  public void afterUserCode() {
    Scope scope = UserThread.currentScope();
    boolean heldOwn = scope != null && scope.driver() instanceof RankDriver own && own.freeIfHeld();
    if (heldOwn || lock.isHeldByCaller()) {
      failNow(new StackOverflowError("a call had no stack left to free the runtime's lock"));
      while (lock.isHeldByCaller()) {
        lock.unlock();
      }
    }
    reportFailure();
  }

  void reportFailure() {
    Throwable cause = failure;
    if (cause != null && !reported.getAndSet(true)) {
      try {
        onFatal.accept(cause);
        post(this::endWaits);
      } catch (OutOfMemoryError again) {
        reported.set(false);
      }
    }
  }

  /** Wakes every waiter, since the failure may have left operations that nothing will settle. */
  private void endWaits() {
    endedBy = failure;
    engine.waits().wakeAll();
  }

  /**
   * Tells whether a link's memory may be freed now. After a failure, the lock may have been taken
   * from a thread that still uses that memory, so only the garbage collector may free it. Call this
   * under the lock.
   */
  public boolean mayFreeMemory() {
    return failure == null;
  }

  public boolean hasFailed() {
    return failure != null;
  }

  @Override
  public void await(Awaitable awaitable, long timeoutNanos) {
    waitLoop.await(awaitable, timeoutNanos, true);
  }

  @Override
  public void awaitUninterruptibly(Awaitable awaitable) {
    waitLoop.await(awaitable, FOREVER, false);
  }

  @Override
  public void pause(BooleanSupplier until, long timeoutNanos) {
    waitLoop.pause(until, timeoutNanos);
  }

  /** Lets a thread that wants the lock have it. */
  void yieldLock() {
    if (!lock.isWanted()) {
      Thread.onSpinWait();
      return;
    }
    release();
    Thread.yield();
    lock();
  }

  /** Lets other threads have both the lock and the core. */
  void yieldCore(long now) {
    release();
    idleStrategy.yieldCore(now);
    lock();
  }

  /**
   * Polls for a short time in the place of the progress thread, as {@link #pause} does. Does
   * nothing if another thread is polling. Call it under the lock.
   */
  public void pollBriefly(BooleanSupplier until, long timeoutNanos) {
    if (pollers == 0) {
      progress.relieve(() -> pause(until, timeoutNanos));
      handOver();
    }
  }

  /**
   * Has the progress thread take over the polling, unless another thread polls. Call it under the
   * lock, when this thread will not poll for a while and messages may come.
   */
  public void handOver() {
    if (pollers == 0) {
      progress.takeOver();
    }
  }

  @Override
  public void pollOnce() {
    if (lock.tryLock()) {
      try {
        poll();
      } catch (VirtualMachineError e) {
        failure = e;
        throw e;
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
        pollOnce();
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
    inlineWork(affinity, here, () -> workers.add(work));
  }

  @Override
  public void onWithdrawn(Work work) {
    workers.onWithdrawn(work);
  }

  /**
   * Offers user code to the calling thread. If the thread waits for something of that affinity, it
   * runs {@code here} without the lock. Otherwise it runs {@code elsewhere} before it frees the
   * lock. Call this under the lock.
   */
  public void inlineWork(Object affinity, Runnable here, Runnable elsewhere) {
    inlineWork.add(affinity, here, elsewhere);
  }

  private boolean runInlineWork(@Nullable Object affinity) {
    Runnable own = inlineWork.isEmpty() ? null : inlineWork.take(affinity);
    if (own == null) {
      return false;
    }
    // Stop counting as a poller, so that the progress thread takes over if the user's code is slow.
    pollers--;
    RankDriver waiter = hasRankDrivers ? Chores.waiter() : null;
    if (waiter != null) {
      Chores.setWaiter(null);
      waiter.countAbsent(1);
    }
    unlock();
    try {
      own.run();
    } finally {
      lock();
      pollers++;
      if (waiter != null) {
        waiter.countAbsent(-1);
        Chores.setWaiter(waiter);
      }
    }
    return true;
  }

  @Override
  public boolean onWorker() {
    return Thread.currentThread() instanceof UserThread own && own.isWorking();
  }
}
