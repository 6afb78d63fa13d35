package io.muster;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** This JVM's part in a job that stays warm between runs. Thread-safe. */
public interface Job extends AutoCloseable {
  /**
   * Collective: runs a program on this JVM's ranks, in a fresh world of all live ranks. Every JVM
   * of the job calls it, in the same order. Returns once all ranks have returned and all their
   * tasks have finished.
   *
   * @throws JobFailedException if a rank threw, or died and no survivor handled its death; the job
   *     stays usable
   * @throws WaitInterruptedException if interrupted; the run goes on
   * @throws IllegalStateException if this JVM has left the job
   * @throws JobBusyException if {@code muster.max-calls} of its runs and calls are under way
   */
  void run(Program program);

  /**
   * Local: runs a copy of a task on every live rank, in a fresh world. Only this JVM calls it. What
   * the task captures is free on return. The task, and the tasks that it submits, run with a copy
   * of the calling thread's SLF4J MDC.
   *
   * <p>If a rank throws, the call is stopped as {@link #callAsync} describes, and the caller gets
   * that cause without waiting for the other ranks to return.
   *
   * @return the results of the ranks that returned, in rank order
   * @throws IllegalArgumentException if the task captures an event, a barrier or anything that
   *     cannot travel
   * @throws JobFailedException if a rank threw, or died and no survivor handled its death; the job
   *     stays usable
   * @throws WaitInterruptedException if interrupted, which stops the call as {@link #callAsync}
   *     describes
   * @throws IllegalStateException if this JVM has left the job
   * @throws JobBusyException if {@code muster.max-calls} of its runs and calls are under way
   */
  <T> List<T> call(Task<T> task);

  /**
   * Local: {@link #call(Task)} with a time limit, and otherwise the same. A limit of zero or less
   * has passed already, so no call begins.
   *
   * @throws WaitTimeoutException at the limit, having stopped the call as {@link #callAsync}
   *     describes; its message names the ranks that had not answered
   */
  <T> List<T> call(Task<T> task, Duration deadline);

  /**
   * Local: begins a {@link #call(Task)}, and returns at once. What the task captures is free on
   * return. The future fails with {@link JobFailedException} if a rank threw, or died and no
   * survivor handled its death. Actions chained to the future may block: they run on a thread that
   * Muster needs for nothing else, or on a thread that waits for the future.
   *
   * <p>Cancelling the future, or completing it from outside as {@link CompletableFuture#orTimeout}
   * does, stops the call: on every rank its communicators are revoked for good, its queued tasks
   * are dropped and its threads are interrupted. It counts as under way until they have returned.
   * Cancelling a future derived from this one does not stop the call. The exception from {@code
   * orTimeout} names the ranks that had not answered.
   *
   * @throws IllegalArgumentException if the task captures anything that cannot travel
   * @throws IllegalStateException if this JVM has left the job
   * @throws JobBusyException if {@code muster.max-calls} of its runs and calls are under way
   */
  <T> CompletableFuture<List<T>> callAsync(Task<T> task);

  /**
   * Local: begins a call whose world is one rank, and returns at once. It takes one round trip, and
   * no JVM but this one and the rank's has any part in it. What the task captures is free on
   * return. The future can be cancelled and timed out like that of {@link #callAsync}, but a
   * stopped call on another JVM no longer counts as under way here.
   *
   * <p>The future fails with {@link JobFailedException} if the task throws. If the rank is not in
   * the job, is closing or dies, the cause of that exception is a {@link RankFailedException}. The
   * future fails with {@link JobBusyException} if the rank's JVM is still running {@code
   * muster.max-calls} such calls from this JVM, counting those that were stopped.
   *
   * @param rankId the rank's {@link Rank#id}
   * @throws IllegalArgumentException if the id is negative, or the task captures anything that
   *     cannot travel
   * @throws IllegalStateException if this JVM has left the job
   * @throws JobBusyException if {@code muster.max-calls} of its runs and calls are under way
   */
  <T> CompletableFuture<T> callOn(int rankId, Task<T> task);

  /**
   * Local: {@link #callAsync} for a world of these ranks, in the order of their ids, and otherwise
   * the same. No JVM but this one and theirs has any part in it. If one of the ranks is not in the
   * job or is closing, no rank runs the task, and the future fails with a {@link
   * JobFailedException} whose cause is a {@link RankFailedException}.
   *
   * @throws IllegalArgumentException if there is no id or a negative one, or the task captures
   *     anything that cannot travel
   */
  <T> CompletableFuture<List<T>> callOn(Set<Integer> rankIds, Task<T> task);

  /**
   * Local: begins a {@link #callOn(int, Task)} on each live rank. Each future succeeds, fails and
   * is stopped by itself, so a dead or frozen JVM costs only the answers of its own ranks.
   *
   * @return the futures by rank id, ascending, in a map that cannot be changed
   * @throws JobBusyException if {@code muster.max-calls} leaves no room for them all; none begins
   */
  <T> Map<Integer, CompletableFuture<T>> callEach(Task<T> task);

  /**
   * Local: returns the live JVMs that take part in calls, by lowest rank id, as this one knows
   * them. It is empty unless {@link #isRunning}. Throws nothing.
   */
  List<Member> members();

  /** Local: tells whether this JVM is in the job: false once closed, failed or cut off. */
  boolean isRunning();

  /**
   * Local: gives the listener the {@link #members} now, on this thread, and then after each change,
   * in order, on a thread that Muster needs for nothing else. The last list is empty, and comes
   * once this JVM is out of the job and has freed its ports. A listener that falls 1,024 lists
   * behind misses the oldest. What it throws is logged, and it stays subscribed.
   */
  Subscription onChange(Consumer<List<Member>> listener);

  /**
   * One JVM of a job.
   *
   * @param address where the others reach it, as {@code host:port}; in a job that opens no port,
   *     the host's name
   * @param ranks the ids of its live ranks, ascending
   * @param isSelf whether it is this JVM
   * @param isReachable false while it is silent, and not yet declared dead
   */
  record Member(String address, List<Integer> ranks, boolean isSelf, boolean isReachable) {
    /** Copies the list. */
    public Member {
      ranks = List.copyOf(ranks);
    }
  }

  /** A listener's place in {@link #onChange}. */
  interface Subscription extends AutoCloseable {
    /**
     * Local and idempotent: unsubscribes the listener, which may still get a list that is already
     * on its way. Throws nothing.
     */
    @Override
    void close();
  }

  /**
   * Local: describes what every rank of the job is doing, as {@code muster status} does, and names
   * the ranks that are gone. A JVM that does not answer within two seconds is shown as such. An
   * interrupt ends that wait early, keeps the flag and throws nothing.
   */
  String status();

  /** Local: reads this JVM's counters, also after {@link #close}. Throws nothing. */
  Counters counters();

  /**
   * Local and idempotent: withdraws this JVM from the job, after its runs have ended or {@code
   * muster.stop-timeout} has passed. Called from one of the job's own programs or tasks, it does
   * not wait for that. Throws nothing.
   */
  @Override
  void close();
}
