package io.muster.runtime.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.RankFailedException;
import io.muster.runtime.TestGroup;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WindowsTest {
  private final TestGroup group = new TestGroup(3);
  private final List<Windows> members = IntStream.range(0, 3).mapToObj(this::windowsOf).toList();

  /** More than the link holds, so that a get's data leaves in many turns. */
  private final long[] memory = LongStream.range(0, 100_000).toArray();

  private final RegionId region =
      new RegionId(
          0, 0, 1, members.get(1).attach(Span.of(memory)), memory.length, ElementType.LONG);
  private final Origin origin = members.get(0).newOrigin(1);

  private Windows windowsOf(int rank) {
    TestGroup.TestMember member = group.member(rank);
    Windows windows = new Windows(member, member.requests, new ScratchPool());
    member.mailbox().deliverTo((jvm, header, whole) -> windows.open(header));
    return windows;
  }

  private Promise<Void> lock(int rank, int request, boolean shared) {
    TestGroup.TestMember member = group.member(rank);
    Promise<Void> grant = new Promise<>(member, () -> WaitReason.of("lock", List.of()));
    assertThat(member.requests.open(1, grant)).isEqualTo(request);
    members.get(1).onMessage(rank, new LockMessage.Acquire(0, request, shared));
    group.deliver();
    return grant;
  }

  @Test
  void aWriteDoesNotOvertakeTheGetBeforeIt() {
    long[] seen = new long[memory.length];
    origin.get(region, 0, Span.of(seen));
    origin.accumulate(Span.of(new long[] {-1}), region, memory.length - 1, Operator.REPLACE);
    Promise<Void> flush = origin.flush();
    assertThat(flush.isSettled()).isFalse();

    flush.await();
    assertThat(seen).isEqualTo(LongStream.range(0, memory.length).toArray());
    assertThat(memory[memory.length - 1]).isEqualTo(-1);
    assertThat(members.get(0).pending()).isZero();
  }

  @Test
  void ofTwoExchangesThatExpectOneValueOnlyTheFirstWins() {
    Promise<Long> first = origin.compareAndExchange(7, 70, region, 7);
    Promise<Long> second = members.get(2).newOrigin(1).compareAndExchange(7, 700, region, 7);

    assertThat(List.of(first.await(), second.await(), memory[7])).containsExactly(7L, 70L, 70L);
  }

  @Test
  void anAccessThatMeetsADetachedRegionFailsAndTouchesNothing() {
    Promise<Void> put = origin.accumulate(Span.of(new long[] {-1}), region, 3, Operator.REPLACE);
    members.get(1).detach(region.serial());

    assertThatThrownBy(put::await)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("detached");
    assertThat(memory[3]).isEqualTo(3);
  }

  @Test
  void theTargetsDeathFailsItsAccessesAndEndsAFlush() {
    Promise<Long> add = origin.fetchAndOp(1, region, 0, Operator.SUM);
    Promise<Void> flush = origin.flush();
    members.get(0).onDeath(1);

    assertThat(flush.isSettled()).isTrue();
    assertThat(origin.takeUnseenFailure()).isSameAs(add);
    assertThatThrownBy(add::await).isInstanceOf(RankFailedException.class);
  }

  @Test
  void aLockIsGrantedInOrderAndPassesOnWhenItsHolderDies() {
    Promise<Void> reader = lock(0, 0, true);
    Promise<Void> writer = lock(2, 0, false);
    Promise<Void> lateReader = lock(1, 0, true);
    assertThat(Stream.of(reader, writer, lateReader).map(Promise::isSettled))
        .containsExactly(true, false, false);

    members.get(1).onDeath(0);
    group.deliver();
    assertThat(Stream.of(writer, lateReader).map(Promise::isSettled)).containsExactly(true, false);
    assertThat(members.get(1).lockWaits()).isEqualTo(Map.of(1, List.of(2)));
  }
}
