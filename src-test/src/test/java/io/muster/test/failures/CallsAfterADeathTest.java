package io.muster.test.failures;

import static io.muster.Communicator.ANY_SOURCE;
import static io.muster.test.failures.Deaths.NEVER;
import static io.muster.test.failures.Deaths.assertNeeds;
import static io.muster.test.failures.Deaths.assertRevoked;
import static io.muster.test.failures.Deaths.awaitDeath;
import static io.muster.test.failures.Deaths.awaitOthers;
import static io.muster.test.failures.Deaths.kill;
import static io.muster.test.failures.Deaths.play;
import static io.muster.test.failures.Deaths.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.Slice;
import io.muster.UserEvent;
import io.muster.Window;
import io.muster.test.failures.Deaths.InOneJvmAndTwo;
import io.muster.testkit.MusterTestKit;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

class CallsAfterADeathTest {
  @InOneJvmAndTwo
  void pendingAndLaterMessagesThatNeedTheDeadRankFail(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          List<Event<?>> pending =
              List.of(
                  world.receiveAsync(word(), 3, 1),
                  world.receiveObjectAsync(String.class, 3, 2),
                  world.probeAsync(3, 3),
                  world.sendAsync(Slice.of(new byte[8 << 20]), 3, 4));
          kill(rank, 3);

          pending.forEach(event -> assertNeeds(3, event::await));
          assertNeeds(3, () -> world.send(word(), 3, 1));
          assertNeeds(3, () -> world.sendObject("late", 3, 1));
          assertNeeds(3, () -> world.sendReceive(word(), 3, word(), 3, 1));
          assertNeeds(3, () -> world.probe(3, 1));
          assertNeeds(3, () -> world.tryProbe(3, 1));
          assertThat(world.failedRanks()).containsExactly(3);
          assertThat(world.size()).isEqualTo(4);
        });
  }

  @InOneJvmAndTwo
  void whatTheDeadRankSentIsStillReceivedAndTheLivingTalkOn(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          int me = world.rank();
          for (int i = 0; me == 3 && i < 30; i++) {
            world.sendObject(i, i % 3, 1);
          }
          kill(rank, 3);
          awaitDeath(world, 3);

          for (int i = me; i < 30; i += 3) {
            assertThat(world.receiveObject(Integer.class, 3, 1).value()).isEqualTo(i);
          }
          assertNeeds(3, () -> world.receiveObject(Integer.class, 3, 1));
          long[] ring = {me};
          world.sendReceive(Slice.of(ring), (me + 1) % 3, Slice.of(ring), (me + 2) % 3, 2);
          assertThat(ring).containsExactly((me + 2) % 3);
        });
  }

  @InOneJvmAndTwo
  void aWildcardReceiveFailsUntilEachDeathIsAcknowledged(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          Event<?> pending = world.receiveAsync(word(), ANY_SOURCE, NEVER);
          kill(rank, 3);

          assertNeeds(3, pending::await);
          assertNeeds(3, () -> world.receive(word(), ANY_SOURCE, NEVER));
          assertThat(world.acknowledgeFailures()).containsExactly(3);
          world.sendObject("again", (world.rank() + 1) % 3, 1);
          assertThat(world.receiveObject(String.class, ANY_SOURCE, 1).value()).isEqualTo("again");

          kill(rank, 2);
          assertNeeds(2, () -> world.receive(word(), ANY_SOURCE, NEVER));
          assertThat(world.acknowledgeFailures()).containsExactly(2, 3);
        });
  }

  @InOneJvmAndTwo
  void everyCollectiveFailsButNotOnACommunicatorWithoutTheDeadRank(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          Communicator others = world.split(world.rank() == 3 ? -1 : 0, 0);
          Event<?> pending = world.rank() == 3 ? null : world.barrierAsync();
          kill(rank, 3);

          assertNeeds(3, pending::await);
          world.acknowledgeFailures();
          Slice four = Slice.of(new long[4]);
          List<Runnable> calls =
              List.of(
                  world::barrier,
                  world::duplicate,
                  world::newWindow,
                  () -> world.newBarrier(1),
                  () -> world.split(0, 0),
                  () -> world.broadcast(word(), 0),
                  () -> world.reduce(word(), Op.SUM, 0),
                  () -> world.allReduce(word(), Op.SUM),
                  () -> world.allReduce(1, Op.SUM),
                  () -> world.gather(word(), four, 0),
                  () -> world.scatter(four, word(), 0),
                  () -> world.allGather(word(), four),
                  () -> world.allToAll(four, Slice.of(new long[4])),
                  () -> world.reduceScatter(four, word(), Op.SUM),
                  () -> world.scan(word(), Op.SUM),
                  () -> world.exclusiveScan(word(), Op.SUM),
                  () -> world.broadcastObject("", 0),
                  () -> world.allGatherObject(""),
                  () -> world.allReduceObject("", String::concat));
          calls.forEach(call -> assertNeeds(3, call::run));
          assertThat(others.allReduce(1, Op.SUM)).isEqualTo(3);
        });
  }

  @InOneJvmAndTwo
  void halosFailEverywhereAndBuiltExchangesWhereTheyNeedTheDeadRank(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          Grid line = world.grid(new int[1], new boolean[1]);
          Exchange halo = line.halo(Slice.of(new int[3]), new int[] {3}, 1);
          Exchange withAll =
              world
                  .newExchange()
                  .receive(word(), 3, 1)
                  .receive(word(), 0, NEVER)
                  .send(Slice.of(new byte[1 << 20]), 1, NEVER)
                  .build();
          List<Event<?>> pending =
              List.of(
                  withAll.start(),
                  world.sendSynchronousAsync(word(), 3, 2),
                  world.receiveArrayAsync(int[].class, 3, 3));
          Event<?> ghosts = world.rank() == 2 ? halo.start() : pending.get(0);
          kill(rank, 3);
          pending.forEach(event -> assertNeeds(3, event::await));
          assertNeeds(3, ghosts::await);
          assertNeeds(3, withAll::run);
          assertNeeds(3, halo::run);
          assertNeeds(3, () -> line.sub(true));
          int me = world.rank();
          world
              .newExchange()
              .send(word(), (me + 1) % 3, 4)
              .receive(word(), (me + 2) % 3, 4)
              .build()
              .run();
        });
  }

  @InOneJvmAndTwo
  void tasksAndEventsOnTheDeadRankFailAndSoDoesWhatDependsOnThem(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          UserEvent<String> event = world.broadcastObject(world.<String>newEvent(), 3);
          Event<?> running =
              world.submit(3, there -> there.world().receive(word(), 3, NEVER).length());
          Event<?> dependent =
              world.submit(
                  world.rank(),
                  here -> here.local(AtomicInteger.class, AtomicInteger::new).incrementAndGet(),
                  running);
          Event<?> mapped = event.map(String::length);
          kill(rank, 3);

          List.of(running, dependent, event, mapped, Event.all(running, event))
              .forEach(each -> assertNeeds(3, each::await));
          assertThat(rank.local(AtomicInteger.class, AtomicInteger::new)).hasValue(0);
          assertNeeds(3, () -> event.trigger("late"));
          assertNeeds(3, () -> world.submit(3, Rank::id).await());
          assertThat(world.submit(0, Rank::id).await()).isZero();
        });
  }

  @InOneJvmAndTwo
  void aDeadMemberFailsABarriersUnfinishedGenerationsOnly(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          Barrier<Integer> barrier = world.newBarrier(4, 0, Integer::sum);
          barrier.arrive(0, 1);
          if (world.rank() == 0) {
            barrier.result(0).await();
          }
          if (world.rank() != 3) {
            barrier.arrive(1, 1);
          }
          Event<Integer> unfinished = barrier.result(1);
          kill(rank, 3);

          assertNeeds(3, unfinished::await);
          assertNeeds(3, () -> barrier.result(7).await());
          assertNeeds(3, () -> barrier.adjust(2, -1));
          assertThat(barrier.result(0).await()).isEqualTo(4);
          assertNeeds(3, () -> barrier.arriveAndAwait(1));
          barrier.close();
        });
  }

  @InOneJvmAndTwo
  void aBarrierFailsWhenItsOwnerDies(int jvms) {
    play(
        jvms,
        rank -> {
          Barrier<Void> barrier = rank.world().newBarrier(4);
          Event<Void> pending = barrier.result(0);
          kill(rank, 0);

          assertNeeds(0, pending::await);
          assertNeeds(0, () -> barrier.arriveAndAwait(null));
          barrier.close();
        });
  }

  @InOneJvmAndTwo
  void windowOperationsFailOnTheDeadRankAndWorkOnTheOthers(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          Window window = world.newWindow();
          List<Region> regions = world.allGatherObject(window.attach(Slice.of(new long[3])));
          kill(rank, 3);
          awaitDeath(world, 3);

          Region lost = regions.get(3);
          assertNeeds(3, () -> window.get(lost, 0, word()).await());
          assertNeeds(3, () -> window.put(word(), lost, 0).await());
          assertNeeds(3, () -> window.accumulate(word(), lost, 0, Op.SUM).await());
          assertNeeds(3, () -> window.fetchAndOp(1, lost, 0, Op.SUM).await());
          assertNeeds(3, () -> window.compareAndExchange(0, 1, lost, 0).await());
          assertNeeds(3, () -> window.flush(3));
          assertNeeds(3, () -> window.lock(3));
          assertNeeds(3, () -> window.lockShared(3));
          assertNeeds(3, window::lockAll);
          assertNeeds(3, window::fence);
          try (Window.Lock lock = window.lock(0)) {
            window.put(Slice.of(new long[] {7}), regions.get(0), world.rank()).await();
            assertThat(window.fetchAndOp(1, regions.get(0), world.rank(), Op.SUM).await())
                .isEqualTo(7);
          }
          world.agree(true);
          window.close();
        });
  }

  @InOneJvmAndTwo
  void theLocksOfADeadRankAreFreed(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          Window window = world.newWindow();
          if (world.rank() == 3) {
            window.lock(0);
            window.lockShared(2);
          }
          world.barrier();
          kill(rank, 3);

          for (int target : new int[] {0, 2}) {
            window.lock(target).close();
          }
          awaitDeath(world, 3);
        });
  }

  @InOneJvmAndTwo
  void oneRevocationFailsPendingAndLaterCallsEverywhereButNotOnADuplicate(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator cues = rank.world();
          Communicator world = cues.duplicate();
          Communicator duplicate = world.duplicate();
          Barrier<Void> barrier = world.newBarrier(5);
          Window window = world.newWindow();
          Region region = world.broadcastObject(window.attach(word()), 0);
          UserEvent<String> event = world.newEvent();
          List<Event<?>> pending =
              List.of(
                  world.receiveAsync(word(), ANY_SOURCE, NEVER),
                  world.sendAsync(Slice.of(new byte[8 << 20]), world.rank() ^ 2, 1),
                  world.rank() == 2 ? event : world.barrierAsync(),
                  barrier.result(0),
                  event);
          awaitOthers(cues, 2);
          if (world.rank() == 2) {
            world.revoke();
          }

          pending.forEach(each -> assertRevoked(each::await));
          assertThat(world.isRevoked()).isTrue();
          assertRevoked(() -> world.send(word(), 0, 1));
          assertRevoked(world::barrier);
          assertRevoked(() -> world.submit(0, Rank::id).await());
          assertRevoked(() -> barrier.arrive(0, null));
          assertRevoked(() -> window.get(region, 0, word()).await());
          assertRevoked(() -> window.lock(0));
          assertThat(duplicate.allReduce(1, Op.SUM)).isEqualTo(4);
          barrier.close();
          window.close();
          world.close();
        });
  }

  @InOneJvmAndTwo
  void aDeathThatNobodyHandlesFailsTheRunAndTheNextHasTheSurvivors(int jvms) {
    try (MusterTestKit kit = Deaths.fourRanksIn(jvms)) {
      assertThatThrownBy(() -> kit.run(rank -> kill(rank, 2)))
          .isInstanceOf(JobFailedException.class)
          .hasMessageMatching("rank 2 on jvm\\d crashed, and no survivor handled that")
          .hasCauseInstanceOf(RankFailedException.class);
      assertThat(kit.call(Rank::id)).containsExactly(0, 1, 3);
    }
  }

  @InOneJvmAndTwo
  void aRankThatThrowsIsDeadForOneRunWhichFailsThoughThePeersRecover(int jvms) {
    AtomicInteger recovered = new AtomicInteger();
    try (MusterTestKit kit = Deaths.fourRanksIn(jvms)) {
      assertThatThrownBy(
              () ->
                  kit.run(
                      rank -> {
                        if (rank.id() == 1) {
                          throw new ArithmeticException("a bug");
                        }
                        awaitDeath(rank.world(), 1);
                        recovered.addAndGet(rank.world().shrink().size());
                      }))
          .isInstanceOf(JobFailedException.class)
          .hasMessageContainingAll("rank 1", "a bug");
      assertThat(recovered).hasValue(9);
      assertThat(kit.call(Rank::id)).containsExactly(0, 1, 2, 3);
    }
  }
}
