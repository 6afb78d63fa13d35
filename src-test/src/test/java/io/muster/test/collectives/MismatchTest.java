package io.muster.test.collectives;

import static io.muster.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.muster.Communicator;
import io.muster.JobFailedException;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.TaskFailedException;
import io.muster.WaitInterruptedException;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Collectives that are called wrongly, on four ranks in two nodes. */
class MismatchTest {
  private static final int LARGE = 100_000;

  private static LocalJob job;

  /** Rank 1 makes the odd call, and the others the usual one. */
  private record Disagreement(
      String usualText, Consumer<Communicator> usual, String oddText, Consumer<Communicator> odd) {
    void call(Communicator world) {
      (world.rank() == 1 ? odd : usual).accept(world);
    }

    @Override
    public String toString() {
      return usualText + " against " + oddText;
    }
  }

  @BeforeAll
  static void start() {
    job = LocalJob.start(Link.SHARED_MEMORY, 1, 3);
  }

  @AfterAll
  static void stop() {
    job.close();
  }

  static List<Disagreement> disagreements() {
    return List.of(
        new Disagreement("barrier()", c -> c.barrier(), "allReduce(", c -> c.allReduce(1, Op.SUM)),
        new Disagreement("duplicate", c -> c.duplicate(), "newWindow", c -> c.newWindow()),
        new Disagreement(
            "scan(", c -> c.scan(ints(1), Op.SUM),
            "exclusiveScan(", c -> c.exclusiveScan(ints(1), Op.SUM)),
        new Disagreement(
            "broadcastObject(", c -> c.broadcastObject("a", 0),
            "broadcast(", c -> c.broadcast(ints(1), 0)),
        new Disagreement("SUM", c -> c.allReduce(1, Op.SUM), "MAX", c -> c.allReduce(1, Op.MAX)),
        new Disagreement(
            "long[1]", c -> c.allReduce(1, Op.SUM), "double[1]", c -> c.allReduce(1.0, Op.SUM)),
        new Disagreement(
            "int[3]", c -> c.broadcast(ints(3), 0), "int[4]", c -> c.broadcast(ints(4), 0)),
        new Disagreement(
            "int[3]", c -> c.broadcast(ints(3), 0), "int[0]", c -> c.broadcast(ints(0), 0)),
        new Disagreement(
            "int[100000]", c -> c.allReduce(ints(LARGE), Op.SUM),
            "int[2]", c -> c.allReduceAsync(ints(2), Op.SUM).await()),
        new Disagreement(
            "root 0", c -> c.broadcast(ints(1), 0), "root 1", c -> c.broadcast(ints(1), 1)),
        new Disagreement(
            "root 0", c -> c.broadcast(ints(LARGE), 0), "root 1", c -> c.broadcast(ints(LARGE), 1)),
        new Disagreement(
            "root 1", c -> c.broadcast(ints(1), 1), "root 0", c -> c.broadcast(ints(1), 0)),
        new Disagreement(
            "root 0",
            c -> c.reduce(ints(1), Op.SUM, 0),
            "root 1",
            c -> c.reduce(ints(1), Op.SUM, 1)),
        new Disagreement(
            "root 1",
            c -> c.reduce(ints(1), Op.SUM, 1),
            "root 0",
            c -> c.reduce(ints(1), Op.SUM, 0)),
        new Disagreement(
            "allGather with counts", c -> c.allGather(ints(1), ints(4), new int[] {1, 1, 1, 1}),
            "allGather with counts", c -> c.allGather(ints(1), ints(4), new int[] {2, 1, 0, 1})),
        new Disagreement(
            "counts 1 elements", c -> c.gather(ints(1), ints(4), 0, new int[] {1, 1, 1, 1}),
            "has 2", c -> c.gather(ints(2), null, 0, null)),
        new Disagreement(
            "sends 1 elements", c -> allToAll(c, new int[] {1, 1, 1, 1}),
            "expects 2", c -> allToAll(c, new int[] {2, 1, 1, 1})));
  }

  private static void allToAll(Communicator comm, int[] receiveCounts) {
    comm.allToAll(
        ints(4), new int[] {1, 1, 1, 1}, ints(Arrays.stream(receiveCounts).sum()), receiveCounts);
  }

  @ParameterizedTest
  @MethodSource("disagreements")
  void ranksThatDisagreeHearOfBothCallsAndTheCommunicatorIsRevoked(Disagreement disagreement) {
    List<Throwable> thrown = new CopyOnWriteArrayList<>();
    job.run(
        rank -> {
          Communicator world = rank.world();
          thrown.add(
              catchThrowable(
                  () -> {
                    disagreement.call(world);
                    world.probe(ANY_SOURCE, 0);
                  }));
          assertThat(world.isRevoked()).isTrue();
        });
    assertThat(thrown).hasAtLeastOneElementOfType(MismatchException.class);
    for (Throwable each : thrown) {
      assertThat(each instanceof RevokedException ? each.getCause() : each)
          .isInstanceOf(MismatchException.class)
          .hasMessageContainingAll(disagreement.usualText(), disagreement.oddText(), "rank 1")
          .hasMessageFindingMatch("rank [023]");
    }
  }

  @Test
  void twoRootsWhoseCallsBothReturnFailTheRunAtItsEnd() {
    assertThatThrownBy(
            () ->
                job.run(
                    rank -> {
                      Communicator pair = rank.world().split(rank.id() / 2, 0);
                      pair.broadcast(ints(1), pair.rank());
                    }))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll("root 0", "root 1");
  }

  @Test
  void aBroadcastThatOnlyItsRootCallsFailsTheRunAtItsEnd() {
    assertThatThrownBy(
            () ->
                job.run(
                    rank -> {
                      if (rank.id() == 0) {
                        rank.world().broadcast(ints(1), 0);
                      }
                    }))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll("broadcast", "returned without calling it");
  }

  @Test
  void wrongArgumentsAreRefusedAtTheCallerAndLeaveTheCommunicatorUsable() {
    job.run(
        rank -> {
          if (rank.id() == 0) {
            makeWrongCalls(rank.world());
          }
          assertThat(rank.world().allReduce(1, Op.SUM)).isEqualTo(4);
        });
  }

  private static void makeWrongCalls(Communicator c) {
    int[] ones = {1, 1, 1, 1};
    refused("each of 4 ranks", () -> c.allGather(ints(1), ints(3), new int[] {1, 1, 1}));
    refused("is -1", () -> c.allGather(ints(1), ints(2), new int[] {1, -1, 1, 1}));
    refused("add up to 4", () -> c.gather(ints(1), ints(5), 0, ones));
    int max = Integer.MAX_VALUE;
    refused("add up to", () -> c.scatter(ints(1), ints(1), 0, new int[] {1, max, max, 2}));
    refused("own part", () -> c.scatter(ints(4), ints(2), 0, ones));
    refused("own part", () -> c.allToAll(ints(4), ones, ints(4), new int[] {2, 0, 1, 1}));
    refused("counts is null", () -> c.gather(ints(1), ints(4), 0, null));
    refused("4 elements, not 5", () -> c.allGather(ints(1), ints(5)));
    refused("4 elements, not 3", () -> c.reduceScatter(ints(3), ints(1), Op.SUM));
    refused("2 elements, not 3", () -> c.allReduce(ints(2), ints(3), Op.SUM));
    refused("equal blocks", () -> c.allToAll(ints(6), ints(6)));
    refused("int and of long", () -> c.allGather(ints(1), Slice.of(new long[4])));
    refused("got null", () -> c.gather(ints(1), null, 0));
    refused("the root is 4", () -> c.broadcast(ints(1), 4));
    refused("the root is -1", () -> c.gatherObject("a", -1));
    refused("each of 4 ranks", () -> c.scatterObject(List.of("a"), 0));
    refused("cannot travel", () -> c.allGatherObject(Thread.currentThread()));

    refused("overlap", () -> c.allGather(ints(1), ints(8).strided(2, 2, 1)));
    refused("overlap", () -> c.scan(ints(8).indexed(new int[] {4, 2}, new int[] {1, 3}), Op.SUM));
    Slice readOnly = Slice.of(ByteBuffer.allocateDirect(4).asReadOnlyBuffer());
    refused("read-only", () -> c.broadcast(readOnly, 1));
    refused("read-only", () -> c.allReduceAsync(readOnly, Op.SUM).await());

    refused("XOR does not apply", () -> c.allReduce(1.0, Op.XOR));
    refused("SUM does not apply", () -> c.reduce(Slice.of(new boolean[1]), Op.SUM, 0));
    refused("ofDouble does not apply", () -> c.allReduce(1, Op.ofDouble(Math::max)));
    refused("ofLong does not apply", () -> c.scan(Slice.of(new float[1]), Op.ofLong(Math::max)));
    refused("needs an op", () -> c.allReduce(ints(1), null));
  }

  @Test
  void anOpThatThrowsFailsItsCallAndRevokesTheCommunicator() {
    List<Consumer<Communicator>> calls =
        List.of(
            c -> c.allReduce(Long.MAX_VALUE, Op.ofLong(Math::addExact)),
            c -> c.allReduceObject(Long.MAX_VALUE, Math::addExact));
    for (Consumer<Communicator> call : calls) {
      List<Throwable> thrown = new CopyOnWriteArrayList<>();
      job.run(rank -> thrown.add(catchThrowable(() -> call.accept(rank.world()))));
      assertThat(thrown)
          .hasAtLeastOneElementOfType(TaskFailedException.class)
          .hasOnlyElementsOfTypes(TaskFailedException.class, RevokedException.class)
          .allSatisfy(e -> assertThat(e).hasMessageContaining("threw on rank"))
          .filteredOn(TaskFailedException.class::isInstance)
          .allSatisfy(e -> assertThat(e).hasCauseInstanceOf(ArithmeticException.class));
    }
  }

  @Test
  void anInterruptedCollectiveRevokesItsCommunicator() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          if (rank.id() == 0) {
            assertThat(world.barrierAsync().cancel()).isFalse();
            Thread.currentThread().interrupt();
            assertThatThrownBy(world::barrier).isInstanceOf(WaitInterruptedException.class);
            assertThat(Thread.interrupted()).isTrue();
          }
          assertThatThrownBy(() -> world.probe(ANY_SOURCE, 0)).isInstanceOf(RevokedException.class);
        });
  }

  private static Slice ints(int length) {
    return Slice.of(new int[length]);
  }

  private static void refused(String why, ThrowingCallable call) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(why);
  }
}
