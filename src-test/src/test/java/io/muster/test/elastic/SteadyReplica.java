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
    while (!ending) {
      try (Job job =
          Muster.builder()
              .cluster(args[0], List.of(args).subList(1, args.length))
              .secret(SECRET)
              .start()) {
        System.out.println(
            "joined as "
                + job.members().stream()
                    .filter(Job.Member::isSelf)
                    .findAny()
                    .orElseThrow()
                    .ranks());
        List<Thread> callers =
            Stream.generate(() -> new Thread(() -> keepCalling(job))).limit(CALLERS).toList();
        callers.forEach(Thread::start);
        for (Thread caller : callers) {
          caller.join();
        }
        if (!job.isRunning()) {
          System.out.println("cut off");
        }
      }
    }
    System.out.println("checked " + CHECKED + ", failed " + FAILED);
  }

  private static void keepCalling(Job job) {
    List<Integer> last = List.of();
    for (long nonce = 0; !ending && job.isRunning(); nonce++) {
      try {
        List<Integer> ids = checkedCall(job, nonce);
        CHECKED.incrementAndGet();
        if (!ids.equals(last)) {
          System.out.println("served by " + ids);
        }
        last = ids;
      } catch (JobFailedException | IllegalStateException e) {
        FAILED.incrementAndGet();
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
