package io.muster.test.failures;

import static io.muster.test.failures.Deaths.assertNeeds;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.runtime.event.Driver;
import io.muster.runtime.facade.RankFacade;
import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class KilledWriterTest {
  @Test
  void aWriterKilledInTheMiddleOfAMessageNeitherBlocksNorCorruptsTheReader() {
    Launch job = Launch.run(Writers.class, "-n", "3").finish(0);

    assertThat(job.stdout().lines())
        .containsExactly("a message broke off, and its receive failed", "a stream ended whole");
  }

  /** Ranks 1 and 2 write numbered messages without end. Rank 0 reads, and kills each in turn. */
  public static final class Writers {
    private static final int LARGE = 2 << 20;
    private static final int SMALL = 7000;

    private Writers() {}

    public static void main(String[] args) {
      Muster.run(
          rank -> {
            Communicator world = rank.world();
            List<Long> pids = world.allGatherObject(ProcessHandle.current().pid());
            if (world.rank() == 0) {
              checkThatMemoryIsShared();
              killInALargeMessage(rank, ProcessHandle.of(pids.get(1)).orElseThrow());
              killInAStream(world, ProcessHandle.of(pids.get(2)).orElseThrow());
              assertThat(world.acknowledgeFailures()).containsExactly(1, 2);
              return;
            }
            long[] data = new long[world.rank() == 1 ? LARGE : SMALL];
            for (long number = 1; ; number++) {
              Arrays.fill(data, number);
              world.send(Slice.of(data), 0, 0);
            }
          });
    }

    private static void checkThatMemoryIsShared() throws IOException {
      Path maps = Path.of("/proc/self/maps");
      if (Files.exists(maps)) {
        assertThat(Files.readString(maps)).contains(System.getProperty("muster.shared-memory-dir"));
      }
    }

    /** While the reader holds the runtime's lock, the writer cannot get more than a ring ahead. */
    private static void killInALargeMessage(Rank rank, ProcessHandle writer) {
      Driver driver = ((RankFacade) rank).rankRun().driver();
      long[] data = new long[LARGE];
      for (long number = 1; ; number++) {
        Event<?> receive = rank.world().receiveAsync(Slice.of(data), 1, 0);
        boolean killed = false;
        while (!killed && !receive.isDone()) {
          driver.lock();
          try {
            killed = data[0] == number && data[LARGE / 2] != number;
            if (killed) {
              writer.destroyForcibly();
              assertThat(Commands.eventually(() -> !writer.isAlive())).isTrue();
            }
          } finally {
            driver.unlock();
          }
        }
        if (killed) {
          assertNeeds(1, receive::await);
          assertThat(data[LARGE - 1]).isEqualTo(number - 1);
          System.out.println("a message broke off, and its receive failed");
          return;
        }
        receive.await();
        checkWhole(data, number);
      }
    }

    private static void killInAStream(Communicator world, ProcessHandle writer) {
      long[] data = new long[SMALL];
      for (long number = 1; ; number++) {
        if (number == 500) {
          writer.destroyForcibly();
        }
        try {
          assertThat(world.receive(Slice.of(data), 2, 0).length()).isEqualTo(SMALL);
        } catch (RankFailedException e) {
          assertThat(number).isGreaterThanOrEqualTo(500);
          System.out.println("a stream ended whole");
          return;
        }
        checkWhole(data, number);
      }
    }

    private static void checkWhole(long[] data, long number) {
      assertThat(Arrays.stream(data).allMatch(value -> value == number)).isTrue();
    }
  }
}
