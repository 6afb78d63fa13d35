package io.muster.runtime.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.runtime.TestGroup;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rank 0 submits to rank 1, where a task is a word, and its result that word with its inputs. */
class TasksTest {
  private final TaskGroup group = new TaskGroup(2, Settings.defaults());
  private final TestGroup.TestMember origin = group.members.member(0);
  private final TestGroup.TestMember target = group.members.member(1);
  private final Submissions submissions = group.submissions.get(0);
  private final List<String> ran = group.ran;

  private Submission<String> submit(String word, Promise<?>... captured) {
    return group.submit(0, 1, word, captured);
  }

  private Promise<String> pending() {
    return new Promise<>(origin, () -> WaitReason.of("an input", List.of()));
  }

  @Test
  void aTaskStaysAtItsOriginUntilItsInputsAreThereAndThenTakesTheirValues() {
    Promise<String> input = pending();
    Submission<String> task = submit("last", input, submit("first"));
    group.settle();
    assertThat(ran).containsExactly("first");

    input.settle(Outcome.value("given"));
    group.settle();
    assertThat(task.await()).isEqualTo("last[given, first[]]");
    assertThat(submissions.size()).isZero();
  }

  @Test
  void aFailedInputFailsTheTaskWithoutRunningIt() {
    Promise<String> input = pending();
    Submission<String> task = submit("never", input);
    input.refuse(origin.deathOf(1));
    group.settle();

    assertThatThrownBy(task::await).isInstanceOf(RankFailedException.class);
    assertThat(ran).isEmpty();
  }

  @Test
  void aTaskCanBeCancelledAtItsOriginAndInItsTargetsQueueButNotOnceItHasRun() {
    Submission<String> done = submit("done");
    group.settle();
    Submission<String> held = submit("held", pending());
    Submission<String> queued = submit("queued");
    group.members.deliver();

    assertThat(Stream.of(done, held, queued).map(task -> task.cancel()))
        .containsExactly(false, true, true);
    group.settle();
    assertThat(ran).containsExactly("done");
    assertThatThrownBy(queued::await).isInstanceOf(CancellationException.class);
  }

  @Test
  void theTargetsDeathFailsItsTasks() {
    Submission<String> task = submit("lost");
    group.kill(1);

    assertThatThrownBy(task::await).isInstanceOf(RankFailedException.class);
  }

  @Test
  void theEndOfTheCommunicatorDropsQueuedTasks() {
    submit("dropped");
    group.members.deliver();
    group.tasks.get(1).onEnd(new RevokedException("revoked"));
    group.settle();

    assertThat(ran).isEmpty();
  }

  @Test
  void aUserEventAnswersEarlyAndLateWatchersAndTakesOneTrigger() {
    UserEvents events = new UserEvents(target, target.requests, new KeptValues(target.settings()));
    long event = events.create(pending());
    Promise<String> early = pending();
    Promise<String> late = pending();
    events.onWatch(0, new TaskMessage.Watch(origin.requests.open(1, early), event));

    assertThat(events.trigger(event, Result.encode(target, "one"))).isNull();
    assertThat(events.trigger(event, Result.encode(target, "two"))).contains("triggered before");
    events.onWatch(0, new TaskMessage.Watch(origin.requests.open(1, late), event));
    assertThat(List.of(early.await(), late.await())).containsOnly("one");
  }

  @Test
  void aSenderThatWaitsForRoomGoesOnOnceItsOwnValueIsAskedFor() {
    TestGroup small = new TestGroup(2, Settings.defaults().with("muster.event-bytes", "64KiB"));
    UserEvents events =
        new UserEvents(
            small.member(1), small.member(1).requests, new KeptValues(target.settings()));
    List<Promise<Void>> replies = new ArrayList<>();
    long last = 0;
    for (int i = 0; i < 3; i++) {
      last = events.create(pending());
      replies.add(new Promise<>(small.member(0), () -> WaitReason.of("trigger", List.of())));
      int request = small.member(0).requests.open(1, replies.get(i));
      events.onTrigger(
          0, new TaskMessage.Trigger(request, last, true, Result.of(Pieces.allocate(40_000))));
    }
    small.deliver();
    assertThat(replies).extracting(Promise::isSettled).containsExactly(true, false, false);

    events.onWatch(0, new TaskMessage.Watch(-1, last));
    small.deliver();
    assertThat(replies).extracting(Promise::isSettled).containsExactly(true, false, true);
  }
}
