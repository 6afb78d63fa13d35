package io.muster.test.messages;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Slice;
import io.muster.Status;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionResetTest {
  private static final int BYTES_BEFORE_RESET = 700_001;

  @ParameterizedTest
  @CsvSource({"TCP, off, 12", "TCP, on, 12", "PEKKO, on, 4"})
  void connectionsResetInMidTransferLoseAndRepeatNothing(Link link, String encrypt, int resets) {
    transferThroughResets(link, encrypt, resets);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"TCP, off, 500", "TCP, on, 500", "PEKKO, on, 40"})
  void manyResetsLoseAndRepeatNothing(Link link, String encrypt, int resets) {
    transferThroughResets(link, encrypt, resets);
  }

  /** Both ranks send small and large messages at once, until the proxy has done its worst. */
  private static void transferThroughResets(Link link, String encrypt, int resets) {
    try (ResettingProxy proxy = new ResettingProxy(BYTES_BEFORE_RESET, resets);
        LocalJob job =
            LocalJob.start(link, Map.of("muster.encrypt", encrypt), proxy::before, 1, 1)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            int round = 0;
            do {
              exchange(world, round++);
            } while (world.allReduce(proxy.resets(), Op.MIN) < resets && round < 10 * resets);
            assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
          });
      assertThat(proxy.resets()).isEqualTo(resets);
    }
  }

  private static void exchange(Communicator world, int round) {
    int peer = 1 - world.rank();
    List<Event<Void>> sends = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      sends.add(world.sendAsync(Slice.of(payload(world.rank(), round, i)), peer, i));
    }
    for (int i = 0; i < 200; i++) {
      long[] expected = payload(peer, round, i);
      long[] got = new long[expected.length];
      assertThat(world.receive(Slice.of(got), peer, ANY_TAG))
          .isEqualTo(new Status(peer, i, got.length));
      assertThat(got).isEqualTo(expected);
    }
    Event.all(sends).await();
  }

  private static long[] payload(int rank, int round, int index) {
    return Element.LONG.random(
        1000L * round + 2L * index + rank, index % 100 == 50 ? 40_000 : index);
  }
}
