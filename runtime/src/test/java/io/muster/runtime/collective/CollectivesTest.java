package io.muster.runtime.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.MismatchException;
import io.muster.RankFailedException;
import io.muster.runtime.TestGroup;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.data.Span;
import io.muster.runtime.transport.LocalCopy;
import io.muster.runtime.transport.Sink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollectivesTest {
  private TestGroup group;
  private final List<Collectives> members = new ArrayList<>();

  private void form(int size) {
    group = new TestGroup(size);
    for (int rank = 0; rank < size; rank++) {
      Collectives own = new Collectives(group.member(rank), new ScratchPool());
      group
          .member(rank)
          .mailbox()
          .deliverTo(
              (jvm, header, whole) -> {
                own.messaging().onHandshake(header);
                return Sink.DISCARD;
              },
              null,
              own.messaging().inbox());
      group.member(rank).onControl =
          (source, message) -> own.onInquiry(source, (Collectives.Inquiry) message);
      members.add(own);
    }
  }

  private Schedule call(int rank, long signature, Consumer<Schedule> algorithm) {
    Schedule schedule = members.get(rank).newSchedule();
    algorithm.accept(schedule);
    members.get(rank).start(schedule, signature);
    group.settle();
    return schedule;
  }

  private Schedule barrier(int rank) {
    return call(rank, Signature.of(CollectiveKind.BARRIER), Distribution::barrier);
  }

  private Schedule broadcast(int rank, int root) {
    return call(
        rank,
        Signature.of(CollectiveKind.BROADCAST, root, null, ElementType.LONG, 1),
        schedule -> Distribution.broadcast(schedule, Span.of(new long[1]), root));
  }

  @Test
  void aBarrierEndsNowhereUntilTheLastMemberHasEnteredIt() {
    form(5);
    List<Schedule> early = Stream.of(3, 0, 4, 1).map(this::barrier).toList();
    assertThat(early).noneMatch(Schedule::isSettled);

    assertThat(barrier(2).isSettled()).isTrue();
    assertThat(early).allMatch(schedule -> schedule.isSettled() && !schedule.hasFailed());
    assertThat(members).allMatch(member -> member.pending() == 0);
  }

  /** The op writes its operands' digits side by side, so any other order shows. */
  @ParameterizedTest
  @CsvSource({"1,1", "3,1", "6,1", "7,1", "3,20000", "6,20000"})
  void aReductionTakesOperandsInRankOrderWhateverTheOrderOfArrival(int size, int length) {
    form(size);
    Reduction append = Reduction.ofLong((left, right) -> Long.parseLong(left + "" + right));
    long[][] results = new long[size][length];
    for (int rank = size - 1; rank >= 0; rank--) {
      long[] own = new long[length];
      Arrays.fill(own, rank + 1);
      Span into = Span.of(results[rank]);
      call(
          rank,
          Signature.of(CollectiveKind.ALL_REDUCE),
          schedule -> Reductions.allReduce(schedule, Span.of(own), into, append));
    }

    assertThat(Stream.of(results).flatMapToLong(LongStream::of).distinct())
        .containsExactly(Long.parseLong("1234567".substring(0, size)));
  }

  @Test
  void aShapeThatRepeatsIsPlannedOnceAndItsPlanServesOtherMemory() {
    form(3);
    Reduction sum = Reduction.of(Operator.SUM).fitting(ElementType.LONG);
    long signature =
        Signature.of(CollectiveKind.ALL_REDUCE, Signature.NO_ROOT, null, ElementType.LONG, 1);
    List<Integer> plannedIn = new ArrayList<>();
    for (int round = 0; round < 8; round++) {
      int thisRound = round;
      long[][] results = new long[3][];
      for (int rank = 0; rank < 3; rank++) {
        long[] own = {10L * round + rank};
        // The later rounds are in place, which is another shape.
        results[rank] = round < 4 ? new long[1] : own;
        Span in = Span.of(own);
        Span out = round < 4 ? Span.of(results[rank]) : in;
        call(
            rank,
            signature,
            schedule -> {
              if (!schedule.recall(signature, in, out, sum)) {
                plannedIn.add(thisRound);
                Reductions.allReduce(schedule, in, out, sum);
              }
            });
      }
      assertThat(Stream.of(results).map(result -> result[0])).containsOnly(30L * round + 3);
    }
    assertThat(plannedIn).contains(0, 4).doesNotContain(2, 3, 6, 7);
  }

  @Test
  void aSparseExchangeTakesMessagesThatGrowWithTheLogarithmOfTheSize() {
    int size = 200;
    form(size);
    List<Sparse> exchanges =
        IntStream.range(0, size)
            .mapToObj(r -> new Sparse(r, Map.of((r + 77) % size, Span.of(new int[r]))))
            .toList();
    long before = group.transport().sent().messages();
    for (int rank = 0; rank < size; rank++) {
      call(rank, Signature.of(CollectiveKind.SPARSE_ALL_TO_ALL), exchanges.get(rank)::announce);
    }

    for (int sender = 0; sender < size; sender++) {
      assertThat(exchanges.get((sender + 77) % size).incomingLengths())
          .isEqualTo(Map.of(sender, sender));
    }
    // Eight rounds of counts, and a notice for each of the four bits of 77.
    assertThat(group.transport().sent().messages() - before).isEqualTo(size * 12L);
  }

  @Test
  void noCopyWritesToTheMemoryOfACollectiveThatHasFailed() {
    form(3);
    long signature = Signature.of(CollectiveKind.BARRIER);
    long[] ones = LongStream.generate(() -> 1).limit(20_000).toArray();
    long[] into = new long[ones.length];
    call(1, signature, schedule -> schedule.send(0, Span.of(ones), 0, ones.length));
    Schedule gather = members.get(0).newSchedule();
    gather.receive(1, Span.of(into), 0, into.length);
    gather.receive(2, Span.of(new long[1]), 0, 1);
    members.get(0).start(gather, signature);
    for (boolean moved = true; moved; ) {
      moved = group.transport().poll();
    }
    LocalCopy underWay = group.transport().copies().take();
    gather.observe(settled -> underWay.copyPiece());

    members.get(0).onDeath(2);

    assertThat(gather.failure()).isInstanceOf(RankFailedException.class);
    assertThat(into).containsOnly(0);
  }

  @Test
  void aMessageOfAnotherCallRevokesAndNamesBothCalls() {
    form(2);
    barrier(1);
    broadcast(0, 1);

    assertThat(group.member(0).revocations)
        .first(InstanceOfAssertFactories.THROWABLE)
        .isInstanceOf(MismatchException.class)
        .hasMessageContainingAll("barrier()", "broadcast(", "root 1");
  }

  @Test
  void membersWhoOnlyListenFindTheirDisagreementByAsking() {
    form(2);
    broadcast(0, 1);
    broadcast(1, 0);
    assertThat(group.member(1).revocations).isEmpty();

    members.get(0).tick();
    members.get(0).tick();
    group.deliver();
    assertThat(group.member(1).revocations).singleElement().isInstanceOf(MismatchException.class);
  }

  @Test
  void aDeathFailsTheCallUnderWayAndEveryLaterOne() {
    form(3);
    Schedule pending = barrier(0);
    members.get(0).onDeath(2);

    assertThat(pending.failure()).isInstanceOf(RankFailedException.class);
    assertThat(barrier(0).failure()).isInstanceOf(RankFailedException.class);
    assertThat(members.get(0).pending()).isZero();
  }
}
