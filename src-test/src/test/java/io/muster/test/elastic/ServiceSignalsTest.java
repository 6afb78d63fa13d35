package io.muster.test.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Sockets;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** SIGTERM to a JVM whose job is from {@code Builder.start} and has a checkpoint folder. */
class ServiceSignalsTest {
  @TempDir Path folder;

  /** Runs a loop that is saved on disk until a rank is lost, and then makes a call. */
  static final class Looping {
    public static void main(String[] args) {
      Job job = Muster.builder().start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
      try {
        job.run(
            rank ->
                Resilient.from(world -> false)
                    .until(lost -> lost)
                    .run(
                        rank,
                        Long.MAX_VALUE,
                        (world, step, lost) -> {
                          if (step == 3) {
                            System.out.println("ready");
                          }
                          Thread.sleep(5);
                          return job.counters().deaths() > 0;
                        }));
      } catch (JobFailedException e) {
        System.out.println(e.getMessage());
      }
      System.out.println("served by " + job.call(Rank::id));
      job.close();
    }
  }

  private Launch.Builder service() {
    return Launch.java(
        Looping.class, "-XX:TieredStopAtLevel=1", "-Dmuster.checkpoint-dir=" + folder);
  }

  private static void terminate(Launch service, int status) {
    service.awaitLine("ready");
    service.signal(service.pid(), "TERM");
    service.assertExit(status);
    assertThat(service.stdout()).contains("hook");
  }

  @Test
  void theSignalIsTheServicesOwn() {
    try (Launch service = service().start()) {
      terminate(service, 143);
      assertThat(service.stderr()).isEmpty();
    }
  }

  @Test
  void underASchedulerTheJobSavesAndStops() {
    try (Launch batch =
        service().env("JOB_COMPLETION_INDEX", "0").env("MUSTER_JVMS", "1").start()) {
      terminate(batch, 75);
    }
  }

  @Test
  @Tag("slow")
  void theOtherReplicaGoesOn() throws IOException {
    String coordinator = "127.0.0.1:" + Sockets.freePort();
    try (Launch first = replica(coordinator, 0).start();
        Launch second = replica(coordinator, 1).start()) {
      terminate(second, 143);
      first.assertExit(0);
      assertThat(first.stdout()).contains("served by [0");
    }
  }

  @Test
  @Tag("slow")
  void aServiceOutlivesTheStopOfABatchProcessInItsJob() throws IOException {
    String coordinator = "127.0.0.1:" + Sockets.freePort();
    try (Launch service = replica(coordinator, 0).start();
        Launch batch = replica(coordinator, 1).env("JOB_COMPLETION_INDEX", "1").start()) {
      terminate(batch, 75);
      service.assertExit(0);
      assertThat(service.stdout()).contains("stopped this loop at a checkpoint", "served by [0");
    }
  }

  private Launch.Builder replica(String coordinator, int index) {
    return service()
        .env("MUSTER_COORDINATOR", coordinator)
        .env("MUSTER_JVMS", "2")
        .env("MUSTER_INDEX", String.valueOf(index))
        .env("MUSTER_SECRET", SteadyReplica.SECRET);
  }
}
