package io.muster.test.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Slice;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.launch.Launch;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each runs in a JVM whose heap would not hold what a careless runtime keeps. */
@Timeout(600)
class BoundedMemoryTest {
  private static final String LITTLE_DIRECT_MEMORY = "-XX:MaxDirectMemorySize=64m";

  @Test
  void aMillionSendsAtASleepingReceiverArriveInOrderWithin128MiB() {
    flood(Link.SHARED_MEMORY);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "TCP", "PEKKO"})
  void aMillionSendsArriveOnTheOtherLinksToo(Link link) {
    flood(link);
  }

  private static void flood(Link link) {
    assertThat(outputOf(Launch.java(Flood.class, "-Xmx128m", LITTLE_DIRECT_MEMORY), link))
        .isEqualTo("1000000 in order\n");
  }

  /** The heap holds the sender's array and the receiver's, and 300 MiB more. */
  @Tag("soak")
  @ParameterizedTest
  @EnumSource
  void aMessageOver2GiBArrivesWithNoSecondCopy(Link link) {
    assertThat(
            outputOf(
                Launch.java(Giant.class, "-Xms4500m", "-Xmx4500m", "-Xmn64m", LITTLE_DIRECT_MEMORY),
                link))
        .isEqualTo("2200000000 bytes intact\n");
  }

  private static String outputOf(Launch.Builder jvm, Link link) {
    try (Launch launch = jvm.args(link.name()).start()) {
      assertThat(launch.awaitExit(Duration.ofMinutes(9))).as("%s", launch).isZero();
      return launch.stdout();
    }
  }

  /** Sends 256 MB in a million messages. The receiver sleeps until the sender can send no more. */
  public static final class Flood {
    private static final int MESSAGES = 1_000_000;
    private static final int INTS = 64;
    private static final int WITHIN_BUDGET = (4 << 20) / (4 * INTS + 256);

    private Flood() {}

    public static void main(String[] args) {
      try (LocalJob job = LocalJob.start(Link.valueOf(args[0]), 1, 1)) {
        int receiversNode = args[0].equals("IN_JVM") ? 0 : 1;
        job.run(
            rank -> {
              int[] data = new int[INTS];
              Slice slice = Slice.of(data);
              if (rank.id() == 0) {
                for (; data[0] < MESSAGES; data[0]++) {
                  rank.world().send(slice, 1, 0);
                }
                return;
              }
              Threads.until(
                  () -> job.job(receiversNode).counters().unreceivedMessages() > WITHIN_BUDGET);
              int inOrder = 0;
              for (int i = 0; i < MESSAGES; i++) {
                rank.world().receive(slice, 0, 0);
                inOrder += data[0] == i ? 1 : 0;
              }
              System.out.println(inOrder + " in order");
            });
      }
    }
  }

  /** Sends one message of 2.2 GB, ahead of its receive. */
  public static final class Giant {
    private Giant() {}

    public static void main(String[] args) {
      long[][] arrays = new long[2][275_000_000];
      Arrays.setAll(arrays[0], i -> i * 0x9E3779B97F4A7C15L);
      try (LocalJob job = LocalJob.start(Link.valueOf(args[0]), 1, 1)) {
        job.run(
            rank -> {
              if (rank.id() == 0) {
                rank.world().send(Slice.of(arrays[0]), 1, 0);
                return;
              }
              rank.world().probe(0, 0);
              long bytes = 8 * rank.world().receive(Slice.of(arrays[1]), 0, 0).length();
              System.out.println(
                  bytes
                      + (Arrays.equals(arrays[0], arrays[1]) ? " bytes intact" : " bytes damaged"));
            });
      }
    }
  }
}
