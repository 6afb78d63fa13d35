package io.muster.test.elastic;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.bootstrap.Muster;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A replica that makes calls without a break and checks every answer, until its input ends. It
 * joins afresh when it is cut off. Its arguments are its own address and the seeds.
 */
public final class SteadyReplica {
  public static final String SECRET = "a secret for the tests and nothing else";

  /** Travels in every task, every result and a message between ranks. */
  public static final String MARKER = "the marker that no capture may hold";

  private static final int CALLERS = 2;
  private static final AtomicLong FAILED = new AtomicLong();
  private static final AtomicLong CHECKED = new AtomicLong();
  private static volatile boolean ending;
  private static volatile boolean inJob;

  private record Answer(int id, long sum, String marker) {}

  private SteadyReplica() {}

  public static void main(String[] args) throws InterruptedException {
    Thread input =
        new Thread(
            () -> {
              new Scanner(System.in, StandardCharsets.UTF_8).forEachRemaining(word -> {});
              ending = true;
            });
    input.setDaemon(true);
    input.start();
    try (Job job =
            Muster.builder()
                .cluster(args[0], List.of(args).subList(1, args.length))
                .secret(SECRET)
                .rejoin()
                .start();
        Job.Subscription unused = job.onChange(SteadyReplica::onChange)) {
      List<Thread> callers =
          Stream.generate(() -> new Thread(() -> keepCalling(job))).limit(CALLERS).toList();
      callers.forEach(Thread::start);
      for (Thread caller : callers) {
        caller.join();
      }
    }
    System.out.println("checked " + CHECKED + ", failed " + FAILED);
  }

  private static void onChange(List<Job.Member> members) {
    if (members.isEmpty()) {
      System.out.println("cut off");
    } else if (!inJob) {
      Job.Member self = members.stream().filter(Job.Member::isSelf).findAny().orElseThrow();
      System.out.println("joined as " + self.ranks());
    }
    inJob = !members.isEmpty();
  }

  private static void keepCalling(Job job) {
    List<Integer> last = List.of();
    for (long nonce = 0; !ending; nonce++) {
      try {
        List<Integer> ids = inJob && job.isRunning() ? checkedCall(job, nonce) : List.of();
        CHECKED.addAndGet(ids.isEmpty() ? 0 : 1);
        if (!ids.equals(last) && !ids.isEmpty()) {
          System.out.println("served by " + ids);
        }
        last = ids;
      } catch (JobFailedException | IllegalStateException e) {
        FAILED.incrementAndGet();
        last = List.of();
        System.out.println("call failed: " + e.getMessage());
      } catch (AssertionError e) {
        e.printStackTrace();
        Runtime.getRuntime().halt(1);
      }
      LockSupport.parkNanos(5_000_000);
    }
  }

  /** Returns the ids of the ranks that answered. */
  static List<Integer> checkedCall(Job job, long nonce) {
    String marker = MARKER + nonce;
    List<Answer> answers =
        job.call(
            rank ->
                new Answer(
                    rank.id(),
                    rank.world().allReduce(nonce + rank.id(), Op.SUM),
                    rank.world().broadcastObject(marker, 0)));
    List<Integer> ids = answers.stream().map(Answer::id).distinct().sorted().toList();
    long sum = ids.stream().mapToLong(id -> nonce + id).sum();
    if (ids.isEmpty()
        || !answers.equals(ids.stream().map(id -> new Answer(id, sum, marker)).toList())) {
      throw new AssertionError("call " + nonce + " gave " + answers);
    }
    return ids;
  }
}
