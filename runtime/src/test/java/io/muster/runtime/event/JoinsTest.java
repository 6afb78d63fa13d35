package io.muster.runtime.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Event;
import io.muster.MismatchException;
import io.muster.RevokedException;
import io.muster.runtime.TestGroup;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JoinsTest {
  private final TestGroup group = new TestGroup(1);
  private final Promise<String> first = pending("the first");
  private final Promise<String> second = pending("the second");

  private Promise<String> pending(String name) {
    return new Promise<>(group.member(0), () -> WaitReason.of(name, List.of()));
  }

  @Test
  void onlyTheFirstOutcomeCounts() {
    assertThat(first.settle(Outcome.value("kept"))).isTrue();
    assertThat(first.settle(Outcome.value("dropped"))).isFalse();
    assertThat(first.await()).isEqualTo("kept");
  }

  @Test
  void allWaitsForEveryInputAndThenThrowsTheFirstFailureInItsList() {
    Promise<Void> all = Joins.all(List.of(first, second));
    second.refuse(new MismatchException("second"));
    assertThat(all.isSettled()).isFalse();
    assertThat(all.waitReason().call()).startsWith("the first");

    first.refuse(new RevokedException("first"));
    assertThatThrownBy(all::await).isInstanceOf(RevokedException.class);
  }

  @Test
  void anyNamesTheInputThatSettledFirst() {
    Promise<Integer> any = Joins.any(List.of(first, second));
    second.settle(Outcome.DONE);
    first.settle(Outcome.DONE);

    assertThat(any.await()).isEqualTo(1);
  }

  @Test
  void aMapRunsOnAWorkerAndNotAtAllOnceCancelled() {
    List<String> seen = new ArrayList<>();
    Event<Integer> length = first.map(String::length);
    Event<Boolean> cancelled = first.map(seen::add);
    assertThat(cancelled.cancel()).isTrue();
    first.settle(Outcome.value("four"));
    group.deliver();
    assertThat(length.isDone()).isFalse();

    group.settle();
    assertThat(length.await()).isEqualTo(4);
    assertThat(seen).isEmpty();
  }

  @Test
  void aChainOfAnyLengthSettlesWithoutUsingTheStack() {
    Promise<?> end = first;
    for (int i = 0; i < 200_000; i++) {
      end = Joins.all(List.of(end));
    }
    first.settle(Outcome.DONE);

    assertThat(end.isSettled()).isTrue();
  }
}
