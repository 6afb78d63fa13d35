package io.muster.runtime.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.RankFailedException;
import io.muster.runtime.TestGroup;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Roots;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Promise;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsTest {
  private final TestWindow window = new TestWindow(3, "/dev/shm");
  private final TestGroup group = window.group;

  /** More than the link holds, so that a get's data leaves in many turns. */
  private final long[] memory = LongStream.range(0, 100_000).toArray();

  private final RegionId region = window.at(1).attach(0, Span.of(memory));
  private final Attachment attachment = window.at(1).route(1).find(region);
  private final Origin origin = window.at(0).route(1).origin;

  @AfterEach
  void detach() {
    window.protocol(1).onEnd(new IllegalStateException("the test is over"));
  }

  private Promise<Void> lock(int rank, boolean shared) {
    Promise<Void> grant = window.ask(rank, 1, shared).grant();
    group.deliver();
    return grant;
  }

  private Promise<Void> get(long[] into) {
    Span span = Span.of(into);
    return origin.get(region, 0, span, span, 0);
  }

  /** Shuts the region's gate, as a thread of rank 2 does that is then stopped or killed. */
  private Gate shutGate() {
    Set<Object> roots = new Roots(Span.of(memory)).all();
    Gate gate = Gates.acquire(roots).get(0);
    Gates.release(roots);
    assertThat(gate.enter(TestWindow.signatureOf(2))).isTrue();
    return gate;
  }

  /** Delivers some frames. With a gate shut, the requests and their refusals never run out. */
  private void poll(int times) {
    for (int i = 0; i < times; i++) {
      group.transport().poll();
    }
  }

  @Test
  void aWriteDoesNotOvertakeTheGetBeforeIt() {
    long[] seen = new long[memory.length];
    get(seen);
    origin.accumulate(Span.of(new long[] {-1}), region, memory.length - 1, Operator.REPLACE, 0);
    Promise<Void> flush = origin.flush();
    assertThat(flush.isSettled()).isFalse();

    flush.await();
    assertThat(seen).isEqualTo(LongStream.range(0, memory.length).toArray());
    assertThat(memory[memory.length - 1]).isEqualTo(-1);
    assertThat(window.protocol(0).pending()).isZero();
  }

  @Test
  void ofTwoExchangesThatExpectOneValueOnlyTheFirstWins() {
    Promise<Long> first = origin.compareAndExchange(7, 70, region, 7);
    Promise<Long> second = window.at(2).route(1).origin.compareAndExchange(7, 700, region, 7);

    assertThat(List.of(first.await(), second.await(), memory[7])).containsExactly(7L, 70L, 70L);
  }

  @Test
  void anAccessThatMeetsADetachedRegionFailsAndTouchesNothing() {
    Promise<Void> put = origin.accumulate(Span.of(new long[] {-1}), region, 3, Operator.REPLACE, 0);
    window.at(1).detach(region.serial());

    assertThatThrownBy(put::await)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("detached");
    assertThat(memory[3]).isEqualTo(3);
  }

  @Test
  void theTargetsDeathFailsItsAccessesAndEndsAFlush() {
    Promise<Long> add = origin.fetchAndOp(1, region, 0, Operator.SUM);
    Promise<Void> flush = origin.flush();
    window.protocol(0).onDeath(1);

    assertThat(flush.isSettled()).isTrue();
    assertThat(origin.takeUnseenFailure()).isSameAs(add);
    assertThatThrownBy(add::await).isInstanceOf(RankFailedException.class);
  }

  @Test
  void aLockIsGrantedInOrderAndPassesOnWhenItsHolderDies() {
    Promise<Void> reader = lock(0, true);
    Promise<Void> writer = lock(2, false);
    Promise<Void> lateReader = lock(1, true);
    assertThat(Stream.of(reader, writer, lateReader).map(Promise::isSettled))
        .containsExactly(true, false, false);

    window.protocol(1).onDeath(0);
    group.deliver();
    assertThat(Stream.of(writer, lateReader).map(Promise::isSettled)).containsExactly(true, false);
    assertThat(window.protocol(1).lockWaits()).isEqualTo(Map.of(1, List.of(2)));
  }

  /** The gate shuts at another frame each time, so requests are cut at every kind of place. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 5, 24, 25, 26, 60, 90, 97, 160, 175})
  void requestsThatAShutGateTurnsAwayApplyOnceAndInOrder(int framesBefore) {
    int length = 9_000;
    Span ones = Span.of(LongStream.generate(() -> 1).limit(length).toArray());
    Span twos = Span.of(LongStream.generate(() -> 2).limit(length).toArray());
    long[] seen = new long[length];
    long[] previous = new long[length];
    Span into = Span.of(previous);
    origin.accumulate(ones.range(0, 3_000), region, 0, Operator.SUM, 0);
    origin.accumulate(ones, region, 0, Operator.SUM, 3_000);
    Promise<Long> old = origin.fetchAndOp(0, region, length - 1, Operator.SUM);
    get(seen);
    origin.getAndAccumulate(twos, into, into, region, 0, Operator.PRODUCT, 0);
    origin.accumulate(ones, region, 0, Operator.SUM, 0);

    poll(framesBefore);
    Gate gate = shutGate();
    long[] before = memory.clone();
    poll(200);
    assertThat(memory).isEqualTo(before);
    assertThat(origin.isIdle()).isFalse();
    gate.leave(TestWindow.signatureOf(2));
    origin.flush().await();

    assertThat(old.await()).isEqualTo(length);
    assertThat(seen).isEqualTo(LongStream.rangeClosed(1, length).toArray());
    assertThat(previous).isEqualTo(seen);
    assertThat(memory)
        .isEqualTo(LongStream.range(0, 100_000).map(i -> i < length ? 2 * i + 3 : i).toArray());
    assertThat(origin.isFlushed()).isTrue();
  }

  @Test
  void aGateThatADeadJvmLeftShutStopsDirectAccessOnlyUntilTheTargetHearsOfTheDeath() {
    shutGate();
    assertThat(attachment.updateAtOnce(7, Operator.SUM, 1, false, 0)).isNull();
    Promise<Long> add = origin.fetchAndOp(1, region, 7, Operator.SUM);
    poll(20);
    assertThat(add.isSettled()).isFalse();

    window.gone.add(TestWindow.signatureOf(2));
    assertThat(add.await()).isEqualTo(7);
    assertThat(attachment.updateAtOnce(7, Operator.SUM, 1, false, 0)).isEqualTo(8);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aJvmThatWasDeclaredDeadAndRunsOnReachesNoAllocatedMemory() {
    LongBuffer cell = window.at(1).allocate(8, Assertions::fail).asLongBuffer();
    RegionId shared = window.at(1).attach(0, Span.ofBuffer(ElementType.LONG, cell));
    Attachment ofTheLive = window.at(0).route(1).find(shared);
    Attachment ofTheDead = window.at(2).route(1).find(shared);
    assertThat(ofTheDead.updateAtOnce(0, Operator.SUM, 1, false, 0)).isZero();

    window.gone.add(TestWindow.signatureOf(2));
    window.protocol(1).onDeath(2);
    assertThat(ofTheDead.updateAtOnce(0, Operator.SUM, 1, false, 0)).isNull();
    assertThat(ofTheDead.transfer(0, 1, null, Span.of(new long[1]), Operator.REPLACE)).isZero();
    assertThat(ofTheLive.updateAtOnce(0, Operator.SUM, 1, false, 0)).isEqualTo(1);
  }

  @Test
  void aDetachWaitsForThePieceThatAnOriginIsMoving() throws Exception {
    Gate gate = shutGate();
    FutureTask<Boolean> detach = new FutureTask<>(() -> window.at(1).detach(region.serial()));
    Thread thread = new Thread(detach, "detach");
    thread.start();
    while (thread.getState() != Thread.State.TIMED_WAITING) {
      assertThat(detach).isNotDone();
      Thread.yield();
    }
    gate.leave(TestWindow.signatureOf(2));

    assertThat(detach.get()).isTrue();
    assertThat(attachment.transfer(0, 1, null, Span.of(new long[] {-1}), Operator.REPLACE))
        .isZero();
    assertThat(memory[0]).isZero();
  }

  @Test
  void regionsThatOverlapShareAGateWhicheverRanksAttachedThem() {
    long[] other = new long[4];
    RegionId apart = window.at(2).attach(0, Span.of(other));
    RegionId part = window.at(0).attach(0, Span.of(memory).range(5, 2));
    RegionId both =
        window.at(2).attach(0, Span.ofRows(ElementType.LONG, new long[][] {other, memory}));
    Gate gate = shutGate();

    assertThat(addDirectly(apart)).isZero();
    assertThat(addDirectly(part)).isNull();
    Promise<Long> add = window.at(0).route(2).origin.fetchAndOp(1, both, 9, Operator.SUM);
    poll(20);
    assertThat(add.isSettled()).isFalse();
    gate.leave(TestWindow.signatureOf(2));
    assertThat(add.await()).isEqualTo(5);
    assertThat(addDirectly(part)).isEqualTo(6);
    window.at(0).close();
    window.at(2).close();
  }

  private Long addDirectly(RegionId to) {
    return window
        .at(to.rank())
        .route(to.rank())
        .find(to)
        .updateAtOnce(0, Operator.SUM, 1, false, 0);
  }
}
