package io.muster.runtime.task;

import static io.muster.runtime.task.Submission.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.RankFailedException;
import io.muster.runtime.settings.Settings;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FarmTest {
  private final TaskGroup group = new TaskGroup(5, Settings.defaults());

  private List<Submission<String>> submit(int origin, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> group.submit(origin, NO_RANK, origin + ":" + i))
        .toList();
  }

  @Test
  void eachMemberGetsOneTaskAtATimeAndTheSubmitterLast() {
    List<Submission<String>> tasks = submit(0, 20);
    group.members.deliver();
    assertThat(tasks.stream().map(task -> task.sentTo))
        .startsWith(1, 2, 3, 4, 0)
        .filteredOn(rank -> rank == NO_RANK)
        .hasSize(15);

    group.settle();
    assertThat(group.ran).hasSize(20).doesNotHaveDuplicates();
    assertThat(tasks.get(19).await()).isEqualTo("0:19[]");
  }

  @Test
  void aMemberThatIsBusyWithANamedTaskIsPassedOver() {
    group.submit(3, 1, "named");
    Submission<String> task = submit(0, 1).get(0);
    group.members.deliver();
    assertThat(task.sentTo).isEqualTo(2);
  }

  @Test
  void farmsOfAllMembersShareTheWorkers() {
    IntStream.range(0, 5).forEach(origin -> submit(origin, 30));
    group.settle();
    assertThat(group.ran).hasSize(150).doesNotHaveDuplicates();
    assertThat(group.ran.subList(0, 75).stream().map(word -> word.charAt(0)).distinct()).hasSize(5);
    assertThat(group.submissions).extracting(Submissions::size).containsOnly(0);
  }

  @Test
  void aTaskGoesWhereItsLargeInputIs() {
    for (int holder : List.of(3, 1, 4)) {
      Submission<String> input = group.submit(0, holder, "make 5000");
      group.submit(0, NO_RANK, "use", group.submit(0, NO_RANK, "make 6000", input));
      group.settle();
    }
    assertThat(group.ranOn).containsExactly(3, 3, 3, 1, 1, 1, 4, 4, 4);
    assertThat(group.valuesSentTo).isEmpty();
  }

  @Test
  void aFreeMemberTakesAQueuedTaskWhoseInputItHolds() {
    List<Submission<String>> inputs =
        IntStream.range(0, 5).mapToObj(rank -> group.submit(0, rank, "make 5000")).toList();
    group.settle();
    submit(0, 5);
    inputs.forEach(input -> group.submit(0, NO_RANK, "use", input));
    group.settle();
    assertThat(group.ran).filteredOn("use"::equals).hasSize(5);
    assertThat(group.valuesSentTo).isEmpty();
  }

  @Test
  void aTaskRunsAgainAfterTwoDeathsAndFailsAtTheThird() {
    Submission<String> lucky = submit(0, 1).get(0);
    killItsRank(lucky, 2);
    group.settle();
    assertThat(lucky.await()).isEqualTo("0:0[]");

    TaskGroup other = new TaskGroup(5, Settings.defaults());
    Submission<String> poison = other.submit(0, NO_RANK, "poison");
    for (int death = 0; death < 3; death++) {
      other.members.deliver();
      other.kill(poison.sentTo);
    }
    assertThatThrownBy(poison::await)
        .isInstanceOfSatisfying(
            RankFailedException.class, e -> assertThat(e.ranks()).containsOnly(1, 2, 3))
        .hasMessageContaining("3 ranks have died while running it");
  }

  @Test
  void aSuspectRunsOnItsSubmitterOnlyWhenNobodyElseLives() {
    IntStream.of(2, 3, 4).forEach(rank -> group.submit(0, rank, "named"));
    Submission<String> task = submit(0, 1).get(0);
    killItsRank(task, 1);
    group.members.deliver();
    assertThat(task.sentTo).isEqualTo(NO_RANK);

    IntStream.of(2, 3, 4).forEach(group::kill);
    group.settle();
    assertThat(group.ranOn).containsExactly(0);
  }

  @Test
  void aTaskIsCancelledInTheQueueOnItsWayAndAsItIsDeclined() {
    group.submit(3, 1, "named");
    List<Submission<String>> tasks = submit(0, 7);
    // This comes between the first task's departure and its member's refusal.
    boolean[] declined = {false};
    group.members.post(() -> declined[0] = tasks.get(0).cancel());
    group.members.deliver();

    assertThat(List.of(declined[0], tasks.get(6).cancel(), tasks.get(1).cancel()))
        .containsOnly(true);
    group.settle();
    assertThat(group.ran).containsOnly("named", "0:2", "0:3", "0:4", "0:5");
    assertThatThrownBy(tasks.get(0)::await).isInstanceOf(CancellationException.class);
  }

  @Test
  void aTaskThatWasInterruptedDoesNotRunAgainAfterADeath() {
    Submission<String> task = submit(0, 1).get(0);
    group.members.deliver();
    assertThat(task.cancel(true)).isTrue();
    group.kill(1);
    group.settle();

    assertThat(group.ran).isEmpty();
    assertThat(group.submissions.get(0).size()).isZero();
  }

  private void killItsRank(Submission<?> task, int times) {
    for (int death = 0; death < times; death++) {
      group.members.deliver();
      group.kill(task.sentTo);
    }
  }
}
