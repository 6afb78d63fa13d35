package io.muster.test.grids;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.Communicator.ANY_TAG;
import static io.muster.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class GridTest {
  private static LocalJob job;

  @BeforeAll
  static void startJob() {
    job = LocalJob.start(Link.IN_JVM, 6);
  }

  @AfterAll
  static void closeJob() {
    job.close();
  }

  private static void onEveryRank(Consumer<Communicator> body) {
    job.run(rank -> body.accept(rank.world()));
  }

  private static Grid ring(Communicator world) {
    return world.grid(new int[1], new boolean[] {true});
  }

  private static Exchange ends(Grid ring) {
    return ring.halo(Slice.of(new int[3]), new int[] {3}, 1);
  }

  @Test
  void subGridsAreRowsAndColumnsThatKeepTheirPeriods() {
    onEveryRank(
        world -> {
          int me = world.rank();
          try (Grid grid = world.grid(new int[2], new boolean[] {true, false});
              Grid column = grid.sub(true, false);
              Grid row = grid.sub(false, true);
              Grid alone = grid.sub(false, false)) {
            assertThat(grid.dimensions()).containsExactly(3, 2);
            assertThat(grid.communicator().rank()).isEqualTo(me);
            assertThat(grid.coordinates()).containsExactly(me / 2, me % 2);
            assertThat(grid.rank(grid.coordinates(5 - me))).isEqualTo(5 - me);
            assertThat(column.communicator().allGatherObject(me))
                .containsExactly(me % 2, me % 2 + 2, me % 2 + 4);
            assertThat(column.neighbor(0, 1)).isEqualTo((me / 2 + 1) % 3);
            assertThat(row.communicator().allGatherObject(me)).containsExactly(me & ~1, me | 1);
            assertThat(row.neighbor(0, 1)).isEqualTo(me % 2 == 0 ? 1 : NO_RANK);
            assertThat(alone.communicator().size()).isEqualTo(1);
            assertThatThrownBy(() -> world.sendObject(grid, 0, 0))
                .hasMessageContaining("a Grid or an Exchange cannot travel");
          }
        });
  }

  @Test
  void facesThatDisagreeAreTheSameMismatchOnEveryRankAndTheGridGoesOn() {
    onEveryRank(
        world -> {
          Grid grid = world.grid(new int[2], new boolean[2]);
          boolean odd = world.rank() == 5;
          // As many cells in a face, but not the same ones.
          assertThatThrownBy(
                  () ->
                      grid.halo(
                          Slice.of(new int[20]), odd ? new int[] {5, 4} : new int[] {4, 5}, 1))
              .isInstanceOf(MismatchException.class)
              .hasMessageEndingWith(
                  "dimension 0 disagree: rank 3 has int[4, 5] with a width of 1, but rank 5 has int[5, 4] with a width of 1");
          int[] sizes = {4, 4};
          assertThatThrownBy(() -> grid.halo(Slice.of(new int[16]), sizes, odd ? 2 : 1))
              .isInstanceOf(MismatchException.class);
          assertThatThrownBy(
                  () -> grid.halo(odd ? Slice.of(new float[16]) : Slice.of(new int[16]), sizes, 1))
              .isInstanceOf(MismatchException.class);
          assertThatThrownBy(() -> grid.halo(Slice.of(new int[36]), sizes, 1))
              .hasMessage("an array of [4, 4] has 16 elements, but the slice has 36");
          assertThatThrownBy(() -> grid.halo(Slice.of(new int[16]), sizes, 3))
              .hasMessage("a block of [4, 4] cannot include 3 ghost cells on each side");
          assertThatThrownBy(() -> grid.halo(Slice.of(new int[16]), new int[] {16}, 1))
              .hasMessage("a grid of [3, 2] needs 2 sizes, not 1");
          grid.halo(Slice.of(new int[16]), sizes, 1).run();
        });
  }

  @Test
  void ranksThatAskForDifferentGridsOrRunDifferentHalosAreFoundOut() {
    assertMismatch(
        "grid(shape #", world -> world.grid(new int[1], new boolean[] {world.rank() == 0}));
    assertMismatch(
        "halo(exchange 2 of its grid)",
        world -> {
          Grid ring = ring(world);
          List.of(ends(ring), ends(ring)).get(world.rank() % 2).run();
        });
  }

  private static void assertMismatch(String text, Consumer<Communicator> call) {
    onEveryRank(
        world -> {
          Throwable thrown = catchThrowable(() -> call.accept(world.duplicate()));
          assertThat(thrown).isInstanceOfAny(MismatchException.class, RevokedException.class);
          boolean told = thrown instanceof MismatchException && thrown.getMessage().contains(text);
          assertThat(world.allReduce(told ? 1 : 0, Op.SUM)).isPositive();
        });
  }

  @Test
  void aHaloPassesAWildcardReceiveByAndDoesNotRunTwiceAtOnce() {
    onEveryRank(
        world -> {
          Grid ring = ring(world);
          Event<?> wildcard =
              ring.communicator().receiveAsync(Slice.of(new int[1]), ANY_SOURCE, ANY_TAG);
          Exchange halo = ends(ring);
          Event<Void> early = world.rank() == 0 ? halo.start() : null;
          if (early != null) {
            assertThatThrownBy(halo::run)
                .hasMessage("the last run of this exchange is still under way");
          }
          world.barrier();
          (early != null ? early : halo.start()).await();
          assertThat(wildcard.cancel()).isTrue();

          Exchange other = ends(ring);
          halo.close();
          halo.close();
          assertThatThrownBy(halo::run).hasMessage("this exchange is closed");
          ring.close();
          assertThatThrownBy(other::start).isInstanceOf(IllegalStateException.class);
        });
  }

  @Test
  void aRevocationOrAnInterruptEndsAHaloOnEveryRank() {
    onEveryRank(
        world -> {
          Grid ring = ring(world);
          Exchange halo = ends(ring);
          world.barrier();
          if (world.rank() == 0) {
            ring.communicator().revoke();
          }
          assertThatThrownBy(() -> runRoundTheRing(halo)).isInstanceOf(RevokedException.class);

          Exchange second = ends(ring(world));
          world.barrier();
          if (world.rank() == 0) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(second::run).isInstanceOf(WaitInterruptedException.class);
            assertThat(Thread.interrupted()).isTrue();
          }
          world.barrier();
          assertThatThrownBy(() -> runRoundTheRing(second)).isInstanceOf(RevokedException.class);
        });
  }

  /** By then, a rank has depended on every other of the ring. */
  private static void runRoundTheRing(Exchange halo) {
    for (int run = 0; run < 4; run++) {
      halo.run();
    }
  }
}
