package io.muster.test.grids;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static io.muster.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Exchange;
import io.muster.MismatchException;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ExchangeTest {
  private static LocalJob job;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.SHARED_MEMORY, 1, 2);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  private static void onEveryRank(Consumer<Communicator> body) {
    job.run(rank -> body.accept(rank.world()));
  }

  @Test
  void eachRunSendsWhatTheSlicesHeldWhenItBeganEvenIntoThemselves() {
    onEveryRank(
        world -> {
          int me = world.rank();
          for (int length : new int[] {0, 2, 500, 40_000}) {
            long[] right = new long[length];
            long[] left = new long[length];
            Arrays.setAll(right, i -> 10L * i + me);
            Arrays.setAll(left, i -> -10L * i - me);
            try (Exchange rotate =
                world
                    .newExchange()
                    .receive(Slice.of(right), (me + 2) % 3, 0)
                    .receive(Slice.of(left), (me + 1) % 3, ANY_TAG)
                    .receive(Slice.of(left), NO_RANK, 0)
                    .send(Slice.of(right), (me + 1) % 3, 0)
                    .send(Slice.of(left), (me + 2) % 3, 0)
                    .send(Slice.of(left), NO_RANK, 0)
                    .build()) {
              rotate.run();
              rotate.start().await();
              rotate.run();
              rotate.run();
            }
            assertThat(right)
                .isEqualTo(LongStream.range(0, length).map(i -> 10 * i + (me + 2) % 3).toArray());
            assertThat(left)
                .isEqualTo(LongStream.range(0, length).map(i -> -10 * i - (me + 1) % 3).toArray());
          }
          world.newExchange().build().run();
        });
  }

  @Test
  void itsMessagesAreOrdinaryOnesInTheOrderAdded() {
    onEveryRank(
        world -> {
          int[] pair = {1, 2};
          if (world.rank() == 0) {
            world
                .newExchange()
                .send(Slice.of(pair, 1, 1), 1, 7)
                .send(Slice.of(pair), 1, 7)
                .build()
                .run();
          } else if (world.rank() == 1) {
            assertThat(world.receiveArray(int[].class, 0, 7).value()).containsExactly(2);
            assertThat(world.receiveArray(int[].class, 0, 7).value()).containsExactly(1, 2);
          }
        });
  }

  @Test
  void bothNeighboursHearOfFacesThatDisagreeAndNoMessageIsLeftOver() {
    onEveryRank(
        world -> {
          int peer = world.rank() == 2 ? NO_RANK : 1 - world.rank();
          for (int length : new int[] {3, 5000, 50_000}) {
            double[] into = new double[length + world.rank()];
            double[] ones = new double[into.length];
            Arrays.fill(ones, 1);
            Exchange exchange =
                world
                    .newExchange()
                    .send(Slice.of(ones), peer, 0)
                    .receive(Slice.of(into), peer, 0)
                    .build();
            for (int run = 0; run < 2 && peer != NO_RANK; run++) {
              assertThatThrownBy(exchange::run)
                  .isInstanceOf(MismatchException.class)
                  .hasMessageContaining("rank %d sent double[%d]", peer, length + peer);
            }
            assertThat(Arrays.stream(into).sum()).isZero();
          }
          world.barrier();
          assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
        });
  }

  @Test
  void wrongPlansAreRefusedButInterleavedReceivesAreNot() {
    onEveryRank(
        world -> {
          int[] cells = new int[6];
          Exchange.Builder builder =
              world
                  .newExchange()
                  .receive(Slice.of(cells).strided(3, 1, 2), 0, 0)
                  .receive(Slice.of(cells, 1, 5).strided(3, 1, 2), 0, 0);
          builder.build().close();
          assertThatThrownBy(builder.receive(Slice.of(cells, 5, 1), 1, 0)::build)
              .hasMessageContaining("write to the same element");
          assertThatThrownBy(() -> builder.send(Slice.of(cells), 3, 0))
              .isInstanceOf(IllegalArgumentException.class);
          assertThatThrownBy(() -> builder.send(Slice.of(cells), 0, ANY_TAG))
              .isInstanceOf(IllegalArgumentException.class);
        });
  }

  @Test
  void anInterruptCancelsWhatHasNotMatchedAndARevocationFailsTheRest() {
    onEveryRank(
        world -> {
          Communicator own = world.duplicate();
          int next = (world.rank() + 1) % 3;
          Exchange unanswered =
              own.newExchange()
                  .send(Slice.of(new byte[1 << 20]), next, 1)
                  .receive(Slice.of(new int[1]), next, 2)
                  .build();
          Thread.currentThread().interrupt();
          assertThatThrownBy(unanswered::run).isInstanceOf(WaitInterruptedException.class);
          assertThat(Thread.interrupted()).isTrue();
          world.barrier();
          assertThat(own.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
          world.barrier();
          Event<Void> pending = unanswered.start();
          world.barrier();
          own.revoke();
          assertThatThrownBy(pending::await).isInstanceOf(RevokedException.class);
          assertThatThrownBy(unanswered::run).isInstanceOf(RevokedException.class);
        });
  }
}
