package io.muster.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.settings.Settings;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each member keeps 40,000 bytes of values, beside its largest. */
class KeptValuesTest {
  private final TaskGroup group =
      new TaskGroup(3, Settings.defaults().with("muster.queue-bytes", "10000"));

  @Test
  void aValueGoesToEachRankOnceAndNeverBackToItsMaker() {
    Submission<String> value = group.submit(0, 1, "make 5000");
    List<Submission<String>> uses =
        IntStream.range(0, 12).mapToObj(i -> group.submit(0, i % 3, "use", value, value)).toList();
    group.settle();

    assertThat(uses).extracting(Submission::await).containsOnly("use[5000, 5000]");
    assertThat(group.valuesSentTo).containsExactly(2);
  }

  @Test
  void aValueThatWasPushedOutIsFetchedOnceForAllThatWait() {
    Submission<String> old = group.submit(0, 1, "make 4200");
    IntStream.range(0, 10).forEach(i -> group.submit(0, 1, "make 5000"));
    group.settle();
    List<Submission<String>> uses =
        IntStream.range(0, 5).mapToObj(i -> group.submit(0, 1, "use", old)).toList();
    group.settle();

    assertThat(uses).extracting(Submission::await).containsOnly("use[4200]");
    assertThat(group.valuesSentTo).containsExactly(1);
  }

  @Test
  void afterAStreamOfValuesAWorkingSetIsFetchedOnceAndThenStays() {
    IntStream.range(0, 20).forEach(i -> group.submit(0, 1, "make 5000"));
    List<Submission<String>> blocks =
        IntStream.range(0, 6).mapToObj(i -> group.submit(0, 1, "make 5000")).toList();
    for (int round = 0; round < 4; round++) {
      group.settle();
      blocks.forEach(block -> group.submit(0, 1, "use", block));
    }
    group.settle();
    assertThat(group.valuesSentTo).hasSize(5);
  }

  @Test
  void aValueOverTheBoundStaysWhileItIsInUse() {
    Submission<String> large = group.submit(0, 2, "make 100000");
    IntStream.range(0, 30).forEach(i -> group.submit(0, 1, "make 5000", large));
    group.settle();
    assertThat(group.valuesSentTo).containsExactly(1);
  }

  @Test
  void aValueOutlivesTheRankThatMadeIt() {
    Submission<String> value = group.submit(0, 1, "make 5000");
    group.settle();
    group.kill(1);
    Submission<String> use = group.submit(0, 2, "use", value);
    group.settle();
    assertThat(use.await()).isEqualTo("use[5000]");
  }

  @Test
  void anObjectIsSentAgainOnlyIfItHasChanged() {
    StringBuilder object = new StringBuilder("x".repeat(5000));
    Promise<Object> value = Promise.settled(group.members.member(0), Outcome.value(object));
    group.submit(0, 1, "use", value);
    group.submit(0, 1, "use", value);
    group.settle();
    assertThat(group.valuesSentTo).hasSize(1);

    object.setCharAt(4999, 'y');
    group.submit(0, 1, "use", value);
    group.settle();
    assertThat(group.valuesSentTo).hasSize(2);
  }
}
